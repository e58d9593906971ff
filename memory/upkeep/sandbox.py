"""One SELECT in a database that can reach no file, as a process that `sandboxing` starts."""

import pickle
import sys
from contextlib import suppress
from typing import Any

import duckdb

from yester.errors import InputError

SECONDS = 30
MOST_ROWS = 1_000_000
# A result is held again by the caller, and a few times more while it is printed.
MOST_RESULT_BYTES = 256_000_000
MOST_ROW_BYTES = 32_000_000
TOO_LARGE = "The query is over the limit of 2 GB of memory."
_CONFIG: dict[str, Any] = {
    "autoinstall_known_extensions": False,
    "python_enable_replacements": False,
    "memory_limit": "1500MB",
    "temp_directory": "",
}

Result = tuple[list[str], list[list[Any]]]


def select(sql: str, tables: dict[str, Any], zone: str) -> Result:
    """The columns and rows. `tables` are Arrow's."""
    with duckdb.connect(config=dict(_CONFIG)) as sandbox:
        while tables:
            name, table = tables.popitem()
            sandbox.from_arrow(table).create(name)
        sandbox.execute("SET TimeZone = ?", [zone])
        # Standard output is the way back to the caller.
        sandbox.execute("SET enable_progress_bar = false")
        sandbox.execute(f"SET max_execution_time = {SECONDS * 1000}")
        sandbox.execute("SET enable_external_access = false; SET lock_configuration = true")
        if [each.type for each in sandbox.extract_statements(sql)] != [duckdb.StatementType.SELECT]:
            raise InputError("Give one SELECT statement.")
        result = sandbox.execute(sql)
        return [column[0] for column in result.description], _rows(result)


def _rows(result: duckdb.DuckDBPyConnection) -> list[list[Any]]:
    rows: list[list[Any]] = []
    total = 0
    while (row := result.fetchone()) is not None:
        size = _bytes_of(row)
        total += size
        if len(rows) == MOST_ROWS:
            raise InputError(f"The result is over the limit of {MOST_ROWS:,} rows.")
        if size > MOST_ROW_BYTES:
            raise InputError(f"A row is over the limit of {MOST_ROW_BYTES // 10**6} MB.")
        if total > MOST_RESULT_BYTES:
            raise InputError(f"The result is over the limit of {MOST_RESULT_BYTES // 10**6} MB.")
        rows.append(list(row))
    return rows


def _bytes_of(value: object) -> int:
    parts = [*value, *value.values()] if isinstance(value, dict) else value
    within = sum(map(_bytes_of, parts)) if isinstance(parts, list | tuple) else 0
    return sys.getsizeof(value) + within


def _answer(sql: str, tables: dict[str, Any], zone: str) -> Result | Exception:
    try:
        return select(sql, tables, zone)
    except InputError as error:
        return error
    except (duckdb.OutOfMemoryException, MemoryError):
        return InputError(TOO_LARGE)
    except Exception as error:  # noqa: BLE001 - a value that Python cannot hold, too
        return duckdb.Error(str(error))


if __name__ == "__main__":
    with suppress(EOFError):
        while True:
            pickle.dump(_answer(*pickle.load(sys.stdin.buffer)), sys.stdout.buffer)
            sys.stdout.buffer.flush()
