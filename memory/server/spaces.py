"""The spaces of one server, and the routes that take a space as a whole."""

import tempfile
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import IO

from fastapi import APIRouter
from fastapi.responses import StreamingResponse
from pydantic import BaseModel, ConfigDict

from yester.api import Memory
from yester.records.spans import DateOrder
from yester.server.faults import without_paths
from yester.server.routes import SpaceName, new_router
from yester.settings import Settings, validated
from yester.store import Space, space_names
from yester.upkeep.models import Forgotten
from yester.upkeep.status import SpaceStatus

OPEN_SPACES = 16
"""How many spaces are kept in memory. The one used longest ago makes way."""
_CHUNK = 2**16


class Calendar(BaseModel):
    model_config = ConfigDict(extra="forbid")

    timezone: str | None = None
    date_order: DateOrder | None = None


class Generation(BaseModel):
    generation: str


class Spaces:
    """The server's own zone and date order are for new spaces. Each then keeps its own."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self.default = Memory.of(settings).space
        self._kept = lru_cache(OPEN_SPACES)(self._existing)

    def names(self) -> list[str]:
        return space_names(self._settings.home)

    def store(self, name: str) -> Space:
        return Space(self._settings.home, name)

    def open(self, name: str) -> Memory:
        space = self.store(name)
        return self._kept(name, space.folder) if space.exists else self._memory(name)

    def set_calendar(self, name: str, calendar: Calendar) -> None:
        given = calendar.model_dump(exclude_none=True)
        checked = validated(Settings, "argument", home=self._settings.home, **given)
        wanted, space = checked.model_dump(include=set(given), exclude_none=True), self.store(name)
        if is_new := space.is_unused:
            self._memory(name, **wanted).start_run("create").create_space()
        if is_new or not wanted.items() <= space.meta.items():
            self._memory(name, **Calendar().model_dump() | wanted).rebuild()

    def _existing(self, name: str, _: Path) -> Memory:
        """Kept by folder too, since a space that is deleted and made again may get another."""
        return self._memory(name, **Calendar().model_dump())

    def _memory(self, name: str, **settings: object) -> Memory:
        return Memory.of(self._settings.model_copy(update={"space": name, **settings}))


def space_routes(spaces: Spaces) -> APIRouter:
    router = new_router("/v1/spaces/{space}")

    @router.put("")
    def set_up(name: SpaceName, calendar: Calendar) -> SpaceStatus:
        """Make the space, or change its zone or date order, by which its rows are dated anew."""
        spaces.set_calendar(name, calendar)
        return without_paths(spaces.open(name).status())

    @router.delete("")
    def delete(name: SpaceName) -> Forgotten:
        """Erase the space and all that it holds."""
        return without_paths(spaces.open(name).forget(all=True))

    @router.get("/export", response_class=StreamingResponse)
    def export(name: SpaceName) -> StreamingResponse:
        """The whole space as JSON Lines, for `yester import`."""
        lines = _exported(spaces.open(name), spaces.store(name))
        # A fault must come before the status line, or it would look like a short export.
        next(lines)
        return StreamingResponse(lines, media_type="application/jsonl")

    @router.get("/generation")
    def generation(name: SpaceName) -> Generation:
        """A mark that changes with every write. It is cheap enough to poll."""
        space = spaces.store(name)
        space.require()
        return Generation(generation=space.generation)

    return router


def _exported(memory: Memory, space: Space) -> Iterator[str]:
    """Yields nothing but an empty text until the export is whole."""
    space.require()
    spool: IO[str]
    with tempfile.TemporaryFile("w+", encoding="utf-8", dir=space.folder) as spool:
        memory.export(spool)
        spool.seek(0)
        yield ""
        while chunk := spool.read(_CHUNK):
            yield chunk
