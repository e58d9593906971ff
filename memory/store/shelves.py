"""Events and facts held in memory: whole for answers, and as tables for SQL."""

import threading
from collections.abc import Sequence
from typing import Any

import duckdb
import numpy as np
import pyarrow as pa
from duckdb import DuckDBPyConnection as Connection

from yester.records.results import Event, Fact
from yester.records.within import Within
from yester.store.projects import ids_within, sessions_within
from yester.store.rows import RECEIPTS, as_events, as_facts

_DAYS = ["id", "project", "first_day", "last_day"]
_AMOUNTS = ["first_time", "last_time", "things", "times", "days"]
_QUERIED = {
    "events": [*_DAYS, "best_day", "said_at", "subject", "predicate", "status", *_AMOUNTS],
    "facts": [*_DAYS, "superseded"],
}


class Shelves:
    def __init__(self, record: Connection) -> None:
        self._rows = {name: _Shelf(record, f"FROM {name} ORDER BY id", "id") for name in _QUERIED}
        self._receipts = _Shelf(record, RECEIPTS.format("true"), "row_id")
        self._database, self._lock = duckdb.connect(config={"threads": 1}), threading.Lock()
        for name, columns in _QUERIED.items():
            self._database.from_arrow(self._rows[name].table.select(columns)).create(name)
        sessions = record.sql("SELECT id, project, metadata FROM sessions").to_arrow_table()
        self._database.from_arrow(sessions).create("sessions")
        told = self._receipts.table.select(["row_id", "session_id"])
        self._database.from_arrow(told).create("mentions")

    def events(self, ids: Sequence[str]) -> list[Event]:
        """In the order given."""
        return as_events(self._rows["events"].take(ids), self._receipts.take(ids))

    def facts(self, ids: Sequence[str]) -> list[Fact]:
        return as_facts(self._rows["facts"].take(ids), self._receipts.take(ids))

    def query(self, sql: str) -> list[tuple[Any, ...]]:
        with self._lock:
            return self._database.execute(sql).fetchall()

    def column(self, sql: str, parameters: object = None) -> pa.ChunkedArray:
        with self._lock:
            return self._database.sql(sql, params=parameters).to_arrow_table()[0]

    def projects(self) -> list[str]:
        query = (
            "SELECT min(project) FROM sessions WHERE project IS NOT NULL GROUP BY lower(project)"
        )
        return [name for (name,) in self.query(query)]

    def row_ids(self, within: Within) -> pa.ChunkedArray:
        return self.column(*ids_within(within))

    def session_ids(self, within: Within) -> pa.ChunkedArray:
        test, parameters = sessions_within(within)
        return self.column(f"SELECT id FROM sessions WHERE {test}", parameters)


class _Shelf:
    """A table that is sorted by its key."""

    def __init__(self, record: Connection, query: str, key: str) -> None:
        self.table = record.sql(query).to_arrow_table().combine_chunks()
        self._keys = self.table[key].to_numpy().astype("S")

    def take(self, ids: Sequence[str]) -> list[dict[str, Any]]:
        if not ids:
            return []
        wanted = np.array(list(dict.fromkeys(ids)), "S")
        starts, ends = self._keys.searchsorted(wanted), self._keys.searchsorted(wanted, "right")
        places = np.concatenate(list(map(np.arange, starts, ends)))
        rows: list[dict[str, Any]] = self.table.take(pa.array(places)).to_pylist()
        return rows
