"""Whole tables as JSON, out and in."""

import json
from collections.abc import Iterator
from itertools import islice

from duckdb import DuckDBPyConnection as Connection

_AT_ONCE = 2000
_DANGLING = """
    SELECT (SELECT count(*) FROM turns ANTI JOIN sessions ON sessions.id = session_id)
        + (SELECT count(*) FROM sessions WHERE stored_to <> (SELECT count(*) FROM turns
            WHERE session_id = sessions.id))
        + (SELECT count(*) FROM (SELECT unnest(turn_ids) AS id FROM extractions)
            ANTI JOIN turns USING (id))
"""


def dump_table(connection: Connection, table: str) -> Iterator[str]:
    """Each row as a JSON object, under the table's name."""
    result = connection.execute(f"SELECT json_object('{table}', t) FROM {table} t")
    while lines := result.fetchmany(_AT_ONCE):
        yield from (line for (line,) in lines)


def load_table(connection: Connection, table: str, rows: Iterator[object]) -> int:
    """Return how many rows went in. `table` becomes SQL, so the caller checks it."""
    described = connection.execute(f"DESCRIBE {table}").fetchall()
    shape = json.dumps([{name: type_ for name, type_, *_ in described}])
    statement = f"""
        INSERT INTO {table} BY NAME
        SELECT unnest(row) FROM (SELECT unnest(from_json_strict(?, '{shape}')) AS row)
    """
    count = 0
    while some := list(islice(rows, _AT_ONCE)):
        connection.execute(statement, [json.dumps(some)])
        count += len(some)
    return count


def has_dangling_rows(connection: Connection) -> bool:
    """Whether a session, a turn or an extraction names what is not there."""
    return bool(connection.execute(_DANGLING).fetchall()[0][0])
