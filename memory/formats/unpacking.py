"""The streams in a file: itself, what Zstandard packed, or a zip's members."""

import io
import zipfile
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import IO, Any, Generic, TypeVar

from yester.errors import InputError
from yester.formats import limits
from yester.formats.problems import Problem

T = TypeVar("T")

HEAD = 2**16
LINES = (".jsonl", ".ndjson")
JSON = (".json", *LINES)
ZSTD = ".zst"
_MEMBERS = (*JSON, *(name + ZSTD for name in JSON), ".zip")
_ZIP_FAULTS = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError)


@dataclass
class Unpacker(Generic[T]):
    """Gives `read` each stream of one file, all within one limit on what it may expand to."""

    read: Callable[[io.BufferedReader, str], Iterator[T]]
    size: int
    expanded: int = 0
    members: int = 0

    def unpack(self, stream: IO[bytes], source: str, depth: int = 0) -> Iterator[T | Problem]:
        if source.lower().endswith(".zip"):
            yield from self._unzip(stream, source, depth)
        elif source.lower().endswith(ZSTD):
            import pyarrow

            packed = pyarrow.CompressedInputStream(stream, "zstd")
            try:
                yield from self.read(io.BufferedReader(_Metered(packed, self._spend), HEAD), source)
            except _OverLimitError as error:
                yield Problem(source, str(error))
        else:
            yield from self.read(io.BufferedReader(_Metered(stream, int), HEAD), source)

    def _spend(self, size: int) -> None:
        self.expanded += size
        most = min(limits.ZIP_BYTES, max(limits.ZIP_ALLOWANCE, limits.ZIP_RATIO * self.size))
        if self.expanded > most:
            raise _OverLimitError(
                f"it expands to more than its limit of {most:,} bytes; "
                "if you trust it, unpack it first"
            )

    def _unzip(self, stream: IO[bytes], source: str, depth: int) -> Iterator[T | Problem]:
        try:
            archive = zipfile.ZipFile(stream)
            members = self._chosen(archive, depth)
        except (InputError, _OverLimitError) as error:
            yield Problem(source, str(error))
        except _ZIP_FAULTS:
            yield Problem(source, "the zip is damaged or was cut short")
        else:
            if not members:
                yield Problem(source, "the zip holds no .json or .jsonl file", "unrecognised")
            for member in members:
                yield from self._member(archive, member, f"{source}/{member.filename}", depth)

    def _chosen(self, archive: zipfile.ZipFile, depth: int) -> list[zipfile.ZipInfo]:
        """Stated sizes can be trusted, since zipfile reads no further than they say."""
        self.members += len(archive.infolist())
        if self.members > limits.ZIP_MEMBERS:
            raise InputError(f"the zip is over the limit of {limits.ZIP_MEMBERS:,} members")
        if depth >= limits.ZIP_DEPTH:
            raise InputError(f"zips are nested over the limit of {limits.ZIP_DEPTH} deep")
        members = [
            each
            for each in archive.infolist()
            if each.filename.lower().endswith(_MEMBERS)
            and not each.filename.startswith("__MACOSX/")
        ]
        if not depth:
            self.size = min(self.size, sum(member.compress_size for member in members))
        self._spend(sum(member.file_size for member in members))
        # In a zip within a zip, each step back inflates the outer member from its start.
        return sorted(members, key=lambda each: (each.header_offset if depth else 0, each.filename))

    def _member(
        self, archive: zipfile.ZipFile, member: zipfile.ZipInfo, source: str, depth: int
    ) -> Iterator[T | Problem]:
        encrypted = member.flag_bits & 1
        # zipfile bounds the memory of inflating only, not that of bzip2 or LZMA.
        if encrypted or member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            yield Problem(source, "encrypted, or not compressed with deflate; unpack the zip first")
            return
        try:
            with archive.open(member) as stream:
                yield from self.unpack(stream, source, depth + 1)
        except _ZIP_FAULTS:
            yield Problem(source, "this member of the zip is damaged")


class _OverLimitError(Exception):
    """No ValueError, which the JSON readers would take for a fault of one record."""


class _Metered(io.RawIOBase):
    def __init__(self, stream: IO[bytes], count: Callable[[int], object]) -> None:
        self._stream, self._count = stream, count

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._stream.read(len(buffer))
        self._count(len(data))
        buffer[: len(data)] = data
        return len(data)
