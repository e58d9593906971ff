"""What grounding says of rows."""

from dataclasses import dataclass, field
from typing import Literal

from yester.records.mentions import Grounded
from yester.records.rows import EventRow, FactRow

Objection = Literal[
    "quote",
    "context",
    "duplicate",
    "empty",
    "malformed",
    "time",
    "name",
    "number",
    "speaker",
    "negation",
    "status",
    "instruction",
    "predicate",
]
INVENTIONS: frozenset[Objection] = frozenset(
    ["quote", "time", "name", "number", "speaker", "negation", "status", "instruction", "predicate"]
)
"""The reasons that mean a row is untrue to its source; the others mean it is merely of no use."""


@dataclass(frozen=True, slots=True)
class Rejection:
    """A row that was not kept. `unsupported` holds the row's words that the source lacks."""

    row: EventRow | FactRow
    reason: Objection
    detail: str
    unsupported: list[str] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class Grounding:
    kept: list[Grounded[EventRow] | Grounded[FactRow]]
    rejected: list[Rejection]
