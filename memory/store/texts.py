"""The texts in the record from which the index is made."""

from collections.abc import Iterator

from duckdb import DuckDBPyConnection as Connection

from yester.store.backlog import RECORDED, TABLES, IndexTable
from yester.store.index import FRAGMENT_ROWS
from yester.store.turns import EMBEDDED

_TEXTS: dict[IndexTable, str] = {
    "rows": "SELECT id, text, true FROM mentions",
    "turns": f"SELECT id, text, {EMBEDDED} FROM turns WHERE id IN ({RECORDED['turns']})",
}


def embedded_texts(connection: Connection) -> Iterator[tuple[str, str]]:
    """Each row and turn that has a vector, by id."""
    for name in TABLES:
        query = f"SELECT a, b FROM ({_TEXTS[name]}) t(a, b, c) WHERE c"
        yield from connection.execute(query).fetchall()


def indexed_texts(connection: Connection, name: IndexTable) -> Iterator[list[tuple[str, str]]]:
    """What a table of the index holds, by id, a fragment at a time."""
    result = connection.execute(_TEXTS[name])
    while rows := result.fetchmany(FRAGMENT_ROWS):
        yield [(id_, text) for id_, text, _ in rows]
