"""Which format a record is in, judged by its shape and never by its file's name."""

from collections.abc import Callable, Iterable, Iterator
from typing import Protocol

from yester.errors import InputError
from yester.formats import chatgpt, claude_ai, claude_code, codex, gemini, limits, native
from yester.formats.fields import Fields, fields_of
from yester.formats.problems import Problem
from yester.formats.records import JsonRecord
from yester.records.transcript import Session

UNKNOWN = "not a transcript in a known format"
EMPTY = "the file holds nothing"


class Log(Protocol):
    """A format whose conversation is spread over the records of a file."""

    def add(self, fields: Fields) -> None: ...

    def sessions(self) -> Iterable[Session]: ...


Recogniser = Callable[[Fields], bool]
CONVERSATIONS: list[tuple[Recogniser, Callable[[Fields], Session]]] = [
    (chatgpt.is_conversation, chatgpt.read_conversation),
    (claude_ai.is_conversation, claude_ai.read_conversation),
    (native.is_session, native.read_session),
]
LOGS: list[tuple[Recogniser, Callable[[], Log]]] = [
    (claude_code.is_line, claude_code.ClaudeCodeLog),
    (codex.is_line, codex.CodexLog),
    (gemini.is_header, gemini.GeminiLog),
    (native.is_message, native.MessageLog),
]


def read_records(
    records: Iterable[JsonRecord | Problem], source: str
) -> Iterator[Session | Problem]:
    """Sessions, then problems; for a file of some other data, one problem that says so."""
    reader = _Reader()
    for record in records:
        yield from reader.take(record)
        if reader.gave_up:
            break
    yield from reader.close_log()
    yield from reader.report(source)


class _Reader:
    def __init__(self) -> None:
        self.log: Log | None = None
        self.array = 0
        self.recognised = False
        self.problems: list[Problem] = []

    @property
    def gave_up(self) -> bool:
        return len(self.problems) > limits.PROBLEMS_A_FILE

    def take(self, record: JsonRecord | Problem) -> Iterator[Session]:
        if isinstance(record, Problem):
            self.problems.append(record)
            return
        if record.array != self.array:
            self.array = record.array
            yield from self.close_log()
        for value in _unwrapped(record.value):
            try:
                yield from self._read(value)
            except InputError as error:
                self.problems.append(Problem(record.source, str(error)))

    def close_log(self) -> Iterable[Session]:
        log, self.log = self.log, None
        return log.sessions() if log else ()

    def report(self, source: str) -> list[Problem]:
        if not self.recognised and all(each.cause == UNKNOWN for each in self.problems):
            return [Problem(source, UNKNOWN if self.problems else EMPTY, "unrecognised")]
        if self.gave_up:
            cause = f"over {limits.PROBLEMS_A_FILE:,} records are bad, so the rest was not read"
            return [*self.problems[: limits.PROBLEMS_A_FILE], Problem(source, cause)]
        return self.problems

    def _read(self, value: object) -> Iterator[Session]:
        if not self.log and isinstance(value, list) and any(map(native.is_message, value)):
            self.recognised = True
            yield native.read_list(value)
        elif self.log:
            self.log.add(fields_of(value, "the record"))
        elif isinstance(value, dict):
            yield from self._recognise(value)
        else:
            raise InputError(UNKNOWN)

    def _recognise(self, fields: Fields) -> Iterator[Session]:
        read = next((read for fits, read in CONVERSATIONS if fits(fields)), None)
        start = next((start for fits, start in LOGS if fits(fields)), None)
        self.recognised |= bool(read or start)
        if start:
            self._start(start(), fields)
        elif read:
            yield read(fields)
        else:
            raise InputError(UNKNOWN)

    def _start(self, log: Log, fields: Fields) -> None:
        # Logs gain new kinds of line all the time, and may open with one.
        self.problems = [each for each in self.problems if each.cause != UNKNOWN]
        self.log = log
        log.add(fields)


def _unwrapped(value: object) -> list[object]:
    inner = value.get("conversations") if isinstance(value, dict) else None
    return inner if isinstance(inner, list) and inner else [value]
