"""Read-only SQL over a copy of a few views, in a database that can reach no file."""

from typing import Any

import duckdb

from yester.errors import InputError
from yester.store import Space
from yester.upkeep.models import Table

SECONDS = 30
MOST_ROWS = 1_000_000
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
_SANDBOX: dict[str, Any] = {
    "autoinstall_known_extensions": False,
    "python_enable_replacements": False,
    "memory_limit": "2GB",
    "temp_directory": "",
}


def run_sql(space: Space, sql: str) -> Table:
    """The copy is made first, so a slow query holds no lock."""
    with duckdb.connect(config=dict(_SANDBOX)) as sandbox:
        with space.reading() as record:
            for name in (name for name in VIEWS if name in sql.lower() or "show" in sql.lower()):
                sandbox.from_arrow(record.sql(VIEWS[name]).to_arrow_table()).create(name)
            sandbox.execute("SET TimeZone = ?", [space.timezone.key])
        sandbox.execute(f"SET max_execution_time = {SECONDS * 1000}")
        sandbox.execute("SET enable_external_access = false; SET lock_configuration = true")
        try:
            if [each.type for each in sandbox.extract_statements(sql)] != [
                duckdb.StatementType.SELECT
            ]:
                raise InputError("Give one SELECT statement.")
            result = sandbox.execute(sql)
            columns, rows = (
                [column[0] for column in result.description],
                result.fetchmany(MOST_ROWS + 1),
            )
        except duckdb.Error as error:
            raise InputError(f"{error}\nThe views are {', '.join(VIEWS)}.") from None
    if len(rows) > MOST_ROWS:
        raise InputError(f"The result is over the limit of {MOST_ROWS:,} rows.")
    return Table(columns=columns, rows=list(map(list, rows)))
