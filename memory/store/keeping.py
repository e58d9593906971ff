"""What readers have made of a space, kept in memory for as long as it holds."""

import secrets
import threading
from enum import IntEnum
from typing import Any

_PART = 8


class Write(IntEnum):
    """What a write does, as the number of a generation's three parts that outlast it."""

    CHANGES = 0
    ADDS = 1
    """No turn or mention is removed or reworded, so readers keep what they have."""
    INTERIM = 2
    """It adds, in a run that has not ended. Nobody has been told yet that this is stored."""


def era_of(generation: str) -> str:
    """The part that outlasts a write that only adds."""
    return _outlasting(generation, Write.ADDS)


def next_generation(generation: str, write: Write) -> str:
    return (_outlasting(generation, write) + secrets.token_hex(2 * _PART))[: 3 * _PART]


def _outlasting(generation: str, write: Write) -> str:
    return generation[: write * _PART]


class Kept:
    """Each value with the generation that it was made from. Callers hold `lock`."""

    def __init__(self) -> None:
        self.lock = threading.RLock()
        self._values: dict[object, tuple[str, Any]] = {}

    def has(self, key: object, generation: str) -> bool:
        return key in self._values and self._values[key][0] == generation

    def since(self, key: object, generation: str, write: Write) -> Any:
        """The value, if no greater write lies between it and the generation. It needs no lock."""
        made_from, value = self._values.get(key, ("", None))
        return value if _outlasting(made_from, write) == _outlasting(generation, write) else None

    def get(self, key: object) -> Any:
        return self._values[key][1]

    def put(self, key: object, generation: str, value: object) -> None:
        self._values[key] = generation, value

    def enter(self, generation: str) -> None:
        """Drop all that is from other eras."""
        era = era_of(generation)
        self._values = {k: each for k, each in self._values.items() if era_of(each[0]) == era}

    def clear(self) -> None:
        with self.lock:
            self._values = {}
