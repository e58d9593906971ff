"""Rules for whether a statement happened, is planned, denied or cancelled. The first to fit
wins.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise, takewhile

from yester.ingest.extraction.builtin.predicates import event_row
from yester.ingest.extraction.builtin.referents import is_person
from yester.ingest.extraction.builtin.signs import (
    corrects,
    is_booking,
    is_intention,
    is_mood,
    is_state,
    is_worth_keeping,
    time_at,
    topic_of,
)
from yester.ingest.extraction.builtin.statements import Statement
from yester.ingest.extraction.builtin.timing import When, destination, without_times
from yester.language.clauses import noun_phrases
from yester.language.lexicon import is_past, words
from yester.language.tokens import TIME
from yester.language.verbs import is_gerund
from yester.records.rows import EventRow, Status

_LONGEST_SUBJECT = 8


def _moved(statement: Statement) -> Iterator[EventRow]:
    """ "The kickoff moved to the 9th", "now it's on the 9th"."""
    verb, said = statement.verb, [token.word for token in statement.clause.tokens]
    if verb and (verb.negated or verb.tense == "modal"):
        return
    rest = statement.complement
    inner = next(
        (
            i
            for i in range(1, len(rest))
            if rest[i - 1].word == "to" and rest[i].word in words("moving")
        ),
        0,
    )
    is_chatter = statement.sentence.is_agents and not any(token.is_content for token in rest)
    if (statement.base in words("moving") or inner) and not is_chatter:
        when = destination(statement.clause.complement, statement.said_on)
        if when and inner:
            statement = replace(
                statement, subject=[], verb_words=[rest[inner]], complement=rest[inner + 1 :]
            )
        if when and when.direction != "past":
            yield event_row(replace(statement, when=when), "planned", revises=True)
    elif (
        statement.when
        and statement.when.direction in ("future", "either")
        and not statement.is_past
    ):
        is_reset = "now" in said and (statement.base == "be" or "its" in said)
        if is_reset or any(
            pair == ("will", "say") or pair == ("lets", "say") for pair in pairwise(said)
        ):
            yield event_row(statement, "planned", revises=True)


def _called_off(statement: Statement) -> Iterator[EventRow]:
    verb, rest = statement.verb, [token.word for token in statement.complement if not token.is_mark]
    if verb is None or verb.negated or verb.tense in ("modal", "future"):
        return
    phrasal = f"{verb.base} {rest[0]}" if rest else ""
    is_off = phrasal == "be off" and statement.subject and not is_person(statement.subject)
    forced = verb.base == "have" and rest[:2] == ["to", "cancel"]
    cancelled = verb.base in words("cancelling") or phrasal in words("cancelling") or forced
    is_off = is_off and (len(rest) < 2 or statement.complement[1].word in (",", "for", "now", TIME))
    if is_off or (cancelled and (statement.is_past or verb.passive)):
        ahead = statement.when and statement.when.direction == "future"
        yield event_row(statement if ahead else replace(statement, when=None), "cancelled")


def _denied(statement: Statement) -> Iterator[EventRow]:
    verb = statement.verb
    if verb is None:
        return
    opening = statement.verb_words[0].word if statement.verb_words else ""
    could_not = opening == "could" and statement.when is not None
    lead, _, day = statement.when.token.text.partition(" ") if statement.when else ("", "", "")
    if verb.negated and statement.is_past and statement.when and lead in ("until", "till"):
        # What did not happen until Friday happened on Friday.
        yield event_row(
            replace(
                statement,
                when=statement.when._replace(token=replace(statement.when.token, text=day)),
            ),
            "happened",
        )
    elif verb.negated and (statement.is_past or could_not) and not is_state(statement):
        if any(token.is_content for token in statement.verb_words + statement.complement):
            yield event_row(statement, "denied")
    elif verb.base in words("skipping") and statement.is_past and not verb.negated:
        yield event_row(statement, "denied")


def _began(statement: Statement) -> Iterator[EventRow]:
    """ "I've been rowing since May"."""
    verb, when = statement.verb, statement.when
    is_so = verb and not verb.negated and verb.tense not in ("modal", "future")
    if is_so and when and when.direction == "onset" and not is_intention(statement):
        yield event_row(statement, "happened")


def _happened(statement: Statement) -> Iterator[EventRow]:
    verb, when = statement.verb, statement.when
    if verb is None or verb.negated or not statement.is_past or is_intention(statement):
        return
    if when and when.is_label and is_state(statement):
        return
    if when and (is_booking(statement) or (when.is_soon and verb.progressive)):
        yield event_row(statement, "planned")
    elif not is_state(statement) and is_worth_keeping(statement):
        is_habit = verb.tense == "either" and when is None and statement.clause.link != ""
        if not is_habit:
            yield event_row(statement, "happened", revises=corrects(statement))
    elif when and when.stated and not topic_of(statement) and not is_mood(statement):
        yield event_row(statement, "happened", revises=corrects(statement))


def _told_in_the_present(statement: Statement) -> Iterator[EventRow]:
    """People who type fast leave the tense off: "I finish the deck today"."""
    verb, when = statement.verb, statement.when
    if not verb or verb.negated or verb.tense != "present" or is_intention(statement):
        return
    if when and when.stated and when.direction in ("today", "past"):
        own = not statement.subject and bool(statement.clause.subject)
        is_deed = not (verb.progressive or is_state(statement) or verb.base == "have")
        if (own and is_deed) or (when.direction == "today" and _is_under_way(statement)):
            yield event_row(statement, "happened")


def _is_under_way(statement: Statement) -> bool:
    """ "I'm baking right now", "raising my rate as of today"."""
    said = f" {' '.join(token.text.lower() for token in statement.clause.tokens)} "
    is_now = any(f" {cue} " in said for cue in words("under_way"))
    return is_now and not statement.subject and not is_mood(statement)


def _planned(statement: Statement) -> Iterator[EventRow]:
    verb, when = statement.verb, statement.when
    ahead = when is not None and when.direction in ("future", "either", "today")
    if verb is None or verb.negated or verb.tense == "modal" or statement.is_past:
        return
    if (when and when.is_label) or (
        verb.progressive and statement.clause.link in ("after", "since")
    ):
        return
    if is_intention(statement):
        if ahead or verb.base in ("plan", "gonna"):
            yield event_row(statement if ahead else replace(statement, when=None), "planned")
    elif when and ahead and (statement.subject or statement.clause.subject or verb.progressive):
        is_dated_thing = verb.base == "be" and not is_mood(statement) and when.direction != "today"
        if is_dated_thing or not is_state(statement):
            yield event_row(statement, "planned", revises=corrects(statement))


def _named_by_a_noun(statement: Statement) -> Iterator[EventRow]:
    """Time words that date no verb date what stands beside them: "write up the outage last
    week".
    """
    when, verb = statement.when, statement.verb
    if when is None or not when.stated or when.token not in statement.complement:
        return
    topic = topic_of(statement)
    named = topic or statement.complement
    if when.is_label:
        named = statement.complement[statement.complement.index(when.token) - 1 :]
        named = named[:2] + list(takewhile(lambda token: token.is_content, named[2:]))
    status = _status_of_a_noun(statement, when, bool(topic))
    if not status or (verb and verb.negated and not topic) or not any(t.is_content for t in named):
        return
    head = named if when.is_label else without_times(named[: time_at(named) + 1])
    rest = [] if when.is_label else named[time_at(named) + 1 :]
    is_thing = head and noun_phrases(head) and not is_gerund(head[0].word) and head[0].word != "to"
    if is_thing and len(head) <= _LONGEST_SUBJECT and (topic or not verb or when.is_label):
        yield event_row(replace(statement, subject=head, verb_words=[], complement=rest), status)
    else:
        subject = [] if topic else statement.subject
        yield event_row(
            replace(statement, subject=subject, verb_words=[], complement=named), status
        )


def _status_of_a_noun(statement: Statement, when: When, is_topic: bool) -> Status | None:
    """With no tense of its own, it goes by the time words and by what leads up to it."""
    verb, clause = statement.verb, statement.clause
    said = {token.word for token in clause.tokens}
    if when.direction == "onset" or not said.isdisjoint(words("doubting")):
        return None
    if when.direction == "past":
        is_remote = not when.token.text[-1].isalpha() or when.token.text.endswith("0s")
        return None if is_remote and verb and not said & {"my", "our"} else "happened"
    is_coming = when.direction == "future" or not said.isdisjoint(words("coming"))
    looks_back = clause.link in ("after", "since") or (
        is_topic and not said.isdisjoint(("from", "after", "since"))
    )
    if not is_coming and (
        looks_back
        or (when.is_label and "that" in said)
        or (verb is None and when.direction == "today")
    ):
        return "happened"
    if (
        not is_coming
        and (verb is None or is_topic)
        and any(is_past(token.word) for token in statement.sentence.tokens)
    ):
        return "happened"
    is_firm = is_coming or (verb is None and when.direction == "either" and not when.is_label)
    return (
        "planned"
        if is_firm and not statement.sentence.is_question and not is_mood(statement)
        else None
    )


RULES = (
    _moved,
    _called_off,
    _denied,
    _began,
    _happened,
    _told_in_the_present,
    _planned,
    _named_by_a_noun,
)
