"""The mentions table, and the events and facts that merging makes from it."""

from collections.abc import Collection, Sequence
from typing import Any

from duckdb import DuckDBPyConnection as Connection

from yester.store.tables import Record, among, delete, execute_over, fetch, update

_OUTLINE = """
    SELECT id, moment, place, hash(session_id) AS session, hash(lower(holds_in)) AS realm, reach,
        anchor, type = 'fact' AS is_fact, coalesce(revises OR status = 'cancelled', false) AS amends
    -- A commit is an event of its own, however like another.
    FROM mentions WHERE extractor <> 'log'
"""
_INSERT_EVENTS = """
    INSERT INTO events BY NAME
    SELECT batch.*, m.said_at, t.utc_offset, m.holds_in AS project
    FROM batch JOIN mentions m ON m.id = batch.mention_id
    LEFT JOIN (FROM turns WHERE utc_offset IS NOT NULL) t ON t.id = m.turn_id
"""
_INSERT_FACTS = """
    INSERT INTO facts BY NAME
    SELECT batch.*, m.holds_in AS project FROM batch LEFT JOIN mentions m ON m.id = batch.thread
"""


def read_outline(connection: Connection) -> Any:
    """What it takes to choose neighbours, for every mention. An Arrow table."""
    return connection.sql(_OUTLINE).to_arrow_table().combine_chunks()


def where_held(connection: Connection, ids: Collection[str]) -> dict[str, str | None]:
    """The project in which each of the mentions holds, of those that are stored."""
    query = f"SELECT id, holds_in FROM mentions WHERE {among('id', ids)}"
    return dict(connection.execute(query).fetchall())


def read_mentions(
    connection: Connection, column: str, values: Collection[str]
) -> list[dict[str, Any]]:
    query = f"SELECT * EXCLUDE (said_at, stems) FROM mentions WHERE {among(column, values)}"
    return fetch(connection, query) if values else []


def read_stems(connection: Connection, ids: Collection[str]) -> list[str]:
    return [stem for each in look_up(connection, "stems", "id", ids) for stem in each.split()]


def holding_stems(connection: Connection, stems: Collection[str]) -> Any:
    """Each `id` beside each `stem` of these that it has. An Arrow table."""
    every = "SELECT id, unnest(string_split(stems, ' ')) AS stem FROM mentions"
    return connection.sql(f"FROM ({every}) WHERE {among('stem', stems)}").to_arrow_table()


def look_up(connection: Connection, wanted: str, column: str, values: Collection[str]) -> set[str]:
    query = f"SELECT DISTINCT {wanted} FROM mentions WHERE {among(column, values)}"
    found = connection.execute(query).fetchall() if values else []
    return {value for (value,) in found}


def update_mentions(connection: Connection, records: Sequence[Record]) -> None:
    if records:
        changes = ", ".join(f"{name} = batch.{name}" for name in records[0] if name != "id")
        changes += ", changed = (SELECT max(changed) + 1 FROM mentions)"
        update(connection, "mentions", changes, records)


def replace_rows(
    connection: Connection, old: Collection[str], events: Sequence[Record], facts: Sequence[Record]
) -> None:
    for table in ("events", "facts") if old else ():
        delete(connection, table, "id", old)
    execute_over(connection, _INSERT_EVENTS, events)
    execute_over(connection, _INSERT_FACTS, facts)
