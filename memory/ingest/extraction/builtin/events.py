"""The events that a turn's statements tell."""

from collections.abc import Sequence

from yester.ingest.extraction.builtin.predicates import event_row
from yester.ingest.extraction.builtin.prose import PASTED_CHARACTERS
from yester.ingest.extraction.builtin.signs import corrects, is_intention
from yester.ingest.extraction.builtin.statements import Statement
from yester.ingest.extraction.builtin.statuses import RULES
from yester.language.lexicon import words
from yester.records.rows import EventRow

_SHORT_REPORT = 400


def event_rows(statements: Sequence[Statement]) -> list[EventRow]:
    rows: list[EventRow] = []
    source: Statement | None = None
    for statement in filter(_counts, statements):
        if _only_dates(statement) and source and rows[-1].status == "happened":
            dated = _dated_afterwards(rows[-1], source, statement)
            if dated:
                stands = dated.revises and source.sentence is not statement.sentence
                rows[len(rows) - (not stands) :] = [dated]
                continue
        if found := next((row for rule in RULES for row in rule(statement)), None):
            rows += _with_deed(found, statement)
            source = statement
    return rows


def _counts(statement: Statement) -> bool:
    """An assistant tells only of its own work, and a pasted document is no one's history."""
    sentence, subject = statement.sentence, statement.subject
    opening = subject[0].word if subject else ""
    if opening in words("nobody") or _was_only_meant(statement) or _is_near_miss(statement):
        return False
    if sentence.is_agents:
        return not subject and statement.is_past and _is_report(statement)
    if opening == "you":
        return statement.is_past and sentence.turn.name is None
    pasted = len(sentence.turn.text) > PASTED_CHARACTERS
    return (
        not pasted or opening in ("my", "our") or (not subject and bool(statement.clause.subject))
    )


def _was_only_meant(statement: Statement) -> bool:
    """ "I was going to apply", "we were supposed to meet"."""
    said = [token.word for token in statement.verb_words + statement.complement[:2]]
    is_ahead = not {"gonna", "supposed", "meant"}.isdisjoint(said) or is_intention(statement)
    return (
        said[:1] in (["was"], ["were"])
        and is_ahead
        and not (statement.when and statement.when.direction == "future")
    )


def _is_near_miss(statement: Statement) -> bool:
    clause = statement.clause
    before_verb = clause.tokens[: clause.verb.end] if clause.verb else []
    return any(token.word in words("nearly") for token in before_verb)


def _is_report(statement: Statement) -> bool:
    clause, is_work = statement.clause, statement.base in words("work_verb")
    short = len(statement.sentence.turn.text) <= _SHORT_REPORT
    if statement.verb is None or statement.verb.negated or not clause.complement:
        return False
    if clause.subject or statement.shares_subject:
        is_chatter = statement.verb.passive or statement.base in words("chat_verb")
        return not is_chatter and (is_work or short or statement.when is not None)
    first = clause.complement[0]
    has_object = first.word in words("definite") or first.has_digit or first.text[0] == "`"
    return is_work and statement.verb.tense == "past" and (short or has_object)


def _only_dates(statement: Statement) -> bool:
    """ "That was on Tuesday."."""
    said_more = any(token.is_content for token in statement.clause.complement)
    is_bare = statement.has_bare_pronoun and statement.base in ("be", "happen") and not said_more
    return is_bare and statement.is_past and statement.when is not None and statement.when.stated


def _dated_afterwards(row: EventRow, source: Statement, dating: Statement) -> EventRow | None:
    revises = source.when is not None and source.when.stated
    is_correction = (
        source.sentence is dating.sentence or corrects(dating) or dating.clause.has("nobody")
    )
    if dating.when is None or (revises and not is_correction):
        return None
    quote = source.sentence.turn.text[source.extent[0] : dating.extent[1]]
    changes = {"quote": quote, "time_phrase": dating.when.token.text, "revises": revises}
    return row.model_copy(update=changes)


def _with_deed(row: EventRow, statement: Statement) -> list[EventRow]:
    """To cancel or book something is an event too, at a time of its own."""
    when = statement.when
    is_dated = when and when.direction != "future" and not when.is_label
    if row.status == "cancelled" and is_dated and statement.is_past:
        return [row, event_row(statement, "happened")]
    return [row]
