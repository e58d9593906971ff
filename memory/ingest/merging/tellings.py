"""A mention as merging sees it, and its row in the mentions table."""

import json
import zlib
from dataclasses import dataclass
from datetime import UTC, date, datetime
from typing import Any, NamedTuple

from duckdb import DuckDBPyConnection

from yester.ingest.merging.gist import Gist, gist_of, weigh
from yester.ingest.resolving import Dating, date_row
from yester.language.stems import stems
from yester.language.terms import plain_words, term, terms
from yester.records.digests import digest
from yester.records.mentions import Mention
from yester.records.results import Dated
from yester.records.rows import EventRow, FactKind, FactRow, Status
from yester.records.spans import DateOrder, Precision, Span, Tense
from yester.store.tables import Record, among, listed

_KEYS_OF_A_TEXT = 6
_FIRST_MOMENT = datetime.min.replace(tzinfo=UTC)


class Link(NamedTuple):
    """Another mention, and a key under which the two are neighbours."""

    target: str
    key: int


class Placing(NamedTuple):
    """Where merging has put a mention."""

    row_id: str | None
    thread: str
    parent: Link | None
    anchor: Link | None


@dataclass(slots=True)
class Telling:
    """One telling of an event. `dating` and `status` are as told; a pin holds the user's own."""

    id: str
    order: tuple[int, int]
    turn_id: str
    session_id: str
    said_on: date | None
    subject: str
    predicate: str
    time_phrase: str | None
    tense: Tense
    status: Status
    revises: bool
    dating: Dating
    gist: Gist
    anchor_terms: dict[str, float] | None
    pin: tuple[Status, Dating] | None
    placing: Placing

    @property
    def amends(self) -> bool:
        """It makes sense only as news of something told before, so it may be very short."""
        return self.revises or self.status == "cancelled"


class FactTelling(NamedTuple):
    id: str
    moment: int
    place: int
    said_on: date | None
    subject: str
    attribute: str
    value: str
    kind: FactKind
    first_day: date | None
    last_day: date | None
    best_day: date | None
    precision: Precision
    dated: Dated
    ongoing: bool
    row_id: str | None
    thread: str


def value_terms(value: str) -> frozenset[str]:
    """Every word but the articles, since "on" and "off", or "not", make a different value."""
    return frozenset(map(term, plain_words(value))) - {"a", "an", "the"} or frozenset([value])


def date_columns(dating: Dating) -> Record:
    return {
        "first_day": dating.span.first,
        "last_day": dating.span.last,
        "best_day": dating.span.best,
        "precision": dating.precision,
        "dated": dating.dated,
        "ongoing": dating.ongoing,
        "date_order_assumed": dating.order_assumed,
    }


def mention_record(mention: Mention, date_order: DateOrder) -> Record:
    row, receipt = mention.row, mention.receipt
    own = (
        _event_columns(mention, row, date_order)
        if isinstance(row, EventRow)
        else _fact_columns(row)
    )
    words = plain_words(f"{row.subject} {own['attribute'] or ''} {own['predicate']}")
    moment, place = _order(mention)
    return {
        **receipt.model_dump(exclude={"start", "end"}),
        **date_columns(_dating(mention)),
        **own,
        "id": mention.id,
        "position": mention.position,
        "said_at": receipt.said_at and receipt.said_at.astimezone(UTC),
        "said_on": mention.said_on,
        "quote_start": receipt.start,
        "quote_end": receipt.end,
        "subject": row.subject,
        "time_phrase": row.time_phrase,
        "pinned": mention.pinned,
        "text": mention.text,
        "stems": " ".join(dict.fromkeys([*stems(words), *map(term, words)])),
        "moment": moment,
        "place": place,
    }


def _dating(mention: Mention) -> Dating:
    return Dating(
        mention.span,
        mention.precision,
        mention.dated,
        mention.ongoing,
        mention.date_order_assumed,
        mention.anchor,
    )


def _hash(text: str, bits: int) -> int:
    return zlib.crc32(text.encode()) >> (32 - bits)


def _order(mention: Mention) -> tuple[int, int]:
    """Time, session, turn and offset, packed into two integers that sort quickly."""
    receipt = mention.receipt
    second = int((receipt.said_at - _FIRST_MOMENT).total_seconds()) if receipt.said_at else 0
    place = min(mention.position, 2**20 - 1) << 20 | min(receipt.start, 2**20 - 1)
    return second << 24 | _hash(receipt.session_id, 24), place << 23 | _hash(mention.id, 23)


def _fact_columns(row: FactRow) -> Record:
    about = [plain_words(row.subject), sorted(set(terms(row.attribute))) or row.attribute]
    # Only current values bear on each other, so any other value has a thread to itself.
    value = None if row.kind == "current" else sorted(value_terms(row.value))
    return dict.fromkeys(["status", "keys", "seeks", "looks_ahead", "telling"]) | {
        "type": "fact",
        "predicate": row.value,
        "attribute": row.attribute,
        "kind": row.kind,
        "thread": digest(about, value),
    }


def _event_columns(mention: Mention, row: EventRow, date_order: DateOrder) -> Record:
    status, told = _as_told(mention, row, date_order)
    gist = gist_of(row, mention.receipt.speaker, ongoing=told.ongoing)
    anchor_terms = None if told.anchor is None else weigh(told.anchor)
    keys = [mention.receipt.session_id, *_rarest(gist.things), *_rarest(anchor_terms or {})]
    if gist.verb and (len(gist.things) < 3 or row.revises):
        keys.append(gist.verb.replace("_", ""))
    unpinned = [status, told.span.model_dump(mode="json"), *told[1:]] if mention.pinned else None
    return {
        "type": "event",
        "predicate": row.predicate,
        "attribute": None,
        "kind": None,
        "thread": mention.id,
        "status": row.status,
        "keys": sorted({_hash(key, 31) for key in keys}),
        "seeks": row.revises or status == "cancelled" or anchor_terms is not None,
        "looks_ahead": anchor_terms is not None,
        "telling": json.dumps(
            [mention.tense, row.revises, gist, anchor_terms, unpinned], separators=(",", ":")
        ),
    }


def _rarest(weights: dict[str, float]) -> list[str]:
    return sorted(weights, key=lambda word: -weights[word])[:_KEYS_OF_A_TEXT]


def _as_told(mention: Mention, row: EventRow, date_order: DateOrder) -> tuple[Status, Dating]:
    """A pinned mention finds its retellings by what was said, or the pin would part them."""
    if not mention.pinned:
        return row.status, _dating(mention)
    status: Status = "planned" if mention.tense == "future" else "happened"
    return status, date_row(
        row.model_copy(update={"status": status}),
        mention.receipt,
        said_on=mention.said_on,
        tense=mention.tense,
        date_order=date_order,
    )


_TELLINGS = """
    SELECT id, moment, place, turn_id, session_id, said_on, subject, predicate, time_phrase,
        status, first_day, last_day, best_day, precision, dated, ongoing, date_order_assumed,
        telling, row_id, thread, parent_id, parent_key, anchor_id, anchor_key
    FROM mentions WHERE {} AND type = 'event'
"""
_FACT_TELLINGS = f"""
    SELECT id, moment, place, said_on, subject, attribute, predicate, kind, first_day, last_day,
        best_day, precision, dated, ongoing, row_id, thread
    FROM mentions WHERE {among("thread", "threads")} AND type = 'fact' ORDER BY moment, place
"""


def load_tellings(
    connection: DuckDBPyConnection, column: str, values: set[str]
) -> dict[str, Telling]:
    if not values:
        return {}
    query = _TELLINGS.format(among(column, "values"))
    rows = connection.execute(query, {"values": listed(values)}).fetchall()
    return {row[0]: _telling(row) for row in rows}


def load_fact_tellings(connection: DuckDBPyConnection, threads: set[str]) -> list[FactTelling]:
    rows = connection.execute(_FACT_TELLINGS, {"threads": listed(threads)}).fetchall()
    return [FactTelling(*row) for row in rows]


def _telling(row: tuple[Any, ...]) -> Telling:
    identity, moment, place, *words, status, first, last, best = row[:13]
    *how_dated, stored, row_id, thread, parent_id, parent_key, anchor_id, anchor_key = row[13:]
    tense, revises, gist, anchor_terms, unpinned = json.loads(stored)
    dating, pin = Dating(Span(first=first, last=last, best=best), *how_dated), None
    if unpinned:
        pin = (status, dating)
        status, dating = unpinned[0], Dating(Span(**unpinned[1]), *unpinned[2:])
    parent = Link(parent_id, parent_key) if parent_id else None
    anchor = Link(anchor_id, anchor_key) if anchor_id else None
    turn_id, session_id, said_on, subject, predicate, time_phrase = words
    return Telling(
        identity,
        (moment, place),
        turn_id,
        session_id,
        said_on,
        subject,
        predicate,
        time_phrase,
        tense,
        status,
        revises,
        dating,
        Gist(*gist),
        anchor_terms,
        pin,
        Placing(row_id, thread, parent, anchor),
    )
