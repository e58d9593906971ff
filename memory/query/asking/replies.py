"""A model's replies to questions, kept in the space's folder. Any `forget` deletes them all."""

import os
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from yester.store import Space

Reply = TypeVar("Reply", bound=BaseModel)

_SLOT_DIGITS = 3
"""A reply takes the place of one whose key begins alike, which bounds the folder at 4,096 files."""


class KeptReplies:
    def __init__(self, space: Space) -> None:
        self._space, self._folder = space, space.folder / "cache" / "questions"
        self._generation = space.generation

    def read(self, key: str, shape: type[Reply]) -> Reply | None:
        try:
            own_key, _, reply = self._path(key).read_bytes().partition(b"\n")
            return shape.model_validate_json(reply) if own_key == key.encode() else None
        except (OSError, ValidationError):
            return None

    def write(self, key: str, reply: BaseModel) -> None:
        """Not if the space has changed since the question began, as by a `forget`."""
        # A space that cannot be written to still answers.
        with self._space.unchanging(), suppress(OSError):
            if self._space.generation == self._generation:
                for folder in (self._folder.parent, self._folder):
                    folder.mkdir(mode=0o700, exist_ok=True)
                handle, draft = tempfile.mkstemp(dir=self._folder)
                with os.fdopen(handle, "w", encoding="utf-8") as file:
                    file.write(f"{key}\n{reply.model_dump_json()}")
                Path(draft).replace(self._path(key))

    def clear(self) -> None:
        if self._folder.exists():
            shutil.rmtree(self._folder)

    def _path(self, key: str) -> Path:
        return self._folder / key[:_SLOT_DIGITS]
