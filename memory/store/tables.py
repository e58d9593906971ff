"""Reading and writing many records at once."""

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from duckdb import DuckDBPyConnection

Record = Mapping[str, object]


def among(column: str, parameter: str) -> str:
    """SQL that tests a column against a parameter made by `listed`."""
    return f"""{column} IN (SELECT unnest(from_json(${parameter}, '["VARCHAR"]')))"""


def listed(values: Iterable[str]) -> str:
    """Many strings as one parameter, which binds far faster than a list."""
    return json.dumps(list(values))


def execute_over(connection: DuckDBPyConnection, sql: str, records: Sequence[Record]) -> None:
    """Run a statement that reads `records` as the table `batch`."""
    import pyarrow

    if records:
        connection.register("batch", pyarrow.Table.from_pylist(records))
        connection.execute(sql)
        connection.unregister("batch")


def insert(connection: DuckDBPyConnection, table: str, records: Sequence[Record]) -> None:
    execute_over(connection, f"INSERT INTO {table} BY NAME SELECT * FROM batch", records)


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
    connection.execute(
        f"DELETE FROM {table} WHERE {among(column, 'values')}", {"values": listed(values)}
    )
