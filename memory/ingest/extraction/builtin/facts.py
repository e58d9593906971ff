"""Facts: a table of the ways in which people say what is so."""

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

from yester.ingest.extraction.builtin.prose import PASTED_CHARACTERS, Sentence
from yester.ingest.extraction.builtin.referents import is_kin, is_person
from yester.ingest.extraction.builtin.statements import Statement
from yester.ingest.extraction.builtin.timing import without_times
from yester.ingest.pasted import LONGEST_OWN, own_length
from yester.language.lexicon import is_unknown, words
from yester.language.tokens import Token, render
from yester.records.rows import FactKind, FactRow

_LONGEST_ATTRIBUTE = 5
_SHORT_TURN = 160
_NAME = r"(?P<value>[A-ZÀ-Þ][\w'’.&-]*(?:(?:,? | & )[A-ZÀ-Þ][\w'’.&-]*)*)"
_PHRASE = r"(?P<value>(?:[^,(]|,(?=\d))+?)(?= (?:and|as|at|in|for|with|to|on)\b|,(?!\d)|\(|$)"
_ALL = r"(?P<value>.+)"
_ADVERBS = r"(?:(?:currently|now|still|back|over|here|down|up) )?"


def _any(word_list: str) -> str:
    return f"(?:{'|'.join(sorted(words(word_list)))})"


class _Rule(NamedTuple):
    """`pattern` is matched against the verb's base form and the words after it."""

    attribute: str
    kind: FactKind
    past: bool
    pattern: re.Pattern[str]


def _rule(attribute: str, kind: FactKind, pattern: str, *, past: bool = False) -> _Rule:
    return _Rule(attribute, kind, past, re.compile(pattern))


_OF_A_PERSON = (
    _rule("home", "current", rf"(?:live|base|reside) {_ADVERBS}in (?:[a-z -]+ in )?{_NAME}"),
    _rule("home", "current", rf"(?:move|relocate) {_ADVERBS}(?:from [^,]+ )?to {_NAME}", past=True),
    _rule("employer", "current", rf"work {_ADVERBS}(?:as [^,]+ )?(?:at|for) {_PHRASE}"),
    _rule(
        "employer",
        "current",
        rf"(?:start|get|land|accept|take) (?:working |(?:an?|my) (?:new )?(?:job|role|position) )"
        rf"(?:as [^,]+ )?(?:at|for|with) {_NAME}",
        past=True,
    ),
    _rule("job", "current", rf"work (?:(?:at|for) [^,]+ )?as an? {_PHRASE}"),
    _rule("car", "current", rf"drive an? {_PHRASE}"),
    _rule(
        "likes",
        "preference",
        rf"{_any('liking')} (?!(?:it|th(?:at|is|ese|ose)|your?|how|the "
        rf"(?:idea|sound)|to hear)\b){_ALL}",
    ),
    _rule("dislikes", "preference", rf"{_any('disliking')} (?!it|that|this|you|to ){_ALL}"),
    _rule("goal", "goal", rf"{_any('wanting')} to (?!{_any('request_verb')}\b){_ALL}"),
)
_CHANGE = re.compile(
    rf"{_any('changing')} (?:(?:my|our|the) )?(?P<attribute>[^,]+?) (?:(?:over|up|"
    rf"down|back) )?(?:from [^,]+ )?to {_PHRASE}"
)
_SUCCESSION = re.compile(
    r"(?:take over|replace|step in)\b.*? as (?:(?:my|our|the) )?(?:new "
    r")?(?P<role>[^,]+?)(?= from\b|,|$)"
)
_STANDING = re.compile(
    r"(?:^|[,:;-] )(?:(?:please|pls|and|also|btw),? )*(?:(?:I(?: want|'d "
    r"like) you to|you (?:should|must)) )?"
    r"(?:from now on|going forward|in (?:the )?future|always|never|"
    r"(?:don'?t|do not) ever|call me)\b"
    r"|\b(?:from now on|going forward)\W*$",
    re.IGNORECASE,
)
_REMEMBER = re.compile(
    r"(?:(?:please|pls|and|also),? )*(?:remember|keep in mind|don'?t "
    r"forget)(?P<firm> that| this|:)?[:,]? "
    r"(?!when\b|how\b)(?P<value>.+)",
    re.IGNORECASE,
)


def fact_rows(sentences: Sequence[Sentence], statements: Sequence[Statement]) -> list[FactRow]:
    if not sentences or sentences[0].is_agents or own_length(sentences[0].turn) > PASTED_CHARACTERS:
        return []
    rows = [row for sentence in sentences for row in _instruction(sentence)]
    return rows + [row for statement in statements for row in _facts(statement)]


def _instruction(sentence: Sentence) -> Iterator[FactRow]:
    """A standing rule is addressed to the assistant, so it opens with no subject and no past."""
    tokens = sentence.tokens
    # In a longer turn, "remember to" and "always" are mostly advice in a text that was pasted.
    length, asked = own_length(sentence.turn), _REMEMBER.match(sentence.text)
    remembered = asked and length <= (LONGEST_OWN if asked["firm"] else _SHORT_TURN)
    addressed = "you" in [t.word for t in tokens] or not {"i", "we"} & {t.word for t in tokens[:5]}
    remark = any(
        token.word in words("not_a_rule") or token.word.endswith("ed") for token in tokens[:2]
    )
    standing = (
        _STANDING.search(sentence.text) and addressed and not remark and length <= LONGEST_OWN
    )
    if (remembered or standing) and not sentence.is_question and sentence.turn.name is None:
        yield FactRow(
            turn=sentence.turn_index,
            quote=sentence.text,
            subject=sentence.turn.speaker,
            attribute="instruction",
            value=sentence.text,
            time_phrase=None,
            kind="instruction",
            questions=[],
        )


def _facts(statement: Statement) -> list[FactRow]:
    verb, when = statement.verb, statement.when
    if verb is None or verb.tense in ("modal", "future") or statement.has_bare_pronoun:
        return []
    if when and when.direction in ("future", "either") and not statement.is_past:
        return []
    rest = [
        token for token in without_times(statement.complement) if token.word not in words("aside")
    ]
    said = f"{verb.base} {render(rest)}"
    if verb.negated:
        liked = verb.base in words("liking") and not statement.subject and not statement.is_past
        return (
            [_row(statement, "dislikes", render(rest), "preference")] if liked and rest[1:] else []
        )
    return (
        list(_personal(statement, said))
        or list(_changed(statement, said))
        or list(_equated(statement, rest))
        or list(_described(statement, rest))
    )


def _personal(statement: Statement, said: str) -> Iterator[FactRow]:
    verb = statement.verb
    is_over = verb is not None and verb.tense in ("past", "either")
    is_done = is_over or (verb is not None and verb.tense == "perfect" and not verb.progressive)
    if statement.subject and not is_person(statement.subject):
        return
    for rule in _OF_A_PERSON:
        found = rule.pattern.match(said)
        if found and (is_done if rule.past else not is_over):
            yield _row(statement, rule.attribute, found["value"], rule.kind, statement.subject)


def _changed(statement: Statement, said: str) -> Iterator[FactRow]:
    """ "Raised the dose to 20mg", "Ada took over as lead"."""
    verb = statement.verb
    if verb is None or not (statement.is_past or verb.progressive):
        return
    if verb.passive and statement.subject:
        said = said.replace(" ", f" {render(statement.subject)} ", 1)
    found = _CHANGE.match(said)
    if (
        found
        and _is_specific(found["value"])
        and found["attribute"].lower() not in words("function")
        and len(found["attribute"].split()) <= _LONGEST_ATTRIBUTE
    ):
        yield _row(statement, found["attribute"], found["value"], "current")
    elif (found := _SUCCESSION.match(said)) and statement.subject:
        yield _row(statement, found["role"], render(statement.subject), "current")


def _equated(statement: Statement, rest: list[Token]) -> Iterator[FactRow]:
    """ "Our contact is Ada" and "Ada is our contact" both give the contact a value."""
    subject = [
        token for token in statement.subject if token.word not in ("there", "new", "current")
    ]
    is_set = (
        statement.base == "set" and statement.verb and statement.verb.passive and not statement.when
    )
    rest = rest[1:] if is_set else rest
    if not (statement.base == "be" or is_set) or statement.is_past or not rest or not subject:
        return
    if is_person(subject) and not is_kin(subject) and rest[0].word in ("the", "my", "our"):
        subject, rest = [token for token in rest if token.word != "new"], subject
    label = [token for token in subject if token.word not in words("determiner")]
    is_owned = subject[0].word in ("my", "our")
    if (
        not any(t.is_content for t in label)
        or len(label) > _LONGEST_ATTRIBUTE
        or (is_person(label) and not is_kin(label))
    ):
        return
    if any(t.is_capitalised or t.has_digit or is_unknown(t.word) for t in rest[:4]) or (
        is_owned and "favo" in label[0].word
    ):
        several = is_kin(label) and label[-1].word not in words("sole_kin")
        value = render(
            list(takewhile(lambda token: token.word not in (",", "if", "and", "so"), rest)) or rest
        )
        yield _row(statement, render(label), value, "lasting" if several else "current")


def _described(statement: Statement, rest: list[Token]) -> Iterator[FactRow]:
    """What a person is, has or regularly does, and what is so of a name or a number."""
    verb, subject = statement.verb, statement.subject
    if (
        verb is None
        or verb.tense != "present"
        or not rest
        or statement.when
        or rest[0].word == "to"
    ):
        return
    is_someone = is_person(subject) if subject else bool(statement.clause.subject)
    specific = any(token.is_capitalised or token.has_digit for token in rest)
    is_trait = verb.base in ("be", "have", "own") and rest[0].word in words("trait_lead")
    is_state = verb.base in words("state_verb") - {"use", "ask", "be"} or verb.base in words(
        "intending"
    )
    is_so = specific and not is_state and (verb.finite or verb.progressive or is_someone)
    is_about_something = any(token.is_content for token in subject) or not subject
    if (is_trait and is_someone) or (is_so and is_about_something and not _is_request(statement)):
        yield _row(statement, "about", render(statement.verb_words + rest), "lasting", subject)


def _is_request(statement: Statement) -> bool:
    return statement.base in words("request_verb") - {"use", "ask"} or statement.base == "look"


def _is_specific(value: str) -> bool:
    is_marked = any(character.isupper() or character.isdigit() for character in value)
    return is_marked or any(map(is_unknown, value.split()))


def _row(
    statement: Statement,
    attribute: str,
    value: str,
    kind: FactKind,
    subject: list[Token] | None = None,
) -> FactRow:
    when = statement.when
    return FactRow(
        turn=statement.sentence.turn_index,
        quote=statement.quote,
        subject=statement.name(subject or []),
        attribute=attribute,
        value=value,
        time_phrase=when.token.text if when and when.stated else None,
        kind=kind,
        questions=[],
    )
