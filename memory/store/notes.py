"""The rows from which notes are written."""

from typing import Any

from duckdb import DuckDBPyConnection as Connection

_ENTRIES = """
    WITH told AS (
        SELECT row_id AS id, arg_min(speaker, moment) AS speaker,
            bool_and(role = 'user') AS by_user,
            max(said_on) AS last_said, count(DISTINCT session_id) AS sessions
        FROM mentions GROUP BY row_id
    ), entries AS (
        SELECT id, subject, NULL AS attribute, predicate AS words, status AS kind, first_day,
            last_day,
            coalesce(best_day, last_day, first_day) AS day, false AS superseded FROM events
        UNION ALL
        SELECT id, subject, attribute, value, kind, first_day, last_day, first_day,
            superseded FROM facts
    )
    SELECT * FROM entries JOIN told USING (id) ORDER BY day DESC NULLS LAST, id
"""


def read_note_rows(connection: Connection) -> list[tuple[Any, ...]]:
    """Every event and fact, with who told it and how often. The latest first."""
    return connection.execute(_ENTRIES).fetchall()
