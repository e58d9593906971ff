"""Read files in batches of sessions, and pass over those that have not changed."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from yester.errors import YesterError
from yester.formats import Problem, Reader, find_files, reader_of
from yester.ingest.identity import Identified, identify
from yester.ingest.tally import Tally
from yester.records.digests import digest
from yester.records.transcript import Session
from yester.store import Space
from yester.store.files import FAULTY, FileMark, read_marks, sessions_met
from yester.store.forgotten import has_forgotten

READERS = "5"
"""Raised when the readers find what they missed, so that each file is read once more."""
BATCH_CHARACTERS = 8_000_000
BATCH_TURNS = 10_000
NAMED_FILES = 5

Paths = Iterable[str | os.PathLike[str]]


@dataclass(frozen=True, slots=True)
class _Known:
    marks: dict[str, FileMark] = field(default_factory=dict)
    sessions: set[str] = field(default_factory=set)
    has_forgotten: bool = False

    def readers_of(self, path_hash: str, state: str | None) -> str | None:
        """The version of the readers that read the file in this state, if any did."""
        before = self.marks.get(path_hash)
        readers, _, known_state = before.mark.rpartition(":") if before else ("", "", "")
        return readers if known_state == state else None


@dataclass(slots=True)
class Batch:
    sessions: list[Identified] = field(default_factory=list)
    files: list[FileMark] = field(default_factory=list)
    characters: int = 0
    turns: int = 0

    def add(self, item: Identified | FileMark) -> None:
        if isinstance(item, FileMark):
            self.files.append(item)
        else:
            self.sessions.append(item)
            self.characters += sum(len(message.text) for message in item.messages.values())
            self.turns += len(item.messages)

    @property
    def is_full(self) -> bool:
        return self.characters >= BATCH_CHARACTERS or self.turns >= BATCH_TURNS


def read_batches(space: Space, paths: Paths, tally: Tally) -> Iterator[Batch]:
    """A file's mark comes after its last session, so a killed run reads that file again."""
    given = list(paths)
    files = list(find_files(given))
    known, read = _known(space), reader_of(files)
    batch, recognised = Batch(), False
    for item in (item for path in files for item in _read(path, known, read, tally)):
        recognised |= not (isinstance(item, FileMark) and item.mark == FAULTY)
        batch.add(item)
        if batch.is_full:
            yield batch
            batch = Batch()
    if (batch.sessions or batch.files) and (recognised or space.exists):
        yield batch
    if given and not (recognised or tally.found_transcripts):
        raise YesterError(_nothing_recognised(given, tally))


def _read(path: Path, known: _Known, read: Reader, tally: Tally) -> Iterator[Identified | FileMark]:
    path_hash, state = digest(path.absolute()), _state(path)
    readers = known.readers_of(path_hash, state)
    if readers == READERS:
        tally.saw(known.marks[path_hash].session_ids)
        return
    # Words that earlier readers missed may be just those that the user had forgotten.
    is_for_labels = readers is not None and known.has_forgotten
    tally.report.reread += readers is not None and not is_for_labels
    session_ids, problems = [], set()
    for item in read(path):
        if isinstance(item, Problem):
            tally.problem(item, path)
            problems.add(item.kind)
        elif item.messages:
            session = identify(_continued(item, known.sessions))
            session_ids.append(session.id)
            yield replace(session, is_for_labels=is_for_labels)
    if "bad" in problems:
        yield FileMark(path_hash, FAULTY, session_ids)
    elif session_ids or not problems or path_hash in known.marks:
        # An export's zip holds other data beside its chats, and is read in full all the same.
        is_whole = state and "unfinished" not in problems and (session_ids or not problems)
        yield FileMark(path_hash, f"{READERS}:{state}" if is_whole else "", session_ids)


def _continued(session: Session, met: set[str]) -> Session:
    """A session is named after its first message, so one that was met keeps the one it had."""
    former = session.former_opening
    if not (met and former) or former == session.messages[0]:
        return session
    if identify(replace(session, messages=(former,))).id not in met:
        return session
    return replace(session, messages=(former, *(m for m in session.messages if m != former)))


def _state(path: Path) -> str | None:
    """Taken before the file is read, so what is appended meanwhile is read next time."""
    try:
        stat = path.stat()
    except OSError:
        return None  # The reader names the cause.
    # A pipe gives other text each time, whatever its times say.
    return digest(stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns) if path.is_file() else None


def _known(space: Space) -> _Known:
    if not space.exists:
        return _Known()
    with space.reading() as connection:
        return _Known(read_marks(connection), sessions_met(connection), has_forgotten(connection))


def _nothing_recognised(given: list[str | os.PathLike[str]], tally: Tally) -> str:
    reasons = tally.report.reasons
    lines = [f"No transcript was found in {', '.join(map(str, given[:NAMED_FILES]))}."]
    lines += [f"{reason.source}: {reason.cause}" for reason in reasons[:NAMED_FILES]]
    if len(reasons) > NAMED_FILES:
        lines.append(f"And {len(reasons) - NAMED_FILES} more files.")
    return "\n".join(lines)
