"""Read-only SQL over a copy of a few views, within limits of time and memory."""

import duckdb

from yester.errors import InputError
from yester.store import Space
from yester.upkeep.models import Table
from yester.upkeep.sandboxing import select_in_sandbox

VIEWS = {
    "events": """
        SELECT e.id, e.subject, e.predicate, e.status, e.first_day, e.last_day, e.best_day,
            e.precision, e.dated, e.time_phrase, e.said_at, m.quote
        FROM events e JOIN mentions m ON m.id = e.mention_id""",
    "facts": (
        "SELECT id, subject, attribute, value, kind, first_day, last_day, superseded FROM facts"
    ),
    "receipts": """
        SELECT row_id, session_id, turn_id, speaker, said_at, quote, quote_start, quote_end,
            extractor, extractor_version FROM mentions""",
    "turns": "SELECT id, session_id, position, role, name, said_at, text FROM turns",
    "sessions": (
        "SELECT id, format, own_id AS name, state, reason, stored_to AS turns FROM sessions"
    ),
    "rejections": "SELECT session_id, extractor, row, reason, detail, unsupported FROM rejections",
}


def run_sql(space: Space, sql: str) -> Table:
    """The copy is made first, so a slow query holds no lock."""
    with space.reading() as record:
        names = [name for name in VIEWS if name in sql.lower() or "show" in sql.lower()]
        tables = {name: record.sql(VIEWS[name]).to_arrow_table() for name in names}
        zone = space.timezone.key
    try:
        columns, rows = select_in_sandbox(sql, tables, zone)
    except duckdb.Error as error:
        raise InputError(f"{error}\nThe views are {', '.join(VIEWS)}.") from None
    return Table.model_construct(columns=columns, rows=rows)
