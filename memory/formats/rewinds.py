"""Codex rewinds a thread by starting another file, whose header says how much of it stands."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePath

from yester.formats.problems import Problem
from yester.formats.records import JsonRecord

HEADER = b'"session_meta"'


@dataclass(frozen=True, slots=True)
class ThreadFile:
    """One file of a thread. It goes on from the thread's lines below `start`."""

    thread: str
    start: int | None
    ordinal: int
    order: tuple[str, bool, str]


def part_opened_by(record: JsonRecord | Problem, source: str) -> ThreadFile | None:
    match record:
        case JsonRecord(
            value={"type": "session_meta", "payload": {"id": str(thread)} as meta} as line
        ):
            start = _number(meta.get("history_base"), "end_ordinal_exclusive")
            name = PurePath(source).name.partition(".")[0]
            order = (str(line.get("timestamp")), start is not None, name)
            return ThreadFile(thread, start, _number(line, "ordinal") or 0, order)
    return None


class Rewinds:
    """`find` gives the parts among the files that are read together, once a thread needs them."""

    def __init__(self, find: Callable[[], Iterable[ThreadFile]]) -> None:
        self._find = find

    def standing(
        self, records: Iterable[JsonRecord | Problem], source: str
    ) -> Iterator[JsonRecord | Problem]:
        """A file's records, less those that a later part of its thread took back."""
        end, ordinal, shift = None, 0, 0
        for at, record in enumerate(records):
            if not at and (part := part_opened_by(record, source)):
                end, ordinal = self._end_of(part), part.ordinal
                shift = max(0, (part.start or 0) - part.ordinal)
            elif end is not None and isinstance(record, JsonRecord):
                ordinal = _number(record.value, "ordinal") or ordinal + 1
                if ordinal + shift >= end:
                    continue
            yield record

    def _end_of(self, part: ThreadFile) -> int | None:
        later = (each for each in self._threads[part.thread] if each.order > part.order)
        return min((each.start for each in later if each.start is not None), default=None)

    @cached_property
    def _threads(self) -> dict[str, list[ThreadFile]]:
        threads = defaultdict(list)
        for part in self._find():
            threads[part.thread].append(part)
        return threads


def _number(fields: object, key: str) -> int | None:
    value = fields.get(key) if isinstance(fields, dict) else None
    return value if isinstance(value, int) else None
