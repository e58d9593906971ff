"""The record's tables. A migration's place in the list is the format version that it makes."""

from collections.abc import Callable
from importlib.resources import files

from duckdb import DuckDBPyConnection as Connection

from yester.errors import StoreError
from yester.store.meta import read_meta, write_meta


def _001_tables(connection: Connection) -> None:
    _run(connection, "001_tables.sql")


def _002_tombstones(connection: Connection) -> None:
    query = "SELECT 1 FROM turns UNION ALL SELECT 1 FROM forgotten LIMIT 1"
    if connection.execute(query).fetchall():
        write_meta(connection, from_format_1="yes")
    for column in ("until TIMESTAMPTZ", "head INTEGER", "tail INTEGER"):
        connection.execute(f"ALTER TABLE forgotten ADD COLUMN {column}")


def _003_links(connection: Connection) -> None:
    _run(connection, "003_links.sql")


def _004_clocks(connection: Connection) -> None:
    _run(connection, "004_clocks.sql")


def _005_details(connection: Connection) -> None:
    _run(connection, "005_details.sql")


def _006_projects(connection: Connection) -> None:
    _run(connection, "006_projects.sql")


def _007_verdicts(connection: Connection) -> None:
    _run(connection, "007_verdicts.sql")


def _008_work(connection: Connection) -> None:
    _run(connection, "008_work.sql")


def _run(connection: Connection, script: str) -> None:
    connection.execute((files("yester.store") / script).read_text(encoding="utf-8"))


MIGRATIONS: list[Callable[[Connection], None]] = [
    _001_tables,
    _002_tombstones,
    _003_links,
    _004_clocks,
    _005_details,
    _006_projects,
    _007_verdicts,
    _008_work,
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
