"""The views that the user's own SQL may read."""

from typing import Any

from duckdb import DuckDBPyConnection as Connection

VIEWS = {
    "events": """
        SELECT e.id, e.subject, e.predicate, e.status, e.first_day, e.last_day, e.best_day,
            e.precision, e.dated, e.time_phrase, e.said_at, m.quote, e.first_time, e.last_time,
            e.things, e.times, e.days, e.project
        FROM events e JOIN mentions m ON m.id = e.mention_id""",
    "facts": """
        SELECT id, subject, attribute, value, kind, first_day, last_day, superseded, reason,
            project
        FROM facts""",
    "receipts": """
        SELECT row_id, session_id, turn_id, speaker, said_at, quote, quote_start, quote_end,
            extractor, extractor_version FROM mentions""",
    "turns": "SELECT id, session_id, position, role, name, said_at, text, work FROM turns",
    "sessions": """
        SELECT id, format, own_id AS name, state, reason, stored_to AS turns, project, metadata
        FROM sessions""",
    "rejections": "SELECT session_id, extractor, row, reason, detail, unsupported FROM rejections",
}


def copy_view(connection: Connection, name: str) -> Any:
    """An Arrow table."""
    return connection.sql(VIEWS[name]).to_arrow_table()
