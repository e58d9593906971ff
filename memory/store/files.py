"""What a space knows of the files that it has read. Paths are kept only as hashes."""

from typing import NamedTuple

from duckdb import DuckDBPyConnection as Connection

from yester.records.report import Reason
from yester.store.tables import execute_over, insert

FAULTY = "faulty"
"""The mark of a file with a bad part. Such a file is read on every run."""

_LAST_REASONS = """
    SELECT reason FROM (
        SELECT started_at, unnest(json_extract(report, '$.reasons[*]')) AS reason FROM runs
    ) WHERE (reason->>'file') IS NOT NULL
    QUALIFY started_at = max(started_at) OVER (PARTITION BY reason->>'file')
"""


class FileMark(NamedTuple):
    """A file that was read to its end. `mark` changes when the file does."""

    path_hash: str
    mark: str
    session_ids: list[str]


def read_marks(connection: Connection) -> dict[str, FileMark]:
    rows = connection.execute("SELECT path_hash, mark, session_ids FROM files").fetchall()
    return {row[0]: FileMark(*row) for row in rows}


def store_marks(connection: Connection, marks: list[FileMark]) -> None:
    records = list({mark.path_hash: mark._asdict() for mark in marks}.values())
    stale = "DELETE FROM files WHERE path_hash IN (SELECT path_hash FROM batch)"
    execute_over(connection, stale, records)
    insert(connection, "files", records)


def sessions_met(connection: Connection) -> set[str]:
    """The sessions that are stored, and those that a file gave and were since forgotten."""
    query = "SELECT id FROM sessions UNION SELECT unnest(session_ids) FROM files"
    return {id_ for (id_,) in connection.execute(query).fetchall()}


def faulty_files(connection: Connection) -> set[str]:
    rows = connection.execute("SELECT path_hash FROM files WHERE mark = ?", [FAULTY]).fetchall()
    return {path_hash for (path_hash,) in rows}


def last_reasons(connection: Connection) -> list[Reason]:
    """For each file, what the last run that found fault with it said."""
    rows = connection.execute(_LAST_REASONS).fetchall()
    return [Reason.model_validate_json(reason) for (reason,) in rows]
