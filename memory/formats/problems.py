"""What could not be read, and why."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True, slots=True)
class Problem:
    """Never holds transcript text, so it is safe to log."""

    source: str
    """The path, with the zip member and the line where there is one."""
    cause: str
    kind: Literal["bad", "unrecognised", "unfinished"] = "bad"
    """`unfinished` is a last line that is still being written, and no failure."""
