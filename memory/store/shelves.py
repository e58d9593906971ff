"""Events and facts held in memory: whole for answers, and as tables for SQL."""

import threading
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
from duckdb import DuckDBPyConnection as Connection

from yester.records.results import Event, Fact
from yester.records.within import Within
from yester.store.engine import scratch
from yester.store.projects import ids_within, sessions_within
from yester.store.rows import as_events, as_facts
from yester.store.snapshot import RowTables


class Shelves:
    def __init__(self, rows: RowTables, sessions: Any) -> None:
        self._rows, self._sessions, self._lock = rows, sessions, threading.Lock()

    def events(self, ids: Sequence[str]) -> list[Event]:
        """In the order given."""
        return as_events(*self._take(self._rows.events, ids))

    def facts(self, ids: Sequence[str]) -> list[Fact]:
        return as_facts(*self._take(self._rows.facts, ids))

    def query(self, sql: str) -> list[tuple[Any, ...]]:
        with self._lock:
            return self._database.execute(sql).fetchall()

    def column(self, sql: str, parameters: object = None) -> pa.ChunkedArray:
        with self._lock:
            return self._database.sql(sql, params=parameters).to_arrow_table()[0]

    def row_ids(self, within: Within) -> pa.ChunkedArray:
        return self.column(*ids_within(within))

    def session_ids(self, within: Within) -> pa.ChunkedArray:
        test, parameters = sessions_within(within)
        return self.column(f"SELECT id FROM sessions WHERE {test}", parameters)

    @cached_property
    def _database(self) -> Connection:
        database = scratch()
        tables = {**self._rows._asdict(), "sessions": self._sessions}
        tables["mentions"] = tables["mentions"].select(["row_id", "session_id"])
        for name, table in tables.items():
            database.register(name, table)
        return database

    def _take(self, table: Any, ids: Sequence[str]) -> tuple[list[Any], list[Any]]:
        """The rows, and their receipts in the order said."""
        wanted = pa.array(ids, pa.string())
        places = pc.index_in(wanted.unique(), table["id"]).drop_null()
        if not len(places):
            return [], []
        told = self._rows.mentions.select(["row_id", "moment", "place", "receipt"])
        told = told.filter(pc.is_in(told["row_id"], wanted))
        in_order = told.sort_by([("moment", "ascending"), ("place", "ascending")])
        return table.take(places).to_pylist(), in_order["receipt"].to_pylist()
