"""What extractors returned, from which all rows can be made again."""

from collections.abc import Iterable
from typing import Any

from duckdb import DuckDBPyConnection as Connection

from yester.store.tables import among, fetch


def read_extractions(connection: Connection, session_ids: Iterable[str]) -> list[dict[str, Any]]:
    query = f"SELECT * FROM extractions WHERE {among('session_id', session_ids)}"
    return fetch(connection, query)
