"""What readers have made of a space, kept in memory for as long as it holds."""

import threading
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING, Any, TypeVar, cast

from duckdb import DuckDBPyConnection as Connection

from yester.errors import StoreError
from yester.store.generations import Write, era_of, outlasting

if TYPE_CHECKING:
    from yester.store.space import Space

T = TypeVar("T")
CatchUp = Callable[["Space", Connection, T | None], T]


class Kept:
    """Each value with the generation that it was made from."""

    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._values: dict[object, tuple[str, Any]] = {}
        self._follower: CatchUp[Any] | None = None

    def cached(self, space: "Space", load: Callable[["Space"], T]) -> T:
        with self._lock:
            if not self._has(load, generation := space.generation):
                self._enter(generation)
                self._values[load] = generation, load(space)
            return cast(T, self._values[load][1])

    def followed(self, space: "Space", catch_up: CatchUp[T]) -> T:
        if not self._lock.acquire(blocking=False):
            # One thread catches up with a run under way, and the others do not wait for it.
            if recent := self._since(catch_up, space.generation, Write.INTERIM):
                return cast(T, recent)
            self._lock.acquire()
        try:
            if not self._has(catch_up, space.generation):
                with space.reading() as connection:
                    self._catch_up(space, connection, catch_up)
            self._follower = catch_up
            return cast(T, self._values[catch_up][1])
        finally:
            self._lock.release()

    def catch_up_early(self, space: "Space", connection: Connection) -> None:
        """Spares a reader in the writer's process opening the record, unless it waits already."""
        if not self._lock.acquire(blocking=False):
            return
        try:
            if self._follower and self._since(self._follower, space.generation, Write.ADDS):
                # The reader will meet the fault itself. The write is done.
                with suppress(StoreError):
                    self._catch_up(space, connection, self._follower)
        finally:
            self._lock.release()

    def clear(self) -> None:
        with self._lock:
            self._values = {}

    def _catch_up(self, space: "Space", connection: Connection, catch_up: CatchUp[Any]) -> None:
        self._enter(generation := space.generation)
        earlier = self._since(catch_up, generation, Write.ADDS)
        self._values[catch_up] = generation, catch_up(space, connection, earlier)

    def _has(self, key: object, generation: str) -> bool:
        return key in self._values and self._values[key][0] == generation

    def _since(self, key: object, generation: str, write: Write) -> Any:
        """The value, if no greater write lies between it and the generation. It needs no lock."""
        made_from, value = self._values.get(key, ("", None))
        return value if outlasting(made_from, write) == outlasting(generation, write) else None

    def _enter(self, generation: str) -> None:
        """Drop all that is from other eras."""
        era = era_of(generation)
        self._values = {k: each for k, each in self._values.items() if era_of(each[0]) == era}
