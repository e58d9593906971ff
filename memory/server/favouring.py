"""The project that `yester mcp` favours: that of the folder in which its client started it."""

from collections.abc import Callable
from pathlib import Path

from yester.api import Memory
from yester.query.browsing import known_project
from yester.store import Space

Favoured = Callable[[], str | None]


def favoured_in(folder: Path, memory: Memory, space: Space) -> Favoured:
    """A desktop client starts its servers anywhere, so only a project that is known counts."""

    def known(_: Space) -> str | None:
        return known_project(space, memory.project_at(folder))

    return lambda: space.cached(known) if space.exists else None
