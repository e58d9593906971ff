"""JSON Lines and JSON documents as a stream of records, one in memory at a time.

Arrays are split here, with the standard decoder, because streaming parsers such as ijson lose the
rest of an export at the first half emoji, and bound neither a value's size nor its depth.
"""

import io
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import IO, Any

from yester.errors import InputError
from yester.formats import limits
from yester.formats.problems import Problem

CHUNK = 2**20
BOM = b"\xef\xbb\xbf"
NOT_UTF8 = "the text is not UTF-8; save the file as UTF-8"
_TOO_DEEP = f"the JSON is nested deeper than the limit of {limits.NESTING} levels"
_TOO_LARGE = f"one record is over the limit of {limits.RECORD_SIZE // 2**20} MiB"
_FAULTS = (ValueError, RecursionError)
_DECODER = json.JSONDecoder(strict=False)
_VISIBLE = re.compile(r"\S")
_NEXT_OBJECT = re.compile(r"[\s\0\ufeff]*(?=\{)")
_WRAPPER = re.compile(r'\{\s*"conversations"\s*:\s*(?=\[)')
_LONGEST_TOKEN = len("-Infinity")


@dataclass(frozen=True, slots=True)
class JsonRecord:
    source: str
    value: Any
    array: int = 0
    """Which of the file's top-level arrays holds it, from 1."""


def read_lines(stream: IO[bytes], source: str) -> Iterator[JsonRecord | Problem]:
    """A bad line costs only itself."""
    for number, line in enumerate(iter(lambda: stream.readline(limits.RECORD_SIZE + 1), b""), 1):
        where = f"{source}, line {number}"
        if len(line) > limits.RECORD_SIZE:
            while line and not line.endswith(b"\n"):
                line = stream.readline(CHUNK)
            yield Problem(where, _TOO_LARGE)
        elif line.removeprefix(BOM).strip():
            yield from _read_line(line, where)


def _read_line(line: bytes, where: str) -> Iterator[JsonRecord | Problem]:
    """Two writers, or files joined with no line break, leave several objects on one line."""
    try:
        text, end = line.decode("utf-8-sig"), 0
        while start := _NEXT_OBJECT.match(text, end):
            value, end = _DECODER.raw_decode(text, start.end())
            yield JsonRecord(where, _shallow(value))
        if not end:
            yield JsonRecord(where, _shallow(_DECODER.decode(text)))
        elif _VISIBLE.search(text, end):
            raise json.JSONDecodeError("Extra data", text, end)
    except _FAULTS as error:
        if not line.endswith(b"\n") and _is_cut_short(error):
            yield Problem(where, "the last line is not complete yet", "unfinished")
        else:
            yield Problem(where, _cause(error))


def read_document(stream: IO[bytes], source: str) -> Iterator[JsonRecord | Problem]:
    """The items of top-level arrays, and other top-level values whole."""
    with io.TextIOWrapper(stream, encoding="utf-8-sig") as text:
        window = _Window(text)
        try:
            for array, line, value in window.values():
                yield JsonRecord(f"{source}, line {line}", value, array)
        except _FAULTS as error:
            if isinstance(error, json.JSONDecodeError):
                window.advance(error.pos)
            cut = "the file ends too soon: it was cut short, or is still being written"
            yield Problem(
                f"{source}, line {window.line}", cut if _is_cut_short(error) else _cause(error)
            )


class _Window:
    """The part of a document that has been loaded and not yet parsed."""

    def __init__(self, stream: IO[str]) -> None:
        self.stream = stream
        self.text = ""
        self.at = 0
        self.line = 1
        self.arrays = 0

    def values(self) -> Iterator[tuple[int, int, Any]]:
        while mark := self._peek():
            if wrapper := _WRAPPER.match(self.text, self.at):
                self.advance(wrapper.end())
                yield from self._items()
                self._leave_wrapper()
            elif mark == "[":
                yield from self._items()
            else:
                yield 0, self.line, self._value()

    def advance(self, to: int) -> None:
        self.line += self.text.count("\n", self.at, to)
        self.at = to

    def _items(self) -> Iterator[tuple[int, int, Any]]:
        self.arrays += 1
        self._take("[")
        while self._peek() != "]":
            yield self.arrays, self.line, self._value()
            if self._peek() != "]":
                self._take(",")
        self._take("]")

    def _leave_wrapper(self) -> None:
        while self._peek() == ",":
            for mark in ",:":
                self._take(mark)
                self._value()
        self._take("}")

    def _take(self, mark: str) -> None:
        if self._peek() != mark:
            raise json.JSONDecodeError(f"Expecting '{mark}'", self.text, self.at)
        self.at += 1

    def _peek(self) -> str:
        while not (found := _VISIBLE.search(self.text, self.at)):
            self.advance(len(self.text))
            if not self._load():
                return ""
        self.advance(found.start())
        return found[0]

    def _value(self) -> Any:
        self._peek()
        while True:
            try:
                value, end = _DECODER.raw_decode(self.text, self.at)
            except json.JSONDecodeError as error:
                if not (_is_cut_short(error) and self._load()):
                    raise
            else:
                self.advance(end)
                return _shallow(value)

    def _load(self) -> bool:
        """Doubling keeps the repeated parsing of a long value linear."""
        held = len(self.text) - self.at
        if held >= limits.RECORD_SIZE:
            raise InputError(_TOO_LARGE)
        if more := self.stream.read(min(max(CHUNK, held), limits.RECORD_SIZE - held)):
            self.text, self.at = self.text[self.at :] + more, 0
        return bool(more)


def _shallow(value: Any) -> Any:
    level = [value] if isinstance(value, dict | list) else []
    for _ in range(limits.NESTING):
        level = [
            child
            for parent in level
            for child in (parent.values() if isinstance(parent, dict) else parent)
            if isinstance(child, (dict, list))
        ]
        if not level:
            return value
    raise InputError(_TOO_DEEP)


def _is_cut_short(error: Exception) -> bool:
    """Whether more text could make it valid."""
    if isinstance(error, UnicodeDecodeError):
        return error.reason == "unexpected end of data"
    if not isinstance(error, json.JSONDecodeError):
        return False
    return error.msg.startswith("Unterminated") or len(error.doc) - error.pos < _LONGEST_TOKEN


def _cause(error: Exception) -> str:
    match error:
        case InputError():
            return str(error)
        case UnicodeDecodeError():
            return NOT_UTF8
        case RecursionError():
            return _TOO_DEEP
        case json.JSONDecodeError():
            return f"not valid JSON: {error.msg.removesuffix(' at').lower()}"
    return "a number in the JSON is too long"
