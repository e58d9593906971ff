"""DuckDB itself. Starting it takes twenty times as long as attaching a file, so it is kept."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

import duckdb
from duckdb import DuckDBPyConnection as Connection

from yester.store.tables import quoted

_CONFIG: dict[str, Any] = {
    # With no threads of its own, it wakes none for a small query, and survives a fork.
    "threads": 1,
    "async_threads": 0,
    # It would spill a space's text into the current folder.
    "temp_directory": "",
    "autoinstall_known_extensions": False,
    # To read one turn, it would unpack the two thousand beside it.
    "disabled_compression_methods": "zstd",
    # These cost a live agent's small queries more than they save the large ones.
    "disabled_optimizers": ",".join(
        ("common_subexpressions", "compressed_materialization", "statistics_propagation")
    ),
}
# A checkpoint compresses a table's last group of rows anew, so the groups are small.
_LAYOUT = "BLOCK_SIZE 16384, ROW_GROUP_SIZE 2048"
_MOST_IDLE = 4
_LONGEST_LIGHT_USE = 0.5
"""In seconds. After heavier work it is closed, since only then does it give memory back."""

_idle: list[Connection] = []


@contextmanager
def attached(path: Path, *, read_only: bool) -> Iterator[Connection]:
    """A connection to the file. What it commits stays in the file's log until a checkpoint."""
    try:
        engine = _idle.pop()
    except IndexError:
        engine = duckdb.connect(config=_CONFIG)
        engine.execute("PRAGMA disable_checkpoint_on_shutdown")
    started = time.monotonic()
    try:
        _attach(engine, path, "READ_ONLY" if read_only else _LAYOUT)
        yield engine
        engine.execute("USE memory; DETACH record")
    except BaseException:
        with suppress(duckdb.Error):
            engine.close()
        raise
    if len(_idle) < _MOST_IDLE and time.monotonic() - started < _LONGEST_LIGHT_USE:
        _idle.append(engine)
    else:
        engine.close()


def _attach(engine: Connection, path: Path, options: str) -> None:
    try:
        engine.execute(f"ATTACH {quoted(path)} AS record (TYPE duckdb, {options}); USE record")
    except duckdb.Error as error:
        raise OSError(str(error)) from error


def log_size(path: Path) -> int:
    """The bytes that each `attached` must replay."""
    return _log_of(path).stat().st_size if _log_of(path).exists() else 0


def move(source: Path, target: Path) -> None:
    """Of a file that has had its checkpoint. A log that another left must not be taken for its."""
    _log_of(target).unlink(missing_ok=True)
    source.replace(target)


def _log_of(path: Path) -> Path:
    return path.with_name(f"{path.name}.wal")


def scratch() -> Connection:
    """A connection with no file, whose temporary tables no other can see."""
    return _in_memory().cursor()


@cache
def _in_memory() -> Connection:
    return duckdb.connect(config=_CONFIG)
