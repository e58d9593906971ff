"""What was forgotten leaves a salted hash of its id, so that it is not imported again."""

from collections.abc import Iterable

from duckdb import DuckDBPyConnection as Connection

from yester.records.digests import digest
from yester.store.meta import read_meta
from yester.store.tables import among, insert, listed


def mark_forgotten(connection: Connection, ids: Iterable[str]) -> None:
    """A session's id bars all its turns, future ones too. A turn's id bars that turn."""
    insert(connection, "forgotten", [{"hash": hashed} for hashed in _salted(connection, ids)])


def forgotten_among(connection: Connection, ids: Iterable[str]) -> set[str]:
    if not connection.execute("SELECT 1 FROM forgotten LIMIT 1").fetchall():
        return set()
    id_of = _salted(connection, ids)
    query = f"SELECT hash FROM forgotten WHERE {among('hash', 'hashes')}"
    found = connection.execute(query, {"hashes": listed(id_of)}).fetchall()
    return {id_of[hashed] for (hashed,) in found}


def _salted(connection: Connection, ids: Iterable[str]) -> dict[str, str]:
    salt = read_meta(connection)["salt"]
    return {digest(salt, id_): id_ for id_ in ids}
