"""What a sentence asserts: its clauses with their subjects, referents and times filled in."""

from dataclasses import dataclass
from datetime import date
from itertools import pairwise

from yester.ingest.extraction.builtin.prose import Sentence
from yester.ingest.extraction.builtin.referents import Referents, is_person
from yester.ingest.extraction.builtin.timing import When, choose
from yester.language.clauses import Clause, noun_phrases, split_clauses
from yester.language.lexicon import readings, words
from yester.language.tokens import TIME, Token, render
from yester.language.verbs import Verb

_SELF = frozenset({"i", "we", "me"})
_COORDINATING = ("and", "&", ",", "then", "but", "so", "plus")


@dataclass(slots=True)
class Statement:
    sentence: Sentence
    clause: Clause
    verb: Verb | None
    subject: list[Token]
    """Empty for the speaker."""
    verb_words: list[Token]
    complement: list[Token]
    when: When | None
    shares_subject: bool = False

    @property
    def said_on(self) -> date | None:
        said_at = self.sentence.turn.said_at
        return said_at.date() if said_at else None

    @property
    def is_past(self) -> bool:
        return self.verb is not None and self.verb.tense in ("past", "perfect", "either")

    @property
    def base(self) -> str:
        return self.verb.base if self.verb else ""

    @property
    def has_bare_pronoun(self) -> bool:
        return [token.word for token in self.clause.subject] in (["it"], ["that"], ["this"])

    @property
    def extent(self) -> tuple[int, int]:
        """Offsets in the turn of the clause, with the words that it borrows from its sentence."""
        tokens = self.clause.tokens + self.clause.antecedent
        tokens += [self.when.token] if self.when else []
        tokens += self.verb_words
        inner = [token for token in tokens if not token.is_mark] or tokens
        at = self.sentence.start
        return at + min(t.start for t in inner), at + max(t.end for t in inner)

    @property
    def quote(self) -> str:
        return self.sentence.turn.text[slice(*self.extent)]

    def name(self, tokens: list[Token]) -> str:
        """A subject as it is stored: "my sister" is "user's sister"."""
        speaker = self.sentence.turn.speaker
        if not tokens:
            return speaker
        if tokens[0].word == "you":
            return "assistant"
        if tokens[0].word in ("my", "our") and len(tokens) > 1:
            return f"{speaker}'s {render(tokens[1:])}"
        return render(tokens[1:] if tokens[0].word == "the" and len(tokens) > 1 else tokens)


def statements_of(sentence: Sentence, referents: Referents) -> list[Statement]:
    statements: list[Statement] = []
    previous: Statement | None = None
    supposed = False
    for clause in split_clauses(sentence.tokens):
        supposed = supposed or clause.link in words("supposing")
        # What goes on from a clause that asserts nothing asserts nothing either.
        dangles = previous is None and not clause.subject and clause.link in ("and", "or", "&")
        asserted = not (supposed or _is_asked(clause, sentence) or (dangles and statements))
        previous = _statement(sentence, clause, previous, referents) if asserted else None
        statements += [previous] if previous else []
        supposed = supposed or _opens_supposition(clause)
        if not sentence.is_agents or (previous and previous.is_past):
            referents.note(clause)
    _share_times(statements)
    return statements


def _opens_supposition(clause: Clause) -> bool:
    verb = clause.verb
    doubted = verb and verb.negated and verb.base in ("think", "believe", "remember", "recall")
    is_anothers = bool(clause.subject) and clause.subject[-1].word not in _SELF
    keeps_saying = verb and verb.base == "keep" and clause.has("hearsay")
    is_hearsay = verb and (verb.base in words("hearsay") or keeps_saying) and is_anothers
    return clause.has("supposing") or bool((doubted and not clause.complement) or is_hearsay)


def _is_asked(clause: Clause, sentence: Sentence) -> bool:
    """A question asserts only what its speaker says of themself on the way."""
    opening = [token.word for token in (clause.subject or clause.body)[:2]]
    if not opening or opening[0] in words("asking"):
        return bool(opening)
    is_helper = opening[0] in words("auxiliary") or opening[0] in words("modal")
    if is_helper and opening[1:] and opening[1] in words("subject_pronoun"):
        return (
            opening[0] != "had" and opening[1] not in ("it", "that", "this")
        ) or sentence.is_question
    if opening[0] in ("is", "are", "does", "can", "could", "would", "should"):
        return not clause.subject and clause.link not in ("and", "but", "which", "who", "that")
    is_plain_past = clause.verb is not None and clause.verb.tense == "past" and not is_helper
    tells = is_plain_past and (
        not clause.subject
        or (bool(clause.times) and opening[0] != "you" and sentence.text.endswith("??"))
    )
    own = tells or opening[0] in ("i", "we", "my", "our")
    is_aside = clause.link and clause.subject and (clause.times or clause.link == "that")
    return sentence.is_question and not (own or is_aside)


def _statement(
    sentence: Sentence, clause: Clause, previous: Statement | None, referents: Referents
) -> Statement:
    verb = clause.verb
    verb_words = clause.tokens[verb.start : verb.end] if verb else []
    subject, company = _subject(clause, referents)
    complement = _with_antecedent(clause, referents)
    complement = (
        [*(token for token in complement if token.word not in ".!?"), *company]
        if company
        else complement
    )
    statement = Statement(sentence, clause, verb, subject, verb_words, complement, None)
    if previous and not clause.subject:
        _continue(statement, previous, referents)
    statement.when = choose(clause.tokens, statement.said_on, past=statement.is_past)
    return statement


def _subject(clause: Clause, referents: Referents) -> tuple[list[Token], list[Token]]:
    """The subject, and the "with Ada" that "Ada and I" leaves over."""
    tokens = [token for token in clause.subject if token.word not in words("filler") - {"and"}]
    said = [token.word for token in tokens]
    if "and" in said and _SELF.intersection((said[0], said[-1])):
        at = said.index("and")
        others = tokens[at + 1 :] if said[0] in _SELF else tokens[:at]
        return [], [Token("with", "with", tokens[at].start, tokens[at].end), *others]
    if not tokens or said[-1] in _SELF or said[0] in ("i", "we"):
        return [], []
    if len(tokens) == 1 and not tokens[0].is_content:
        return referents.of(tokens[0]), []
    return tokens, []


def _with_antecedent(clause: Clause, referents: Referents) -> list[Token]:
    """ "The lens I got in May" says "got the lens in May"."""
    tokens = clause.complement
    if not (clause.antecedent and clause.subject):
        is_about_theirs = clause.link == "which" and clause.subject and referents.thing
        has_object = bool(tokens) and (
            tokens[0].is_content or tokens[0].word in words("determiner")
        )
        return (
            [*referents.thing, *tokens]
            if is_about_theirs and not has_object
            else referents.replace(tokens)
        )
    for index, (token, after) in enumerate(pairwise([*tokens, None])):
        if token and token.word in words("preposition") and (not after or after.word == TIME):
            stranded = not after or after.text.split()[0].lower() in ("on", "in", "last", "at")
            if stranded and token.word not in words("time_lead") - {"to", "for"}:
                return [*tokens[: index + 1], *clause.antecedent, *tokens[index + 1 :]]
    if (
        tokens
        and tokens[0].word in ("them", "him", "her", "you")
        and not any(t.is_content for t in tokens[1:2])
    ):
        return [tokens[0], *clause.antecedent, *tokens[1:]]
    has_object = bool(tokens) and (tokens[0].word in words("determiner") or tokens[0].word == "it")
    return referents.replace(tokens) if has_object else [*clause.antecedent, *tokens]


def _continue(statement: Statement, previous: Statement, referents: Referents) -> None:
    """Fill in what a clause with no subject, or no verb, takes from the one before it."""
    clause = statement.clause
    if clause.link in ("which", "that", "who"):
        meant = referents.people[-1:] if clause.link == "who" else [referents.thing]
        statement.subject = clause.antecedent or next(filter(None, meant), previous.subject)
    elif previous.clause.interrupts and clause.verb:
        statement.subject = previous.clause.antecedent
    elif previous.verb is None:
        return
    elif clause.verb is None and clause.times and previous.when:
        body = clause.body
        statement.verb, statement.verb_words = previous.verb, previous.verb_words
        if previous.subject and body and body[0].word not in words("preposition"):
            statement.subject, statement.complement = (noun_phrases(body) or [[]])[0], []
        else:
            statement.subject = previous.subject
    elif clause.verb and clause.link in _COORDINATING:
        # After a comma, chat goes back to its speaker: "it rained, went home".
        acts = clause.link != "," or is_person(previous.subject) or not clause.complement
        statement.subject = previous.subject if acts and not previous.has_bare_pronoun else []
        statement.shares_subject = statement.subject == previous.subject


def _share_times(statements: list[Statement]) -> None:
    """A time in front covers what follows, and two deeds of one subject share theirs."""
    for one, other in pairwise(statements):
        follows = one.is_past and other.is_past and _hangs_on(other, one)
        if _is_dated(one) and not _is_dated(other) and (follows or _only_sets_the_time(one)):
            other.when = one.when
    for one, other in reversed(list(pairwise(statements))):
        describes = other.clause.antecedent and other.verb and other.base in words("state_verb")
        if (
            describes
            and one.is_past
            and not other.is_past
            and not _is_dated(one)
            and _is_dated(other)
        ):
            # In "saw a house that I love on Monday", the seeing is on Monday.
            one.when, other.when = other.when, None
        joined = other.shares_subject and other.clause.link in ("and", "&")
        if joined and one.is_past and other.is_past and not _is_dated(one) and _is_dated(other):
            one.when = other.when if other.when and other.when.direction != "onset" else one.when


def _is_dated(statement: Statement) -> bool:
    return statement.when is not None and statement.when.stated


def _only_sets_the_time(statement: Statement) -> bool:
    """ "Yesterday, ..." and "Last week was wild: ..."."""
    clause = statement.clause
    if clause.verb is None:
        return not any(token.is_content for token in clause.body)
    described = all("ADJ" in readings(t.word) or not t.is_content for t in clause.complement)
    return (
        statement.base == "be"
        and not clause.subject
        and clause.tokens[0].word == TIME
        and described
    )


def _hangs_on(statement: Statement, earlier: Statement) -> bool:
    link = statement.clause.link
    if earlier.when is None or earlier.when.direction in ("onset", "future"):
        return False
    if statement.verb and (statement.verb.tense == "perfect" or statement.verb.negated):
        return False
    in_front = earlier.when.token.start <= earlier.clause.tokens[0].start
    together = link in ("and", "&", ",") and (statement.shares_subject or in_front)
    return together or link in ("where", "when")
