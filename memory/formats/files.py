"""Finding files, and reading the transcripts in them."""

import codecs
import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from io import BufferedReader
from itertools import chain, islice
from pathlib import Path
from typing import TypeVar

from yester.errors import InputError
from yester.formats import gemini
from yester.formats.formats import EMPTY, UNKNOWN, read_records
from yester.formats.labels import project_of
from yester.formats.problems import Problem
from yester.formats.records import BOM, NOT_UTF8, read_document, read_lines
from yester.formats.repositories import Repositories
from yester.formats.rewinds import HEADER, Rewinds, ThreadFile, part_opened_by
from yester.formats.unpacking import JSON, LINES, ZSTD, Unpacker
from yester.records.transcript import Session

T = TypeVar("T")
Reader = Callable[[Path], Iterator[Session | Problem]]

_JSON_START = re.compile(rb'\s*(\{\s*"|\[\s*[\[{])')
_LONGEST_PATH = 4096
_INDENTED = re.compile(rb"\s*[\[{][ \t]*[\r\n]")


def find_files(paths: Iterable[str | os.PathLike[str]]) -> Iterator[Path]:
    """Each file once, in a fixed order. A missing path is refused before any file is read."""
    given = [paths] if isinstance(paths, str | os.PathLike) else list(paths)
    roots = [Path(os.path.expanduser(path)).absolute() for path in given]  # noqa: PTH111
    for path, root in zip(given, roots, strict=True):
        if not os.fspath(path) or not os.path.lexists(root):
            raise InputError(f"There is no file or folder at {os.fspath(path)!r}.")
    found = (path for root in roots for path in _walk(root))
    return iter({os.path.realpath(path): path for path in found}.values())


def _walk(root: Path) -> Iterator[Path]:
    """What cannot be entered is yielded too, so that `read_file` says why."""
    waiting = [root]
    while waiting:
        path = waiting.pop()
        try:
            if path.is_dir() and (path == root or not path.is_symlink()):
                waiting += sorted((p for p in path.iterdir() if p.name != ".git"), reverse=True)
                continue
        except OSError:
            pass
        yield path


def reader_of(files: Sequence[Path]) -> Reader:
    """Reads any of the files, with what the others show of its rewinds and its repository."""
    parts = (item for path in files for item in _read_path(path, _read_part))
    rewinds = Rewinds(lambda: (item for item in parts if isinstance(item, ThreadFile)))
    return partial(_read_file, rewinds=rewinds, repositories=Repositories(files))


def read_files(paths: Iterable[str | os.PathLike[str]]) -> Iterator[Session | Problem]:
    """The sessions of transcripts and zips, one at a time, and what could not be read.

    A session has no messages if nothing in it is to be remembered, as in a sub-agent's log.
    """
    files = list(find_files(paths))
    return chain.from_iterable(map(reader_of(files), files))


def _read_file(
    path: Path, rewinds: Rewinds, repositories: Repositories
) -> Iterator[Session | Problem]:
    for item in _read_path(path, partial(_read_stream, rewinds=rewinds)):
        if isinstance(item, Session) and item.format == gemini.FORMAT:
            item = replace(item, project=_noted_project(path))
        elif isinstance(item, Session):
            project = repositories.project(path, item.project)
            item = replace(item, project=project, folder=item.project)
        yield item


def _noted_project(path: Path) -> str | None:
    """Gemini CLI notes the folder beside its `chats`, and not in them."""
    note = path.parent.parent / ".project_root"
    if path.parent.name == "chats" and note.is_file():
        with suppress(OSError), note.open(encoding="utf-8", errors="replace") as stream:
            return project_of(stream.readline(_LONGEST_PATH))
    return None


def _read_path(
    path: Path, read: Callable[[BufferedReader, str], Iterator[T]]
) -> Iterator[T | Problem]:
    source = os.fsencode(path).decode(errors="replace")
    try:
        if path.is_symlink() and path.is_dir():
            yield Problem(source, "a link to a folder, which is read only if named", "unrecognised")
        elif path.exists() and not (path.is_file() or path.is_dir()):
            yield Problem(source, "not a regular file", "unrecognised")
        else:
            with path.open("rb") as stream:
                yield from Unpacker(read, path.stat().st_size).unpack(stream, source)
    except OSError as error:
        yield Problem(source, f"cannot be read: {error.strerror or 'it is damaged'}")


def _read_part(stream: BufferedReader, source: str) -> Iterator[ThreadFile | None]:
    if HEADER in stream.peek():
        yield from (part_opened_by(each, source) for each in islice(read_lines(stream, source), 1))


def _read_stream(
    stream: BufferedReader, source: str, rewinds: Rewinds
) -> Iterator[Session | Problem]:
    head, name = stream.peek().removeprefix(BOM), source.lower().removesuffix(ZSTD)
    named_json = name.endswith(JSON)
    if named_json and (head.startswith((codecs.BOM_LE, codecs.BOM_BE)) or b"\0" in head[:2]):
        yield Problem(source, NOT_UTF8)
    elif not (named_json or _JSON_START.match(head)):
        yield Problem(source, UNKNOWN if head else EMPTY, "unrecognised")
    else:
        read = read_lines if name.endswith(LINES) and not _INDENTED.match(head) else read_document
        yield from read_records(rewinds.standing(read(stream, source), source), source)
