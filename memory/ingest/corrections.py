"""The user's corrections, laid over whatever rows an extractor finds in their passages."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from duckdb import DuckDBPyConnection as Connection

from yester.dates import spot_phrases
from yester.ingest.extraction.interface import Excerpt
from yester.ingest.grounding import Grounding
from yester.language.terms import terms
from yester.records.mentions import Grounded, Mention
from yester.records.rows import EventRow, FactRow
from yester.records.spans import Span
from yester.store.corrections import all_corrections

Correction = Mapping[str, Any]


def corrected(connection: Connection, mentions: Sequence[Mention]) -> list[Mention]:
    """The mentions with each correction applied, in the order made, less the retracted ones."""
    by_turn: dict[str, dict[str, Mention]] = defaultdict(dict)
    for mention in mentions:
        by_turn[mention.receipt.turn_id][mention.id] = mention
    retracted = set()
    for correction in all_corrections(connection) if mentions else ():
        here = by_turn.get(correction["turn_id"], {})
        meant = max(here.values(), key=lambda mention: _fit(mention, correction), default=None)
        if meant is None or not _fit(meant, correction):
            continue
        here[meant.id] = _applied(meant, correction)
        if correction["retracted"]:
            retracted.add(meant.id)
    return [m for here in by_turn.values() for m in here.values() if m.id not in retracted]


def vouched_for(
    corrections: Sequence[Correction], excerpt: Excerpt, grounding: Grounding
) -> list[Grounded[EventRow] | Grounded[FactRow]]:
    """Rows for corrected passages in which no row was kept. The user has said that one is there."""
    places = {
        turn.id: at
        for at, turn in enumerate(excerpt.turns)
        if at >= excerpt.first_new and not turn.work
    }
    last = {(c["turn_id"], c["quote_start"], c["quote_end"], c["type"]): c for c in corrections}
    found: list[Any] = []
    for (turn_id, start, end, type_), correction in last.items():
        sort = EventRow if type_ == "event" else FactRow
        kept = (each for each in grounding.kept if isinstance(each.row, sort))
        is_held = any(k.turn.id == turn_id and k.start < end and start < k.end for k in kept)
        if turn_id in places and not is_held and not correction["retracted"]:
            turn = excerpt.turns[places[turn_id]]
            quote = turn.text[start:end]
            doubted = (each.row for each in grounding.rejected if each.row.quote == quote)
            row: Any = next((each for each in doubted if isinstance(each, sort)), None)
            found.append(Grounded(row or _whole(sort, turn.speaker, quote), turn, start, end))
    return found


def _whole(sort: type, speaker: str, quote: str) -> EventRow | FactRow:
    phrase = next((quote[start:end] for start, end in spot_phrases(quote)), None)
    shared: dict[str, Any] = {"turn": 0, "quote": quote, "subject": speaker, "time_phrase": phrase}
    if sort is EventRow:
        return EventRow(**shared, predicate=quote, status="happened", revises=False)
    return FactRow(**shared, attribute="about", value=quote, kind="lasting", questions=[])


def _fit(mention: Mention, correction: Correction) -> float:
    """0 unless the row is of the same kind and passage. Shared words settle it among several."""
    start, end = correction["quote_start"], correction["quote_end"]
    receipt = mention.receipt
    shared = min(end, receipt.end) - max(start, receipt.start)
    if mention.is_event != (correction["type"] == "event") or shared <= 0:
        return 0.0
    own, others = set(terms(mention.text)), set(terms(correction["words"]))
    likeness = len(own & others) / max(1, len(own | others))
    overlap: float = shared / (max(end, receipt.end) - min(start, receipt.start))
    return likeness + overlap if likeness or overlap > 0.5 else 0.0


def _applied(mention: Mention, correction: Correction) -> Mention:
    if correction["status"] and isinstance(mention.row, EventRow):
        row = mention.row.model_copy(update={"status": correction["status"]})
        mention = replace(mention, row=row, pinned=True)
    if not correction["first_day"]:
        return mention
    span = Span.of(correction["first_day"], correction["last_day"])
    return replace(
        mention,
        span=span,
        precision="day" if span.days == 1 else "range",
        dated="stated",
        date_order_assumed=False,
        anchor=None,
        hours=None,
        pinned=True,
    )
