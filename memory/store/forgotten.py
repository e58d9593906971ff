"""What was forgotten leaves salted hashes, so that it is not imported again."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime
from typing import NamedTuple

from duckdb import DuckDBPyConnection as Connection

from yester.records.digests import digest
from yester.store.meta import read_meta
from yester.store.tables import among, insert


class Frame(NamedTuple):
    """How many characters stood before a forgotten turn's first secret, and after its last.

    `tag` is a few bits by which to find the frames that are worth trying on a text.
    """

    tag: str
    head: int
    tail: int


def mark_forgotten(
    connection: Connection, keys: Iterable[str], until: datetime | None = None
) -> None:
    """`until` limits the bar to what was said by then. A key that comes twice counts twice."""
    salt = read_meta(connection)["salt"]
    insert(connection, "forgotten", [{"hash": digest(salt, key), "until": until} for key in keys])


def mark_frames(connection: Connection, frames: Iterable[Frame]) -> None:
    records = [{"hash": tag, "head": head, "tail": tail} for tag, head, tail in set(frames)]
    insert(connection, "forgotten", records)


def read_frames(connection: Connection) -> list[Frame]:
    query = "SELECT DISTINCT hash, head, tail FROM forgotten WHERE head IS NOT NULL"
    return list(map(Frame._make, connection.execute(query).fetchall()))


def has_forgotten(connection: Connection) -> bool:
    return bool(connection.execute("SELECT 1 FROM forgotten LIMIT 1").fetchall())


def forgotten_among(
    connection: Connection, keys: Iterable[str]
) -> dict[str, list[datetime | None]]:
    """The keys that are marked, each with the `until` of every mark."""
    if not has_forgotten(connection):
        return {}
    salt = read_meta(connection)["salt"]
    key_of = {digest(salt, key): key for key in keys}
    query = f"SELECT hash, until FROM forgotten WHERE {among('hash', key_of)}"
    found = defaultdict(list)
    for hashed, until in connection.execute(query).fetchall():
        found[key_of[hashed]].append(until)
    return dict(found)
