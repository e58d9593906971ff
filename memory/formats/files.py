"""Finding files, and opening them and the members of zips."""

import codecs
import os
import re
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO

from yester.errors import InputError
from yester.formats import limits
from yester.formats.formats import EMPTY, UNKNOWN, read_records
from yester.formats.problems import Problem
from yester.formats.records import BOM, NOT_UTF8, read_document, read_lines
from yester.records.transcript import Session

HEAD = 2**16
_LINES = (".jsonl", ".ndjson")
_JSON = (".json", *_LINES)
_JSON_START = re.compile(rb'\s*(\{\s*"|\[\s*[\[{])')
_INDENTED = re.compile(rb"\s*[\[{][ \t]*[\r\n]")
_ZIP_FAULTS = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError)


def find_files(paths: Iterable[str | os.PathLike[str]]) -> Iterator[Path]:
    """Each file once, in a fixed order. A path that does not exist is refused before any is
    read.
    """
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


def read_file(path: str | os.PathLike[str]) -> Iterator[Session | Problem]:
    """The sessions of a transcript or a zip, one at a time, and what could not be read.

    A session has no messages if nothing in it is to be remembered, as in a sub-agent's log.
    """
    source = os.fsencode(path).decode(errors="replace")
    try:
        yield from _read_path(Path(path), source)
    except OSError as error:
        yield Problem(source, f"cannot be read: {error.strerror or 'it is damaged'}")


def _read_path(path: Path, source: str) -> Iterator[Session | Problem]:
    if path.is_symlink() and path.is_dir():
        yield Problem(source, "a link to a folder, which is read only if named", "unrecognised")
    elif path.exists() and not (path.is_file() or path.is_dir()):
        yield Problem(source, "not a regular file", "unrecognised")
    else:
        with path.open("rb") as stream:
            read = _read_zip if path.suffix.lower() == ".zip" else _read_stream
            yield from read(stream, source)


def _read_stream(stream: IO[bytes], source: str) -> Iterator[Session | Problem]:
    head = stream.read(HEAD).removeprefix(BOM)
    stream.seek(0)
    named_json = source.lower().endswith(_JSON)
    if named_json and (head.startswith((codecs.BOM_LE, codecs.BOM_BE)) or b"\0" in head[:2]):
        yield Problem(source, NOT_UTF8)
    elif not (named_json or _JSON_START.match(head)):
        yield Problem(source, UNKNOWN if head else EMPTY, "unrecognised")
    else:
        by_line = source.lower().endswith(_LINES) and not _INDENTED.match(head)
        yield from read_records((read_lines if by_line else read_document)(stream, source), source)


def _read_zip(stream: IO[bytes], source: str) -> Iterator[Session | Problem]:
    try:
        archive = zipfile.ZipFile(stream)
        members = _members(archive, os.fstat(stream.fileno()).st_size)
    except InputError as error:
        yield Problem(source, str(error))
    except _ZIP_FAULTS:
        yield Problem(source, "the zip is damaged or was cut short")
    else:
        if not members:
            yield Problem(source, "the zip holds no .json or .jsonl file", "unrecognised")
        for member in members:
            yield from _read_member(archive, member, f"{source}/{member.filename}")


def _members(archive: zipfile.ZipFile, size: int) -> list[zipfile.ZipInfo]:
    """Stated sizes can be trusted, since zipfile reads no further than they say."""
    if len(archive.infolist()) > limits.ZIP_MEMBERS:
        raise InputError(f"the zip is over the limit of {limits.ZIP_MEMBERS:,} members")
    members = [
        member
        for member in archive.infolist()
        if member.filename.lower().endswith(_JSON) and not member.filename.startswith("__MACOSX/")
    ]
    packed = min(size, sum(member.compress_size for member in members))
    most = min(limits.ZIP_BYTES, max(limits.ZIP_ALLOWANCE, limits.ZIP_RATIO * packed))
    if (expanded := sum(member.file_size for member in members)) > most:
        raise InputError(
            f"the zip expands to {expanded:,} bytes, over its limit of {most:,}; "
            "if you trust it, unpack it first"
        )
    return sorted(members, key=lambda member: member.filename)


def _read_member(
    archive: zipfile.ZipFile, member: zipfile.ZipInfo, source: str
) -> Iterator[Session | Problem]:
    encrypted = member.flag_bits & 1
    # zipfile bounds the memory of inflating only, not that of bzip2 or LZMA.
    if encrypted or member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        yield Problem(source, "encrypted, or not compressed with deflate; unpack the zip first")
        return
    try:
        with archive.open(member) as stream:
            yield from _read_stream(stream, source)
    except _ZIP_FAULTS:
        yield Problem(source, "this member of the zip is damaged")
