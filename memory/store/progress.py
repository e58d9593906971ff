"""How far each session has been stored, extracted and indexed."""

from collections.abc import Collection, Iterable, Sequence
from operator import itemgetter
from typing import Any

from duckdb import DuckDBPyConnection as Connection

from yester.store.tables import Record, among, execute_over, fetch, update

_GROW = "stored_to = batch.stored_to, state = 'pending', reason = NULL"
_OPEN = """
    INSERT INTO sessions BY NAME
    SELECT *, 'pending' AS state, 0 AS extracted_to, 0 AS indexed_to, 0 AS revision
    FROM batch ANTI JOIN sessions USING (id)
"""
_WAITING = "SELECT id, stored_to - extracted_to FROM sessions WHERE stored_to > extracted_to"
_OF_OTHER_EXTRACTORS = """
    SELECT id, stored_to FROM sessions WHERE stored_to > extracted_to OR id IN (
        SELECT session_id FROM extractions WHERE extractor <> ? OR extractor_version <> ?
    )
"""
_OUTDATED = """
    SELECT id, stored_to FROM sessions WHERE id IN (
        SELECT session_id FROM extractions GROUP BY ALL
        HAVING bool_and(extractor = ?) AND bool_or(extractor_version <> ?)
    )
"""
_SETTLE = """
    revision = revision + 1, reason = batch.reason::VARCHAR, indexed_to = batch.read_to,
    extracted_to = greatest(sessions.extracted_to, batch.extracted_to),
    state = CASE WHEN stored_to > batch.read_to THEN 'pending' ELSE batch.state END
"""
_MARK_EMPTY = """
    UPDATE sessions
    SET state = if(id IN (SELECT session_id FROM mentions WHERE {told}), 'done', 'empty')
    WHERE state IN ('done', 'empty') AND {own}
"""


def grow_sessions(connection: Connection, records: Sequence[Record]) -> None:
    """Note that sessions, known or new, have turns that wait."""
    if update(connection, "sessions", _GROW, records) < len(records):
        execute_over(connection, _OPEN, records)


def read_waiting(connection: Connection, again_with: tuple[str, str] | None) -> dict[str, int]:
    """How many turns wait in each session. `again_with` is an extractor's name and version."""
    query = _OF_OTHER_EXTRACTORS if again_with else _WAITING
    return dict(connection.execute(query, again_with).fetchall())


def in_order_said(connection: Connection, ids: Collection[str]) -> list[str]:
    """By each session's last turn."""
    query = f"""
        SELECT session_id FROM turns WHERE {among("session_id", ids)}
        GROUP BY ALL ORDER BY max(said_at) NULLS FIRST, min(rowid)
    """
    return [id_ for (id_,) in connection.execute(query).fetchall()]


def read_outdated(connection: Connection, extractor: str, version: str) -> dict[str, int]:
    """The sessions that only this extractor has read, some of them in another version."""
    return dict(connection.execute(_OUTDATED, [extractor, version]).fetchall())


def read_extracted(connection: Connection) -> dict[str, int]:
    """How many turns each session has that an extractor has read."""
    query = "SELECT id, stored_to FROM sessions WHERE extracted_to > 0"
    return dict(connection.execute(query).fetchall())


def read_progress(connection: Connection, ids: Iterable[str]) -> list[dict[str, Any]]:
    columns = "id, own_id, revision, extracted_to, indexed_to"
    found = fetch(connection, f"SELECT {columns} FROM sessions WHERE {among('id', ids)}")
    return sorted(found, key=itemgetter("id"))


def settle_sessions(connection: Connection, records: Sequence[Record]) -> None:
    update(connection, "sessions", _SETTLE, records)


def mark_done_or_empty(connection: Connection, ids: Collection[str]) -> None:
    if ids:
        connection.execute(_MARK_EMPTY.format(told=among("session_id", ids), own=among("id", ids)))
