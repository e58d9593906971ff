"""Entries that wait in the record for the index, which is slow to take a few at a time."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from duckdb import DuckDBPyConnection as Connection

from yester.models.embedding.interface import Vectors
from yester.store.tables import insert
from yester.store.turns import read_texts

IndexTable = Literal["rows", "turns"]
TABLES: tuple[IndexTable, ...] = ("rows", "turns")

RECORDED: dict[IndexTable, str] = {
    "rows": "SELECT id FROM mentions",
    "turns": """SELECT t.id FROM turns t JOIN sessions s ON s.id = t.session_id
                WHERE t.position < s.indexed_to""",
}
"""The ids that must be in the backlog or in the table."""


@dataclass(frozen=True, slots=True)
class IndexEntry:
    """Rows are found by vector, and turns by text, and by vector if they have one."""

    id: str
    vector: Vectors | None
    text: str | None = None


def queue(connection: Connection, name: IndexTable, entries: Sequence[IndexEntry]) -> None:
    vectors = (None if e.vector is None else e.vector.astype("<f2").tobytes() for e in entries)
    records = [
        {"name": name, "id": e.id, "vector": v} for e, v in zip(entries, vectors, strict=True)
    ]
    insert(connection, "backlog", records)


def waiting_ids(connection: Connection, name: IndexTable) -> list[str]:
    query = "SELECT id FROM backlog WHERE name = ?"
    return [id_ for (id_,) in connection.execute(query, [name]).fetchall()]


def waiting(connection: Connection, name: IndexTable, *, with_texts: bool) -> list[IndexEntry]:
    import numpy as np

    query = "SELECT id, vector FROM backlog WHERE name = ?"
    vectors = dict(connection.execute(query, [name]).fetchall())
    texts = read_texts(connection, vectors) if with_texts else {}
    return [
        IndexEntry(id_, vector and np.frombuffer(vector, "<f2"), texts.get(id_))
        for id_, vector in vectors.items()
    ]


def drop_strays(connection: Connection, name: IndexTable) -> None:
    statement = f"DELETE FROM backlog WHERE name = ? AND id NOT IN ({RECORDED[name]})"
    connection.execute(statement, [name])


def clear(connection: Connection) -> None:
    connection.execute("DELETE FROM backlog")
