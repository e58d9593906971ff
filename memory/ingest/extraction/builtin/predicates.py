"""A statement in the words of a row."""

import re

from yester.ingest.extraction.builtin.signs import is_intention
from yester.ingest.extraction.builtin.statements import Statement
from yester.ingest.extraction.builtin.timing import without_times
from yester.language.lexicon import words
from yester.language.tokens import render
from yester.records.rows import EventRow, Status

_LEFTOVER = re.compile(r",? by the way\b| (?:that|and|whenever)$", re.IGNORECASE)
_NO_VERB = {"happened": "happened", "planned": "is planned"}


def event_row(statement: Statement, status: Status, *, revises: bool = False) -> EventRow:
    return EventRow(
        turn=statement.sentence.turn_index,
        quote=statement.quote,
        subject=statement.name(statement.subject),
        predicate=_predicate(statement, status),
        time_phrase=statement.when.token.text if statement.when else None,
        status=status,
        revises=revises,
    )


def _predicate(statement: Statement, status: Status) -> str:
    """The verb and what follows, less negation, time words and "am planning to"."""
    dropped = words("negation") | words("aside") | {"will", "shall", "could"}
    verb = [token for token in statement.verb_words if token.word not in dropped]
    rest = [
        token for token in without_times(statement.complement) if token.word not in words("aside")
    ]
    passive = statement.verb is not None and statement.verb.passive
    if status == "planned" and is_intention(statement) and len(rest) > 1:
        leads_on = rest[0].word in ("to", "of", "on", "about")
        verb, rest = [], rest[leads_on:]
    elif not passive:
        verb = (
            verb[-2:] if statement.base != "be" and "been" in [t.word for t in verb] else verb[-1:]
        )
    is_bare = statement.base in ("be", "") or not verb
    if is_bare and not any(token.is_content for token in verb + rest):
        is_off = status == "cancelled"
        return render(verb + rest) if is_off else _NO_VERB.get(status, "happened")
    return _LEFTOVER.sub("", render(verb + rest))
