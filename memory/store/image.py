"""A reader's tables in one file, which a new process maps instead of loading the space.

It lies in the index's folder, so it goes whenever that is written anew, as after forgetting.
"""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pyarrow as pa
from filelock import FileLock

from yester.records.digests import digest
from yester.store import snapshot
from yester.store.generations import era_of
from yester.store.space import Space

VERSION = "1"
"""Raised when the same record would give other words or vectors."""


def read_image(space: Space) -> dict[str, Any] | None:
    """Under the space's lock. None if this era has no whole one, and the record must be read."""
    # Windows cannot delete a file that is mapped.
    opener = pa.OSFile if os.name == "nt" else pa.memory_map
    try:
        with opener(str(_path(space, space.generation))) as file:
            names = pa.ipc.open_stream(file).read_all()["name"].to_pylist()
            tables = {name: pa.ipc.open_stream(file).read_all() for name in names}
        for table in tables.values():
            table.validate()
    except (OSError, pa.ArrowException):
        return None
    return tables


def write_image(space: Space, generation: str, tables: Mapping[str, Any]) -> None:
    """Unless the space has left that generation's era, and may have forgotten some of it."""
    folder = space.index.folder
    with space.unchanging(), FileLock(space.folder / "image.lock", mode=0o600):
        if era_of(generation) != era_of(space.generation):
            return
        draft, path = folder / "draft.image", _path(space, generation)
        try:
            with draft.open("wb") as file:
                for table in (pa.table({"name": list(tables)}), *tables.values()):
                    with pa.ipc.new_stream(file, table.schema) as stream:
                        stream.write_table(table)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(path)
        finally:
            for other in set(folder.glob("*.image")) - {path}:
                other.unlink()


def _path(space: Space, generation: str) -> Path:
    return space.index.folder / f"{digest(era_of(generation), VERSION, snapshot.QUERIES)}.image"
