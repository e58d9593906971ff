"""Read files in batches of sessions, and pass over those that have not changed."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from duckdb import DuckDBPyConnection as Connection

from yester.errors import YesterError
from yester.formats import Problem, find_files, read_file
from yester.ingest.identity import Identified, identify
from yester.ingest.tally import Tally
from yester.records.digests import digest
from yester.store import Space
from yester.store.tables import execute_over, insert

BATCH_CHARACTERS = 8_000_000
BATCH_TURNS = 10_000
NAMED_FILES = 5

Paths = Iterable[str | os.PathLike[str]]


class FileMark(NamedTuple):
    """A file that was read to its end without fault. `mark` changes when the file does."""

    path_hash: str
    mark: str
    session_ids: list[str]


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
    known = _known_files(space)
    batch, recognised = Batch(), False
    for item in (item for path in files for item in _read(path, known, tally)):
        recognised = True
        batch.add(item)
        if batch.is_full:
            yield batch
            batch = Batch()
    if batch.sessions or batch.files:
        yield batch
    if given and not (recognised or tally.found_transcripts):
        raise YesterError(_nothing_recognised(given, tally))


def store_marks(connection: Connection, marks: list[FileMark]) -> None:
    records = list({mark.path_hash: mark._asdict() for mark in marks}.values())
    stale = "DELETE FROM files WHERE path_hash IN (SELECT path_hash FROM batch)"
    execute_over(connection, stale, records)
    insert(connection, "files", records)


def _read(path: Path, known: dict[str, FileMark], tally: Tally) -> Iterator[Identified | FileMark]:
    path_hash, mark = digest(path.absolute()), _mark(path)
    if (before := known.get(path_hash)) and before.mark == mark:
        tally.saw(before.session_ids)
        return
    session_ids, whole = [], True
    for item in read_file(path):
        if isinstance(item, Problem):
            tally.problem(item)
            whole = False
        elif item.messages:
            session = identify(item)
            session_ids.append(session.id)
            yield session
    if whole and mark:
        yield FileMark(path_hash, mark, session_ids)


def _mark(path: Path) -> str | None:
    """Taken before the file is read, so what is appended meanwhile is read next time."""
    try:
        stat = path.stat()
    except OSError:
        return None  # The reader names the cause.
    # A pipe gives other text each time, whatever its times say.
    return digest(stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns) if path.is_file() else None


def _known_files(space: Space) -> dict[str, FileMark]:
    if not space.exists:
        return {}
    with space.reading() as connection:
        rows = connection.execute("SELECT path_hash, mark, session_ids FROM files").fetchall()
    return {row[0]: FileMark(*row) for row in rows}


def _nothing_recognised(given: list[str | os.PathLike[str]], tally: Tally) -> str:
    reasons = tally.report.reasons
    lines = [f"No transcript was found in {', '.join(map(str, given[:NAMED_FILES]))}."]
    lines += [f"{reason.source}: {reason.cause}" for reason in reasons[:NAMED_FILES]]
    if len(reasons) > NAMED_FILES:
        lines.append(f"And {len(reasons) - NAMED_FILES} more files.")
    return "\n".join(lines)
