"""Good replies, kept on disk so that none is paid for twice.

replies/KEY.json holds a reply. sessions/HASH/KEY is an empty file that ties it to a session,
and is written first, so that `forget` finds every reply, even a half-written one.
"""

import os
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel, ValidationError

from yester.errors import RunStoppedError
from yester.models.requests import Parsed
from yester.records.digests import digest


@dataclass(frozen=True, slots=True)
class ReplyCache:
    folder: Path

    def read(self, key: str, shape: type[Parsed]) -> Parsed | None:
        """A damaged entry counts as none, and the next reply replaces it."""
        try:
            return shape.model_validate_json(self._reply(key).read_bytes())
        except (OSError, ValidationError):
            return None

    def tie(self, key: str, session_id: str) -> None:
        """Record that the session made, or is about to make, use of this reply."""
        ties = self._ties(session_id)
        with self._writing():
            for folder in (self.folder, self._reply(key).parent, ties.parent, ties):
                folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            (ties / key).touch(mode=0o600)

    def write(self, key: str, reply: BaseModel, session_id: str) -> None:
        self.tie(key, session_id)
        with self._writing():
            handle, draft = tempfile.mkstemp(dir=self._ties(session_id), suffix=".draft")
            with os.fdopen(handle, "w", encoding="utf-8") as file:
                file.write(reply.model_dump_json())
            Path(draft).replace(self._reply(key))

    def forget(self, session_id: str) -> None:
        """Delete every reply that the session had a part in."""
        ties = self._ties(session_id)
        if ties.exists():
            for tie in ties.iterdir():
                self._reply(tie.name).unlink(missing_ok=True)
            shutil.rmtree(ties)

    def forget_matching(self, matches: Callable[[str], bool]) -> None:
        """A reply may hold words that no stored row has, such as an earlier extractor's."""
        for path in [*self.folder.glob("replies/*"), *self.folder.glob("sessions/*/*.draft")]:
            if matches(path.read_text(encoding="utf-8", errors="replace")):
                path.unlink()

    def clear(self) -> None:
        if self.folder.exists():
            shutil.rmtree(self.folder)

    def _reply(self, key: str) -> Path:
        return self.folder / "replies" / f"{key}.json"

    def _ties(self, session_id: str) -> Path:
        return self.folder / "sessions" / digest(session_id)

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            message = f"Cannot write the reply cache in {self.folder}: {error.strerror}."
            raise RunStoppedError(message) from error
