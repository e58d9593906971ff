"""The tables of mentions, events and facts, and bulk access to them."""

import json
from collections.abc import Iterable, Mapping, Sequence

from duckdb import DuckDBPyConnection

_SCHEMA = """
CREATE TABLE IF NOT EXISTS mentions (
    id VARCHAR, type VARCHAR, row_id VARCHAR,
    turn_id VARCHAR, session_id VARCHAR, position INTEGER, speaker VARCHAR, role VARCHAR,
    said_at TIMESTAMPTZ, said_on DATE, quote VARCHAR, quote_start INTEGER, quote_end INTEGER,
    subject VARCHAR, predicate VARCHAR, attribute VARCHAR, kind VARCHAR, status VARCHAR,
    time_phrase VARCHAR, first_day DATE, last_day DATE, best_day DATE, precision VARCHAR,
    dated VARCHAR, ongoing BOOLEAN, date_order_assumed BOOLEAN, pinned BOOLEAN,
    extractor VARCHAR, extractor_version VARCHAR,
    -- What is embedded, and the stems that the `about` filter looks in.
    text VARCHAR, stems VARCHAR,
    -- The order of saying, the keys under which neighbours find it, and what merging compares.
    moment BIGINT, place BIGINT, keys INTEGER[], seeks BOOLEAN, looks_ahead BOOLEAN,
    telling VARCHAR,
    -- What it retells and is dated against, and the key under which each was found.
    thread VARCHAR, parent_id VARCHAR, parent_key INTEGER, anchor_id VARCHAR, anchor_key INTEGER
);
CREATE TABLE IF NOT EXISTS events (
    id VARCHAR, subject VARCHAR, predicate VARCHAR, status VARCHAR,
    first_day DATE, last_day DATE, best_day DATE, precision VARCHAR, dated VARCHAR,
    time_phrase VARCHAR, ongoing BOOLEAN, date_order_assumed BOOLEAN,
    said_at TIMESTAMPTZ, mention_id VARCHAR, thread VARCHAR
);
CREATE TABLE IF NOT EXISTS facts (
    id VARCHAR, subject VARCHAR, attribute VARCHAR, value VARCHAR, kind VARCHAR,
    first_day DATE, last_day DATE, dated VARCHAR, superseded BOOLEAN, thread VARCHAR
);
"""

Record = Mapping[str, object]


def create_tables(connection: DuckDBPyConnection) -> None:
    connection.execute(_SCHEMA)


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
