"""A reader's tables in one file, which a new process maps instead of loading the space.

It lies in the index's folder, so it goes whenever that is written anew, as after forgetting.
"""

import os
import zlib
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any, BinaryIO

import pyarrow as pa
from duckdb import DuckDBPyConnection as Connection
from filelock import FileLock

from yester.records.digests import digest
from yester.store.generations import era_of
from yester.store.snapshot import turn_id_at
from yester.store.space import Space

VERSION = "1"
"""Raised when the same record would give a reader other columns, words or vectors."""
_CHECKSUM_BYTES = 4
_PIECE = 2**20


def read_image(space: Space, record: Connection) -> dict[str, Any] | None:
    """None if this era has no whole one, or if the record is an older copy that lacks its end."""
    # Windows cannot delete a file that is mapped.
    opener = pa.OSFile if os.name == "nt" else pa.memory_map
    try:
        with opener(str(_path(space))) as file:
            names = pa.ipc.open_stream(file).read_all()["name"].to_pylist()
            tables = {name: pa.ipc.open_stream(file).read_all() for name in names}
            is_whole = file.size() - file.tell() == _CHECKSUM_BYTES
        for table in tables.values():
            table.validate()
    except (OSError, pa.ArrowException):
        return None
    ids = tables["turns"]["id"]
    return tables if is_whole and turn_id_at(record, len(ids) - 1) == ids[-1].as_py() else None


def write_image(space: Space, generation: str, tables: Mapping[str, Any]) -> None:
    """Unless the space has left that generation's era, and may have forgotten some of it.

    Writers are kept out only while the draft is opened and named. Forgetting removes a draft too.
    """
    draft = space.index.folder / "draft.image"

    def holds() -> bool:
        return space.exists and era_of(generation) == era_of(space.generation)

    if not holds():
        return
    with FileLock(space.folder / "image.lock", mode=0o600), ExitStack() as held:
        held.callback(draft.unlink, missing_ok=True)
        with space.unchanging():
            if not holds():
                return
            draft.touch(0o600)
            file = held.enter_context(draft.open("w+b"))
        with file:
            _write(file, tables)
        if holds():
            with space.unchanging():
                if holds() and draft.exists():
                    for older in set(draft.parent.glob("*.image")) - {draft}:
                        older.unlink()
                    draft.replace(_path(space))


def is_damaged(space: Space) -> bool:
    """It reads every byte, which a new process has no time for."""
    if not (path := _path(space)).exists():
        return False
    with path.open("rb") as file:
        return _checksum(file, path.stat().st_size - _CHECKSUM_BYTES) != file.read()


def _write(file: BinaryIO, tables: Mapping[str, Any]) -> None:
    for table in (pa.table({"name": list(tables)}), *tables.values()):
        with pa.ipc.new_stream(file, table.schema) as stream:
            stream.write_table(table)
    file.write(_checksum(file, file.tell()))
    file.flush()
    os.fsync(file.fileno())


def _checksum(file: BinaryIO, size: int) -> bytes:
    file.seek(0)
    found = 0
    for start in range(0, size, _PIECE):
        found = zlib.crc32(file.read(min(_PIECE, size - start)), found)
    return found.to_bytes(_CHECKSUM_BYTES)


def _path(space: Space) -> Path:
    return space.index.folder / f"{digest(era_of(space.generation), VERSION)}.image"
