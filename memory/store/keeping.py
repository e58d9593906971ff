"""What readers have made of a space, kept in memory for as long as it holds."""

import secrets
import threading
from typing import Any

_ERA = 8


def era_of(generation: str) -> str:
    """The part that outlasts a write that only adds."""
    return generation[:_ERA]


def next_generation(era: str = "") -> str:
    return (era + secrets.token_hex(_ERA))[: 2 * _ERA]


class Kept:
    """Each value with the generation that it was made from. Callers hold `lock`."""

    def __init__(self) -> None:
        self.lock = threading.RLock()
        self._values: dict[object, tuple[str, Any]] = {}

    def has(self, key: object, generation: str) -> bool:
        return key in self._values and self._values[key][0] == generation

    def has_from_era(self, key: object, generation: str) -> bool:
        return key in self._values and era_of(self._values[key][0]) == era_of(generation)

    def get(self, key: object) -> Any:
        return self._values[key][1]

    def put(self, key: object, generation: str, value: object) -> None:
        self._values[key] = generation, value

    def take(self, key: object, generation: str) -> Any:
        """Drop all that is from other eras, and take out what this one has for the key."""
        era = era_of(generation)
        self._values = {k: each for k, each in self._values.items() if era_of(each[0]) == era}
        return self._values.pop(key, (None, None))[1]

    def clear(self) -> None:
        with self.lock:
            self._values = {}
