"""A sentence divided into clauses, each with its subject and its verb."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import takewhile

from yester.language.lexicon import is_past, lemma, words
from yester.language.tokens import TIME, Token
from yester.language.verbs import Verb, find_verb, is_adverb, read_verb

_BREAKS = frozenset({",", ";", ":", "-", "–", "—", "(", ")", "!", "?", "…"})
_LONGEST_NOUN_PHRASE = 7
_REPORTED_REACH = 6


@dataclass(slots=True)
class Clause:
    """`link` is the word or mark that joins the clause to the one before it, if any."""

    link: str
    tokens: list[Token]
    subject: list[Token] = field(default_factory=list)
    verb: Verb | None = None
    antecedent: list[Token] = field(default_factory=list)
    """The thing that a relative clause is about: "the lens" in "the lens I got"."""
    interrupts: bool = False
    """The antecedent still waits for its own verb: "the lens I got | is broken"."""

    @property
    def times(self) -> list[Token]:
        return [token for token in self.tokens if token.word == TIME]

    @property
    def body(self) -> list[Token]:
        """From the verb on; without a verb, from the first word that matters."""
        return self.tokens[self.verb.start if self.verb else _skip_openers(self.tokens) :]

    @property
    def complement(self) -> list[Token]:
        return self.tokens[self.verb.end :] if self.verb else self.body

    def has(self, word_list: str) -> bool:
        return not words(word_list).isdisjoint(token.word for token in self.tokens)


def split_clauses(tokens: Sequence[Token]) -> list[Clause]:
    """A stretch with no verb joins its neighbour, unless each has a time phrase of its own."""
    clauses: list[Clause] = []
    for link, joint, stretch in _stretches(tokens):
        previous = clauses[-1] if clauses else None
        clause = _parse(link, stretch, previous)
        if previous and _is_tail(clause, previous):
            previous.tokens += joint + stretch
            if previous.verb is None:
                clauses[-1] = _parse(previous.link, previous.tokens, None)
        elif previous and _is_head(previous, clause):
            clauses[-1] = _parse(previous.link, previous.tokens + joint + stretch, None)
        else:
            clauses.append(clause)
    return clauses


def noun_phrases(tokens: Sequence[Token]) -> list[list[Token]]:
    """Each run of content words, with its determiner."""
    phrases: list[list[Token]] = []
    for index, token in enumerate(tokens):
        before = tokens[index - 1] if index else None
        if not token.is_content and not (token.word == "&" and before and before.is_capitalised):
            continue
        if phrases and phrases[-1][-1] is before:
            phrases[-1].append(token)
        else:
            determined = before and before.word in words("determiner")
            phrases.append([before, token] if before and determined else [token])
    return [phrase[-_LONGEST_NOUN_PHRASE:] for phrase in phrases]


def _stretches(tokens: Sequence[Token]) -> Iterator[tuple[str, list[Token], list[Token]]]:
    """Runs of words between marks and conjunctions, each after its link and the joining tokens."""
    link = ""
    joint: list[Token] = []
    stretch: list[Token] = []
    for index, token in enumerate(tokens):
        joins = token.word in _BREAKS or _is_conjunction(tokens, index)
        if stretch and (joins or _starts_bare_clause(tokens, index, stretch)):
            yield link, joint, stretch
            link, joint, stretch = "", [], []
        if joins:
            keeps_link = token.is_mark and link.isalpha()
            link = link if keeps_link else token.word
            joint.append(token)
        else:
            stretch.append(token)
    if stretch:
        yield link, joint, stretch


def _is_conjunction(tokens: Sequence[Token], index: int) -> bool:
    word = tokens[index].word
    before = tokens[index - 1].word if index else ""
    after = tokens[index + 1].word if index + 1 < len(tokens) else ""
    if word == "that":
        is_relative = (
            index > 0 and tokens[index - 1].is_content and is_past(after) and before != "least"
        )
        opens = after in words("subject_pronoun") or after in ("my", "our", "the")
        return is_relative or (bool(before) and opens)
    if word in ("so", "then", "yet") and (before in words("be") or before in ("i", "we")):
        return False
    if word == "and" and ("i" in (before, after) or before == "me"):
        # "my mom and I" is one subject, where "it rained and I left" is two clauses.
        start = max((i + 1 for i in range(index) if not _may_be_in_subject(tokens[i])), default=0)
        opens = not start or tokens[start - 1].is_mark or tokens[start - 1].word in ("when", TIME)
        return not (opens and 0 < index - start <= 4)
    return word != "&" and (word in words("coordinator") or word in words("subordinator"))


def _may_be_in_subject(token: Token) -> bool:
    return token.word in ("me", "my", "our", "the") or (
        token.is_content and not is_past(token.word)
    )


def _starts_bare_clause(tokens: Sequence[Token], index: int, stretch: list[Token]) -> bool:
    """A clause with no word to introduce it: "the lens | I got", "it says | the job ran"."""
    word, before = tokens[index].word, tokens[index - 1]
    if word in ("i", "we", "he", "she", "they"):
        opener = before.word in words("filler") or is_adverb(before.word)
        is_only_opened = _skip_openers(stretch) == len(stretch)
        return (before.is_content or before.word == TIME) and not opener and not is_only_opened
    if before.word == TIME and word in words("auxiliary"):
        return find_verb(stretch, _skip_openers(stretch), may_lack_subject=False) is not None
    telling = stretch[-2] if before.word in ("you", "me") and stretch[1:] else before
    if lemma(telling.word) not in words("reporting") or not stretch[1:]:
        return False
    ahead = list(
        takewhile(lambda token: not token.is_mark, tokens[index : index + _REPORTED_REACH])
    )
    opens = word in words("definite") or tokens[index].is_content
    return opens and find_verb(ahead, 0, may_lack_subject=False) is not None


def _skip_openers(tokens: Sequence[Token]) -> int:
    """The index of the first token that is more than an interjection, an adverb or a time."""
    index = 0
    for at, token in enumerate(tokens):
        word = token.word
        leads_to_time = word in words("time_hedge") or word in words("preposition")
        leads_to_time = leads_to_time and TIME in [
            t.word for t in tokens[at + 1 : at + 2 + (word == "sometime")]
        ]
        is_retort = word == "no" and any(
            t.word in words("subject_pronoun") for t in tokens[at + 1 : at + 2]
        )
        is_hedge = [t.word for t in tokens[max(0, at - (word == "least")) :][:2]] == ["at", "least"]
        skipped = (
            is_hedge
            or is_retort
            or word == TIME
            or word in words("filler")
            or token.is_mark
            or leads_to_time
        )
        if not (skipped or (is_adverb(word) and not token.is_rare_name)):
            break
        index = at + 1
    return index


def _parse(link: str, tokens: list[Token], previous: Clause | None) -> Clause:
    start = _skip_openers(tokens)
    at = find_verb(tokens, start, may_lack_subject=link not in ("after", "before", "while", "as"))
    if at is None:
        return Clause(link, tokens)
    subject = [t for t in tokens[start:at] if t.word != TIME and t.word not in words("adverb")]
    clause = Clause(link, tokens, subject, read_verb(tokens, at))
    is_relative = link in ("that", "which", "who", "whom") or (not link and bool(subject))
    if previous and is_relative and _ends_in_a_thing(previous):
        clause.antecedent = (noun_phrases(previous.complement) or [[]])[-1]
        clause.interrupts = previous.verb is None
    return clause


def _ends_in_a_thing(clause: Clause) -> bool:
    last = clause.tokens[-1]
    return last.is_content and lemma(last.word) not in words("reporting") - {"show"}


def _is_tail(clause: Clause, previous: Clause) -> bool:
    if clause.verb is None:
        said_more = any(token.is_content for token in clause.tokens)
        leads_on = not said_more or clause.tokens[0].word in words("preposition")
        if (
            clause.link in ("and", "but", "so", "then")
            and leads_on
            and not clause.times
            and previous.verb
        ):
            # "…, and in the end" opens what follows.
            return False
        return not (clause.times and previous.times and said_more and previous.verb)
    # "…, helping to sort books" and "… and pack them" go on with what was said.
    dependent = not clause.subject and clause.verb.tense == "present" and not clause.verb.finite
    is_request = clause.link == "," and not clause.verb.progressive
    return (
        dependent
        and not is_request
        and previous.verb is not None
        and not (clause.times and previous.times)
    )


def _is_head(previous: Clause, clause: Clause) -> bool:
    """Whether verbless words are the subject of what follows: "my friend, Ada, left"."""
    if previous.verb or clause.subject or not clause.verb or previous.times:
        return False
    body = previous.body
    is_owned = bool(body) and body[0].word in ("my", "our")
    # "Offer from the bank, came on Monday" has no other thing for its verb to be about.
    is_alone = body[1:] and clause.times and not any(t.is_content for t in clause.complement)
    return bool(is_owned or is_alone) and clause.link in (",", ")")
