"""A whole space as JSON Lines, out and in."""

import json
import shutil
import tempfile
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import IO, Any

import duckdb
from duckdb import DuckDBPyConnection as Connection

from yester.errors import InputError, StoreError
from yester.formats.problems import Problem
from yester.formats.records import read_lines
from yester.settings import Settings, validated
from yester.store import Space
from yester.store.exports import dump_table, has_dangling_rows, load_table
from yester.store.meta import read_meta
from yester.store.migrations import MIGRATIONS
from yester.store.tables import count_rows

TABLES = ("sessions", "turns", "extractions", "verdicts", "corrections", "forgotten", "runs")
"""The record. Everything else is made again from these."""
_KEPT_META = ("timezone", "date_order", "salt")


def export_space(space: Space, out: IO[str]) -> None:
    """Through a nameless file, so that a slow reader of `out` holds no lock."""
    space.require()
    with tempfile.TemporaryFile("w+", encoding="utf-8", dir=space.folder) as spool:
        with space.reading() as connection:
            meta = read_meta(connection)
            counts = {table: count_rows(connection, table) for table in TABLES}
            header = {
                "yester": int(meta["format"]),
                **_kept(meta),
                "rows": counts,
            }
            spool.write(json.dumps(header) + "\n")
            for table in TABLES:
                spool.writelines(f"{line}\n" for line in dump_table(connection, table))
        spool.seek(0)
        shutil.copyfileobj(spool, out)


def load_export(space: Space, path: Path) -> None:
    """Make the record, in the export's format and then in today's. No rows are derived yet."""
    try:
        with path.open("rb") as stream:
            lines = _objects(stream, path)
            header = _header(next(lines, {}), path)
            space.create(
                lambda connection: _load(connection, lines, header["rows"], path),
                header["yester"],
                **_kept(header),
                rules="",
                index="",
            )
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error


def _kept(meta: dict[str, Any]) -> dict[str, str]:
    return {key: str(meta[key]) for key in (*_KEPT_META, "from_format_1") if key in meta}


def _objects(stream: IO[bytes], path: Path) -> Iterator[dict[str, Any]]:
    for record in read_lines(stream, str(path)):
        if isinstance(record, Problem):
            raise InputError(f"{record.source}: {record.cause}.")
        if not isinstance(record.value, dict) or not record.value:
            raise InputError(f"{record.source}: not a line of an export.")
        yield record.value


def _header(header: dict[str, Any], path: Path) -> dict[str, Any]:
    version = header.get("yester")
    if not isinstance(version, int) or version < 1 or not {*_KEPT_META, "rows"} <= header.keys():
        raise InputError(f"{path} is not a yester export. Transcripts go to `yester consolidate`.")
    if version > len(MIGRATIONS):
        raise StoreError(f"{path} was exported by a newer yester. Upgrade yester.")
    validated(
        Settings, "export", home=path, timezone=header["timezone"], date_order=header["date_order"]
    )
    return header


def _load(
    connection: Connection, lines: Iterator[dict[str, Any]], expected: object, path: Path
) -> None:
    counts = dict.fromkeys(TABLES, 0)
    try:
        for table, group in groupby(lines, key=lambda line: next(iter(line))):
            if table not in TABLES:
                raise InputError(f"{path} has a line for {table[:40]!r}, which no export has.")
            counts[table] += load_table(connection, table, (line[table] for line in group))
    except (duckdb.DataError, duckdb.IntegrityError, duckdb.ProgrammingError):
        raise InputError(
            f"{path} is damaged: a line of {table} lacks a field, or has a wrong one."
        ) from None
    # An export of an earlier format lists fewer tables.
    listed = dict.fromkeys(TABLES, 0) | expected if isinstance(expected, dict) else None
    if counts != listed or has_dangling_rows(connection):
        raise InputError(
            f"{path} is incomplete: it does not hold the rows that its first line lists."
        )
