"""The rows from which notes are written."""

from typing import Any

from duckdb import DuckDBPyConnection as Connection

from yester.records.within import Within
from yester.store.projects import ids_within

_ENTRIES = """
    WITH told AS (
        SELECT row_id AS id, arg_min(speaker, moment) AS speaker,
            bool_and(role = 'user') AS by_user,
            max(said_on) AS last_said, count(DISTINCT session_id) AS sessions,
            min(holds_in) AS project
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


def read_row_ids(connection: Connection, within: Within) -> set[str]:
    return {id_ for (id_,) in connection.execute(*ids_within(within)).fetchall()}
