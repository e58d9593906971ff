"""The project that `yester mcp` favours: that of the folder in which its client started it."""

from collections.abc import Callable
from pathlib import Path

from yester.api import Memory
from yester.records.within import is_same_project
from yester.store import Space

Favoured = Callable[[], str | None]


def favoured_in(folder: Path, memory: Memory, space: Space) -> Favoured:
    """A desktop client starts its servers anywhere, so only a project that is known counts."""

    def known(_: Space) -> str | None:
        name = memory.project_at(folder)
        return next((p.name for p in memory.projects() if is_same_project(p.name, name)), None)

    return lambda: space.cached(known) if space.exists else None
