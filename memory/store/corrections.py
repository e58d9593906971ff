"""The user's corrections, and the tellings that they are made on."""

from typing import Any

from duckdb import DuckDBPyConnection as Connection

from yester.store.tables import fetch

_TELLINGS = """
    SELECT id, session_id, turn_id, quote_start, quote_end, type, text AS words, status
    FROM mentions WHERE row_id = ? ORDER BY moment, place
"""


def all_corrections(connection: Connection) -> list[dict[str, Any]]:
    """In the order made."""
    return fetch(connection, "SELECT * FROM corrections ORDER BY made_at")


def tellings_of(connection: Connection, row_id: str) -> list[dict[str, Any]]:
    """In the order said."""
    return fetch(connection, _TELLINGS, [row_id])
