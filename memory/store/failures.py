"""Noting that a session failed, where nothing else of it can be stored."""

from duckdb import DuckDBPyConnection as Connection

_MARK = """
    UPDATE sessions SET state = 'failed', reason = ?, revision = revision + 1
    WHERE id = ? AND revision = ?
"""


def mark_failed(connection: Connection, session_id: str, revision: int, cause: str | None) -> bool:
    """False if someone has changed the session since that revision."""
    return connection.execute(_MARK, [cause, session_id, revision]).fetchall() == [(1,)]
