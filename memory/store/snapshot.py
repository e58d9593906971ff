"""What a reader keeps in memory, as Arrow tables: all of it at first, and then what was added."""

from typing import Any, NamedTuple

from duckdb import DuckDBPyConnection as Connection

from yester.store.rows import RECEIPT
from yester.store.turns import EMBEDDED

_SESSIONS = "SELECT id, project, metadata, indexed_to FROM sessions"
_TURNS = f"""
    SELECT id, session_id, position, role, name, said_at, utc_offset, text, work,
        coalesce(name, role) AS speaker, {EMBEDDED} AS is_persons,
        coalesce(timezone('UTC', said_at) + to_seconds(utc_offset), said_at::TIMESTAMP)::DATE
            AS said_on,
        -- Trimming reads the whole text.
        if(text.ends_with(' '), rtrim(text).ends_with('?'), text.ends_with('?')) AS asks,
        -- The size of the turn's line in a context, where each line break gains a space.
        length(text) + strlen(text) - strlen(replace(text, chr(10), ''))
            + length(coalesce(name, role)) + 3 AS size
    FROM turns WHERE rowid >= {{:d}}
"""
_EXTENT = """
    SELECT (SELECT count(*) FROM turns), (SELECT coalesce(max(changed), 0) FROM mentions)
"""
_MENTIONS = """
    SELECT m.id, m.row_id, m.type, m.speaker,
        -- The words of a plan no longer describe what has since happened.
        CASE WHEN e.status <> m.status THEN e.subject ELSE m.subject END AS subject,
        CASE WHEN e.status <> m.status THEN e.predicate ELSE m.predicate END AS predicate,
        m.attribute, m.text, m.quote, m.quote_start AS start, m.quote_end AS "end", m.said_on,
        coalesce(e.status, 'fact') AS status,
        CASE WHEN NOT m.pinned THEN coalesce(m.status, 'fact') END AS told_as,
        coalesce(e.dated, f.dated) AS dated,
        coalesce(e.first_day, f.first_day) AS first_day,
        coalesce(e.last_day, f.last_day) AS last_day,
        e.best_day, e.precision, coalesce(e.ongoing, false) AS ongoing,
        f.kind, f.thread, f.superseded, e.first_time, e.last_time,
        coalesce(e.time_words, e.time_phrase) AS time_phrase, e.times, m.holds_in AS project,
        m.turn_id, m.session_id, m.moment, m.place,
        {receipt} AS receipt
    FROM mentions m
    LEFT JOIN ({events}) e ON e.id = m.row_id
    LEFT JOIN ({facts}) f ON f.id = m.row_id
    WHERE m.changed > {since:d} AND coalesce(e.id, f.id) IS NOT NULL ORDER BY m.rowid
"""


class Seen(NamedTuple):
    """How far a reader has come."""

    turns: int = 0
    change: int = -1


class RowTables(NamedTuple):
    """The mentions that are new or were merged anew, with their events and facts."""

    mentions: Any
    events: Any
    facts: Any


class Additions(NamedTuple):
    seen: Seen
    sessions: Any
    """All of them, since their labels and progress change."""
    turns: Any
    """In the order stored."""
    rows: RowTables | None


def read_additions(record: Connection, seen: Seen) -> Additions | None:
    """None if the turns have been renumbered, as a checkpoint does once some were deleted."""
    [now] = map(Seen._make, record.execute(_EXTENT).fetchall())
    turns = record.sql(_TURNS.format(seen.turns)).to_arrow_table()
    if seen.turns + len(turns) != now.turns:
        return None
    rows = _read_rows(record, seen.change) if now.change > seen.change else None
    return Additions(now, record.sql(_SESSIONS).to_arrow_table(), turns, rows)


def _read_rows(record: Connection, since: int) -> RowTables:
    remade = f"id IN (SELECT row_id FROM mentions WHERE changed > {since:d})"
    events, facts = (f"FROM {name} WHERE {remade}" for name in ("events", "facts"))
    queries = (
        _MENTIONS.format(events=events, facts=facts, since=since, receipt=RECEIPT),
        events,
        facts,
    )
    return RowTables(*(record.sql(query).to_arrow_table().combine_chunks() for query in queries))


def read_corrected(record: Connection) -> list[tuple[str, int, int]]:
    """The turn and offsets of each passage that the user has corrected."""
    return record.execute("SELECT turn_id, quote_start, quote_end FROM corrections").fetchall()
