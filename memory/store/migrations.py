"""The record's tables. A migration's place in the list is the format version that it makes."""

from collections.abc import Callable
from importlib.resources import files

from duckdb import DuckDBPyConnection as Connection

from yester.errors import StoreError
from yester.store.meta import read_meta, write_meta


def _002_tombstones(connection: Connection) -> None:
    query = "SELECT 1 FROM turns UNION ALL SELECT 1 FROM forgotten LIMIT 1"
    if connection.execute(query).fetchall():
        write_meta(connection, from_format_1="yes")
    for column in ("until TIMESTAMPTZ", "head INTEGER", "tail INTEGER"):
        connection.execute(f"ALTER TABLE forgotten ADD COLUMN {column}")


def _script(name: str) -> Callable[[Connection], object]:
    return lambda connection: connection.execute(
        (files("yester.store") / f"{name}.sql").read_text(encoding="utf-8")
    )


MIGRATIONS: list[Callable[[Connection], object]] = [
    _script("001_tables"),
    _002_tombstones,
    _script("003_links"),
    _script("004_clocks"),
    _script("005_details"),
    _script("006_projects"),
    _script("007_verdicts"),
    _script("008_work"),
    _script("009_changes"),
    _script("010_anchor_sides"),
    _script("011_lead_ins"),
]


def format_version(meta: dict[str, str]) -> int:
    """Refuses a format that this release does not know."""
    version = int(meta.get("format", 0))
    if version > len(MIGRATIONS):
        raise StoreError(
            f"This space has format {version}, and this yester reads up to {len(MIGRATIONS)}. "
            "Upgrade yester; the space was not changed."
        )
    return version


def migrate(connection: Connection, to: int | None = None) -> None:
    """Runs inside the caller's transaction, so it is all or nothing."""
    for migration in MIGRATIONS[format_version(read_meta(connection)) : to]:
        migration(connection)
    write_meta(connection, format=str(to or len(MIGRATIONS)))
