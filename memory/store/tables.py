"""Reading and writing many records at once."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from duckdb import DuckDBPyConnection

Record = Mapping[str, object]

_SHORT_LIST = 64
_PLAIN = re.compile(r"[\w:.+-]{1,80}", re.ASCII)
_FIELD = re.compile(r"\bbatch\.(\w+)")


def among(column: str, values: Iterable[str], kind: str = "VARCHAR") -> str:
    """SQL that tests a column of that kind against values, which stay data whatever they hold."""
    wanted = list(values)
    if not wanted:
        return "false"
    # A scan applies a short list as it reads, and skips the other columns of what fails.
    if len(wanted) <= _SHORT_LIST and all(map(_PLAIN.fullmatch, wanted)):
        return f"{column} IN ({', '.join(map(quoted, wanted))})"
    return f"""{column} IN (SELECT unnest(from_json({quoted(json.dumps(wanted))}, '["{kind}"]')))"""


def quoted(text: object) -> str:
    return "'" + str(text).replace("'", "''") + "'"


def execute_over(connection: DuckDBPyConnection, sql: str, records: Sequence[Record]) -> int:
    """Run a statement that reads `records` as the table `batch`. How many rows did it change?"""
    import pyarrow

    if not records:
        return 0
    batch = pyarrow.Table.from_pylist(records)  # noqa: F841 - DuckDB finds it by its name
    return int(connection.execute(sql).fetchall()[0][0])


def insert(connection: DuckDBPyConnection, table: str, records: Sequence[Record]) -> None:
    execute_over(connection, f"INSERT INTO {table} BY NAME SELECT * FROM batch", records)


def update(
    connection: DuckDBPyConnection, table: str, changes: str, records: Sequence[Record]
) -> int:
    """The rows with the records' ids. `changes` names a field as `batch.field`. How many?"""
    if len(records) != 1:
        statement = f"UPDATE {table} SET {changes} FROM batch WHERE {table}.id = batch.id"
        return execute_over(connection, statement, records)
    # A live agent's one row is spared the join.
    statement = f"UPDATE {table} SET {changes} WHERE id = batch.id"
    given = {name: records[0][name] for name in _FIELD.findall(statement)}
    return int(connection.execute(_FIELD.sub(r"$\1", statement), given).fetchall()[0][0])


def fetch(
    connection: DuckDBPyConnection, sql: str, parameters: object = None
) -> list[dict[str, Any]]:
    result = connection.execute(sql, parameters)
    names = [column[0] for column in result.description]
    return [dict(zip(names, row, strict=True)) for row in result.fetchall()]


def count_rows(connection: DuckDBPyConnection, table: str, condition: str = "true") -> int:
    query = f"SELECT count(*) FROM {table} WHERE {condition}"
    return int(connection.execute(query).fetchall()[0][0])


def delete(connection: DuckDBPyConnection, table: str, column: str, values: Iterable[str]) -> None:
    if wanted := list(values):
        connection.execute(f"DELETE FROM {table} WHERE {among(column, wanted)}")
