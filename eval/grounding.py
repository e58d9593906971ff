"""Scores the grounding check on labelled rows."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from pydantic import BaseModel, ValidationError

from yester.errors import InputError
from yester.ingest.extraction.interface import Excerpt
from yester.ingest.grounding import Rejection, ground
from yester.models.verifier import Verifier
from yester.records.rows import EventRow, FactRow, Rows
from yester.records.transcript import Role, Turn

FAITHFUL = "faithful"
"""The label of a true row; any other label names a kind of invention."""


class CaseTurn(BaseModel):
    role: Role
    name: str | None = None
    text: str


class GroundingCase(BaseModel):
    """One line of the file: a row, its source, and whether or how the row is untrue."""

    turns: list[CaseTurn]
    row: EventRow | FactRow
    label: str


@dataclass(frozen=True, slots=True)
class Score:
    """How many rows of each label there were, and how many of them were rejected."""

    rows: Counter[str] = field(default_factory=Counter)
    rejected: Counter[str] = field(default_factory=Counter)

    def __str__(self) -> str:
        planted = sorted(label for label in self.rows if label != FAITHFUL)
        groups: dict[str, list[str]] = {FAITHFUL: [FAITHFUL], "all inventions": planted}
        groups |= {f"  {label}": [label] for label in planted}
        return "\n".join(self._line(title, labels) for title, labels in groups.items() if labels)

    def _line(self, title: str, labels: list[str]) -> str:
        rows = sum(self.rows[label] for label in labels)
        rejected = sum(self.rejected[label] for label in labels)
        share = f" ({rejected / rows:.1%})" if rows else ""
        return f"{title:<24}{rejected} of {rows} rejected{share}"


def read_cases(path: Path) -> Iterator[GroundingCase]:
    with path.open("rb") as lines:
        for number, line in enumerate(lines, 1):
            try:
                if line.strip():
                    yield GroundingCase.model_validate_json(line)
            except ValidationError as error:
                raise InputError(f"{path}, line {number}: {error}") from error


def check(turns: list[CaseTurn], row: EventRow | FactRow, verifier: Verifier) -> Rejection | None:
    """Ground one row. The label is no argument, so the checker cannot see it."""
    stored = [Turn(str(i), "case", i, t.role, t.name, None, t.text) for i, t in enumerate(turns)]
    events, facts = ([row], []) if isinstance(row, EventRow) else ([], [row])
    grounding = ground(Rows(events=events, facts=facts), Excerpt(tuple(stored)), verifier)
    return next(iter(grounding.rejected), None)


def score_grounding(path: Path, verifier: Verifier) -> Score:
    score = Score()
    for case in read_cases(path):
        score.rows[case.label] += 1
        score.rejected[case.label] += check(case.turns, case.row, verifier) is not None
    if not score.rows:
        raise InputError(f"{path} holds no rows")
    return score
