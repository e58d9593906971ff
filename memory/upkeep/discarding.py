"""Erases a space whose record cannot be read, and so cannot be emptied."""

import os
import shutil
from contextlib import suppress
from pathlib import Path

import duckdb

from yester.errors import YesterError
from yester.ingest.batching.tickets import batches_out
from yester.query.notes.blocks import BRIEF_FILE, CATALOGUE_FILE, output_folders, write_block
from yester.store import Space
from yester.store.locks import locked
from yester.store.space import RECORD
from yester.upkeep.exporting import export_space
from yester.upkeep.models import GONE_FOLDER, Forgotten
from yester.upkeep.selection import Request, chosen_turns, described
from yester.upkeep.status import DAMAGE

_UNREAD = (
    "The record is damaged or missing, so the space goes as a whole, uncounted. "
    "Nothing will keep its sources from being imported again."
)
_PASSING_FAULTS = ("lock", "permission denied", "used by another process", "too many open files")


def is_unreadable(space: Space) -> bool:
    """A record that is busy, or of a newer format, is sound."""
    if not space.exists:
        return space.folder.is_dir() and not space.is_unused
    try:
        with space.reading() as connection:
            request = Request(everything=True)
            described(connection, request, chosen_turns(connection, request))
        with Path(os.devnull).open("w", encoding="utf-8") as nowhere:
            export_space(space, nowhere)
    except DAMAGE as error:
        cause: BaseException = error
        while not isinstance(cause, duckdb.Error) and cause.__cause__:
            cause = cause.__cause__
        words = f" {str(cause).replace(str(space.folder), '').lower()}"
        is_passing = any(f" {each}" in words for each in _PASSING_FAULTS)
        return isinstance(cause, duckdb.Error) and not is_passing
    return False


def discard(space: Space, dry_run: bool) -> Forgotten:
    unreached = [_UNREAD, *batches_out(space)]
    try:
        unreached += [] if dry_run else _remove(space)
    except OSError as error:
        raise YesterError(f"Cannot erase the space {space.name!r}: {error}") from error
    return Forgotten(sessions=0, turns=0, events=0, facts=0, sample=[], unreached=unreached)


def _remove(space: Space) -> list[str]:
    """The index and the record go last, so that what a killed run leaves is still damaged."""
    folders = list(map(Path, output_folders(space)))
    last = [space.index.folder.parent, space.folder / RECORD]
    with locked(space.folder, exclusive=True):
        for folder in folders:
            for path in (folder / BRIEF_FILE, folder / CATALOGUE_FILE, *folder.glob("notes/*.md")):
                write_block(path, None)
        held = (p for p in space.folder.iterdir() if ".lock" not in p.name and p.name != "name")
        for path in [*set(held).difference(last), *last]:
            with suppress(FileNotFoundError):
                shutil.rmtree(path) if path.is_dir() else path.unlink()
        shutil.rmtree(space.folder)
    return [GONE_FOLDER.format(folder) for folder in folders if not folder.is_dir()]
