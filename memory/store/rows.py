"""Read events and facts, each with its receipts."""

from collections import defaultdict
from collections.abc import Collection
from datetime import date, datetime
from typing import Any

from duckdb import DuckDBPyConnection

from yester.records.results import DayCount, Event, Fact, Receipt
from yester.records.rows import Status
from yester.records.spans import Span
from yester.records.within import EVERYTHING, Within
from yester.store.projects import Condition, rows_within
from yester.store.tables import among, fetch
from yester.store.turns import as_said

_ABOUT = """id IN (
    SELECT row_id FROM mentions WHERE list_has_all(string_split(stems, ' '), $about::VARCHAR[])
)"""
# An open end is no evidence for a period, so such an event counts on the one day that bounds it.
_EVENT_FILTERS = {
    "since": "coalesce(last_day, first_day) >= $since",
    "until": "coalesce(first_day, last_day) <= $until",
    "about": _ABOUT,
    "subject": "contains(lower(subject), lower($subject))",
    "status": "status = $status",
}
_FACT_FILTERS = {
    "about": _ABOUT,
    "as_of": "$as_of BETWEEN coalesce(first_day, $as_of) AND coalesce(last_day, $as_of)",
}
_EVENTS = """
    SELECT * FROM events WHERE {}
    ORDER BY coalesce(best_day, last_day, first_day) ASC NULLS LAST, last_time ASC, said_at ASC, id
    LIMIT $limit OFFSET $offset
"""
_EVENT_COUNTS = """
    SELECT coalesce(best_day, last_day, first_day) AS day, count(*) AS events FROM events WHERE {}
    GROUP BY ALL ORDER BY day NULLS LAST LIMIT $limit OFFSET $offset
"""
_FACTS = """
    SELECT * FROM facts WHERE {}
    ORDER BY subject, attribute, superseded, first_day DESC NULLS LAST, id
    LIMIT $limit OFFSET $offset
"""
RECEIPT = """struct_pack(
    m.id, m.row_id, m.session_id, m.turn_id, m.speaker, m.role, m.said_at, m.quote, m.project,
    start := m.quote_start, "end" := m.quote_end, m.extractor, m.extractor_version,
    corrected := m.pinned
)"""
_RECEIPTS = f"SELECT unnest({RECEIPT}) FROM mentions m WHERE {{}} ORDER BY m.row_id, moment, place"

_Row = dict[str, Any]


def read_events(
    connection: DuckDBPyConnection,
    *,
    ids: Collection[str] | None = None,
    since: date | None = None,
    until: date | None = None,
    about: str | None = None,
    subject: str | None = None,
    status: Status | None = None,
    limit: int | None = None,
    offset: int = 0,
    newest_first: bool = False,
    within: Within = EVERYTHING,
) -> list[Event]:
    """The events that pass every filter given, earliest first and undated ones last."""
    given = {
        **_naming(ids, about),
        "since": since,
        "until": until,
        "status": status,
        "subject": subject,
    }
    rows = _select(
        connection,
        _EVENTS.replace("ASC", "DESC") if newest_first else _EVENTS,
        _EVENT_FILTERS,
        given,
        rows_within(within, "events"),
        limit,
        offset,
    )
    return as_events(rows, _receipts(connection, rows))


def count_events(
    connection: DuckDBPyConnection, *, about: str | None, within: Within, **filters: object
) -> list[DayCount]:
    """`filters` are those of `read_events`."""
    given, inside = filters | _naming(None, about), rows_within(within, "events")
    rows = _select(connection, _EVENT_COUNTS, _EVENT_FILTERS, given, inside, None, 0)
    return [DayCount(**row) for row in rows]


def read_facts(
    connection: DuckDBPyConnection,
    *,
    ids: Collection[str] | None = None,
    about: str | None = None,
    as_of: date | None = None,
    limit: int | None = None,
    offset: int = 0,
    within: Within = EVERYTHING,
) -> list[Fact]:
    """The values that held on `as_of`, else all of them, each attribute's newest first."""
    given = {**_naming(ids, about), "as_of": as_of}
    rows = _select(
        connection, _FACTS, _FACT_FILTERS, given, rows_within(within, "facts"), limit, offset
    )
    return as_facts(rows, _receipts(connection, rows))


def _naming(ids: Collection[str] | None, about: str | None) -> _Row:
    return {"ids": ids, "about": _sought(about) if about else None}


def _sought(about: str) -> list[str]:
    from yester.language.stems import stems
    from yester.language.terms import content_words, plain_words

    return stems(content_words(about) or plain_words(about) or [about])


def _select(
    connection: DuckDBPyConnection,
    query: str,
    filters: dict[str, str],
    given: _Row,
    within: Condition,
    limit: int | None,
    offset: int,
) -> list[_Row]:
    used = {name: value for name, value in given.items() if value is not None}
    named = among("id", used.pop("ids")) if "ids" in used else "true"
    condition = " AND ".join([within.sql, named, *(filters[name] for name in used)])
    parameters = {**used, **within.parameters, "limit": limit, "offset": offset}
    return fetch(connection, query.format(condition), parameters)


def _receipts(connection: DuckDBPyConnection, rows: list[_Row]) -> list[_Row]:
    query = _RECEIPTS.format(among("row_id", (row["id"] for row in rows)))
    return fetch(connection, query) if rows else []


def as_events(rows: list[_Row], receipts: list[_Row]) -> list[Event]:
    told = _by_row(receipts)
    return [as_event(row, told[row["id"]]) for row in rows]


def as_facts(rows: list[_Row], receipts: list[_Row]) -> list[Fact]:
    told = _by_row(receipts)
    return [_fact(row, told[row["id"]]) for row in rows]


def _by_row(receipts: list[_Row]) -> dict[str, dict[str, Receipt]]:
    """Each row's receipts by mention, in the order said."""
    told: dict[str, dict[str, Receipt]] = defaultdict(dict)
    for found in receipts:
        told[found["row_id"]][found["id"]] = Receipt(**found)
    return told


def _distinct(receipts: dict[str, Receipt]) -> list[Receipt]:
    return list({(each.turn_id, each.start, each.end): each for each in receipts.values()}.values())


def as_event(row: _Row, receipts: dict[str, Receipt]) -> Event:
    span = Span(first=row["first_day"], last=row["last_day"], best=row["best_day"])
    told = receipts[row["mention_id"]]
    is_timed = (
        span.days == 1 and row["first_time"] is not None and row["first_time"] == row["last_time"]
    )
    said_at = as_said(row["said_at"], row.get("utc_offset"))
    zone = said_at.tzinfo if said_at else None
    at = datetime.combine(row["first_day"], row["first_time"], zone) if is_timed else None
    own = {"span": span, "at": at, "receipts": _distinct(receipts)}
    return Event.model_validate(row | own | {"quote": told.quote, "project": told.project})


def _fact(row: _Row, receipts: dict[str, Receipt]) -> Fact:
    span = Span.of(row["first_day"], row["last_day"])
    return Fact(**row, span=span, receipts=_distinct(receipts))
