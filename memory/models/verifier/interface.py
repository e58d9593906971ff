"""What every verifier takes and gives."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from yester.models.verifier.scenes import Scene


class Support(NamedTuple):
    """The chance of each way in which a scene can bear on a claim."""

    told: float
    told_in_part: float
    """It tells that very event, and the claim adds a detail."""
    planned: float
    wished: float
    """Only hoped for or considered."""
    denied: float
    untold: float

    @property
    def ahead(self) -> float:
        return self.planned + self.wished


class Relation(NamedTuple):
    """The chance of each way in which a later telling can bear on an earlier one."""

    same: float
    another: float
    correction: float
    outcome: float
    new_value: float
    end: float
    unrelated: float


class Verifier(Protocol):
    def load(self) -> object:
        """The first use may download, which nobody should wait for under a lock."""

    def support(self, pairs: Sequence[tuple[Scene, str]]) -> list[Support]:
        """A claim is a row, a question, or the words for an event or a kind of event."""

    def relate(self, pairs: Sequence[tuple[Scene, Scene]]) -> list[Relation]:
        """The earlier telling comes first. Dates are left to code."""
