"""What a reader keeps in memory, as Arrow tables: all of it at first, and then what was added.

These tables are in the image too, so a change to their columns raises `image.VERSION`.
"""

from functools import reduce
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc
from duckdb import DuckDBPyConnection as Connection

from yester.store.rows import RECEIPT
from yester.store.tables import among
from yester.store.turns import EMBEDDED

_TURNS_A_CHUNK = 4096
_SESSIONS = "SELECT id, project, metadata, indexed_to FROM sessions"
_TURNS = f"""
    SELECT id, session_id, position, role, name, said_at, utc_offset, text, work,
        {EMBEDDED} AS is_persons,
        coalesce(timezone('UTC', said_at) + to_seconds(utc_offset), said_at::TIMESTAMP)::DATE
            AS said_on
    FROM turns WHERE rowid >= {{:d}}
"""
_EXTENT = """
    SELECT (SELECT count(*) FROM turns), (SELECT coalesce(max(changed), 0) FROM mentions)
"""
_MENTIONS = f"""
    SELECT id, row_id, type, speaker, subject, predicate, attribute, text, quote,
        quote_start AS start, quote_end AS "end", said_on, status, pinned, holds_in AS project,
        turn_id, session_id, moment, place, {RECEIPT} AS receipt
    FROM mentions m WHERE changed > {{:d}}
"""
_OF_EITHER = ("dated", "first_day", "last_day")
_OF_AN_EVENT = ("best_day", "precision", "first_time", "last_time", "times")
_OF_A_FACT = ("kind", "thread", "superseded")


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
    turns = record.sql(_TURNS.format(seen.turns)).to_arrow_table(_TURNS_A_CHUNK)
    if seen.turns + len(turns) != now.turns or now.change < seen.change:
        return None
    rows = _read_rows(record, seen.change) if now.change > seen.change else None
    return Additions(now, read_session_table(record), _as_shown(turns), rows)


def _as_shown(turns: Any) -> Any:
    """In Arrow, since DuckDB would plan these columns anew for every small `add`."""
    text, speaker = turns["text"], pc.coalesce(turns["name"], turns["role"])
    # The size of the turn's line in a context, where each line break gains a space.
    parts = pc.utf8_length(text), pc.count_substring(text, "\n"), pc.utf8_length(speaker), 3
    asks = pa.chunked_array([pc.ends_with(pc.utf8_rtrim(c, " "), "?") for c in text.chunks], "bool")
    turns = turns.append_column("speaker", speaker).append_column("asks", asks)
    return turns.append_column("size", reduce(pc.add, parts))


def turn_id_at(record: Connection, place: int) -> str | None:
    found = record.execute(f"SELECT id FROM turns WHERE rowid = {place:d}").fetchall()
    return found[0][0] if found else None


def read_session_table(record: Connection) -> Any:
    return record.sql(_SESSIONS).to_arrow_table()


def _read_rows(record: Connection, since: int) -> RowTables:
    mentions = record.sql(_MENTIONS.format(since)).to_arrow_table()
    remade = among("id", mentions["row_id"].drop_null().to_pylist()) if since >= 0 else "true"
    events, facts = (
        record.sql(f"FROM {name} WHERE {remade}").to_arrow_table().combine_chunks()
        for name in ("events", "facts")
    )
    return RowTables(_as_merged(mentions, events, facts).combine_chunks(), events, facts)


def _as_merged(mentions: Any, events: Any, facts: Any) -> Any:
    """With the status and the days of their rows. DuckDB is slow to join so many columns."""
    event, fact = (t.take(pc.index_in(mentions["row_id"], t["id"])) for t in (events, facts))
    # The words of a plan no longer describe what has since happened.
    has_moved_on = pc.not_equal(event["status"], mentions["status"]).fill_null(False)
    own = {
        **{n: pc.if_else(has_moved_on, event[n], mentions[n]) for n in ("subject", "predicate")},
        **{name: pc.coalesce(event[name], fact[name]) for name in _OF_EITHER},
        **{name: event[name] for name in _OF_AN_EVENT},
        **{name: fact[name] for name in _OF_A_FACT},
        "status": event["status"].fill_null("fact"),
        "told_as": pc.if_else(mentions["pinned"], None, mentions["status"].fill_null("fact")),
        "ongoing": event["ongoing"].fill_null(False),
        "time_phrase": pc.coalesce(event["time_words"], event["time_phrase"]),
    }
    merged = pa.table(dict(zip(mentions.column_names, mentions.columns, strict=True)) | own)
    return merged.filter(pc.coalesce(event["id"], fact["id"]).is_valid())


def read_corrected(record: Connection) -> list[tuple[str, int, int]]:
    """The turn and offsets of each passage that the user has corrected."""
    return record.execute("SELECT turn_id, quote_start, quote_end FROM corrections").fetchall()
