"""What a comparison of extractors finds."""

import re
from collections import Counter
from importlib.resources import files
from typing import Literal

from pydantic import BaseModel

from yester.records.results import Passage
from yester.records.spans import Span
from yester.records.statistics import Interval


class ComparedRow(BaseModel):
    extractor: str
    text: str
    quote: str
    span: Span


class Group(BaseModel):
    """One event or fact, as each extractor that found it has it."""

    kind: Literal["shared", "dates", "some"]
    rows: list[ComparedRow]

    @property
    def label(self) -> str:
        return {"shared": "shared", "dates": "dates differ", "some": "not in all"}[self.kind]


class Invention(BaseModel):
    extractor: str
    text: str
    quote: str
    reason: str
    detail: str
    unsupported: list[str]
    """The row's words that the source lacks."""

    def pieces(self) -> list[tuple[str, bool]]:
        """The row in pieces, each with whether the source lacks it."""
        if self.reason == "quote":
            return [(f"{self.text}, quoting ", False), (self.quote, True)]
        lacking = "|".join(map(re.escape, self.unsupported)) or "(?!)"
        pieces = re.split(rf"(?<!\w)({lacking})", self.text)
        return [(piece, index % 2 == 1) for index, piece in enumerate(pieces)]

    def marked(self, opening: str, closing: str) -> str:
        return "".join(
            f"{opening}{piece}{closing}" if lacks else piece for piece, lacks in self.pieces()
        )


class SessionDiff(BaseModel):
    """Groups are of the first run; inventions and failures are of all runs."""

    name: str
    turns: list[Passage]
    groups: list[Group]
    invented: list[Invention]
    failures: dict[str, str]


class Summary(BaseModel):
    """Totals over all runs."""

    name: str
    rows: int
    invented: int
    invention_rate: Interval | None
    failed: int
    empty: int
    tokens: int
    seconds: float
    self_agreement: float | None
    """The share of rows that two of its own runs have in common."""

    def cells(self) -> tuple[object, ...]:
        rate = self.invention_rate.as_percent() if self.invention_rate else "no rows"
        return (
            self.name,
            self.rows,
            self.invented,
            rate,
            self.failed,
            self.empty,
            f"{self.tokens:,}",
            f"{self.seconds:.1f}",
        )


class Diff(BaseModel):
    extractors: list[Summary]
    sessions: list[SessionDiff]
    verdicts: list[str]

    @property
    def overlap(self) -> str:
        counts = Counter(group.kind for session in self.sessions for group in session.groups)
        return (
            f"Kept rows: {counts['shared']} shared, {counts['dates']} with different "
            f"dates, {counts['some']} not found by all."
        )

    def above(self, rate: float) -> list[str]:
        return [
            e.name for e in self.extractors if e.invention_rate and e.invention_rate.value > rate
        ]

    def html(self) -> str:
        """One page that needs no other file."""
        from jinja2 import Environment

        template = (files("yester.diff") / "report.html").read_text(encoding="utf-8")
        return Environment(autoescape=True).from_string(template).render(diff=self)
