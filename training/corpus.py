"""The public text that labels point at. It stays outside the repository."""

import json
import lzma
import sys
import tarfile
import tempfile
from collections.abc import Iterator
from hashlib import sha256
from pathlib import Path

from yester.formats import Problem, find_files, read_files
from yester.models.verifier import Scene
from yester.records.transcript import Message, Turn


class Corpus:
    def __init__(self, sources: list[Path]) -> None:
        self._turns: dict[str, tuple[Message, Message | None]] = {}
        for messages in (each for source in sources for each in _sessions(source)):
            for previous, message in zip((None, *messages), messages, strict=False):
                key = sha256(message.text.encode(errors="replace")).hexdigest()[:16]
                self._turns.setdefault(key, (message, previous))

    def turns(self, key: str) -> tuple[Turn, Turn | None]:
        """The turn with that hash, and the one before it."""
        if key not in self._turns:
            sys.exit(f"A label points at the turn {key}, which is in none of the sources given.")
        message, previous = self._turns[key]
        return as_turn(message), as_turn(previous) if previous else None

    def scene(self, reference: str) -> Scene:
        """Of "HASH START END"."""
        key, start, end = reference.split()
        turn, previous = self.turns(key)
        return Scene.of(turn, int(start), int(end), previous)


def as_turn(message: Message) -> Turn:
    return Turn("", "", 0, message.role, message.name, None, message.text)


def _sessions(source: Path) -> Iterator[tuple[Message, ...]]:
    """From a packed folder of transcripts, or from the histories that `yester eval` reads."""
    if tarfile.is_tarfile(source):
        with tarfile.open(source) as archive, tempfile.TemporaryDirectory() as folder:
            archive.extractall(folder, filter="data")
            for item in (item for path in find_files([folder]) for item in read_files([path])):
                if not isinstance(item, Problem):
                    yield item.messages
        return
    with lzma.open(source) if source.suffix == ".xz" else source.open("rb") as lines:
        for session in (each for line in lines for each in json.loads(line)["sessions"]):
            yield tuple(Message(each["role"], each["content"]) for each in session["messages"])
