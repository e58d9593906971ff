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
            min(holds_in) AS project, arg_min(session_id, moment) AS session_id,
            min(said_at) AS said_at, min(t.work) AS work
        FROM mentions LEFT JOIN (SELECT id AS turn_id, work FROM turns WHERE work IS NOT NULL) t
            USING (turn_id)
        GROUP BY row_id
    ), entries AS (
        SELECT id, subject, NULL AS attribute, predicate AS words, status AS kind, first_day,
            last_day,
            coalesce(best_day, last_day, first_day) AS day, false AS superseded,
            NULL AS reason FROM events
        UNION ALL
        SELECT id, subject, attribute, value, kind, first_day, last_day, first_day,
            superseded, reason FROM facts
    )
    SELECT * FROM entries JOIN told USING (id) ORDER BY day DESC NULLS LAST, said_at DESC, id
"""


def read_note_rows(connection: Connection) -> list[tuple[Any, ...]]:
    """Every event and fact, with who told it and how often. The latest first."""
    return connection.execute(_ENTRIES).fetchall()


def read_row_ids(connection: Connection, within: Within) -> set[str]:
    return {id_ for (id_,) in connection.execute(*ids_within(within)).fetchall()}
