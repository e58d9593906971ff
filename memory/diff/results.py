"""What a comparison of extractors finds."""

import re
from collections import Counter
from importlib.resources import files
from typing import ClassVar, Literal

from pydantic import BaseModel

from yester.records.results import Passage
from yester.records.rows import EventRow, FactRow
from yester.records.spans import Span
from yester.records.statistics import Interval

# A word ends where no letter or digit follows, but for scripts that have no spaces.
_LETTER = r"[^\W\u3000-\U0010ffff]"
_NO_DETAILS = ("quote", "subject", "predicate", "attribute", "value", "time_english")


def described(row: EventRow | FactRow) -> str:
    said = (
        [row.predicate, row.status]
        if isinstance(row, EventRow)
        else [f"{row.attribute}: {row.value}"]
    )
    details = [words for name, words in row.written().items() if name not in _NO_DETAILS]
    return " ".join(" | ".join(filter(None, [row.subject, *said, *details])).split())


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
    source: str
    """The sentences that it quotes; for an invented quote, the turn that it names."""
    reason: str
    detail: str
    unsupported: list[str]
    """The row's words that the source lacks."""

    def pieces(self) -> list[tuple[str, bool]]:
        """The row in pieces, each with whether the source lacks it."""
        words = sorted(filter(None, self.unsupported), key=len, reverse=True)
        lacking = "|".join(map(re.escape, words)) or "(?!)"
        split = re.split(f"(?<!{_LETTER})({lacking})(?!{_LETTER})", self.text)
        pieces = [(piece, index % 2 == 1) for index, piece in enumerate(split)]
        if self.reason == "quote":
            pieces += [(", quoting ", False), (self.quote, True)]
        return pieces

    def marked(self, opening: str, closing: str) -> str:
        return "".join(
            f"{opening}{piece}{closing}" if lacks else piece for piece, lacks in self.pieces()
        )


class Miss(BaseModel):
    """What `extractor` lacks, in the words of the first that found it."""

    extractor: str
    found_by: list[str]
    text: str
    quote: str


class SessionDiff(BaseModel):
    """Groups are of the first run; inventions, misses and failures are of all runs."""

    name: str
    turns: list[Passage]
    groups: list[Group]
    invented: list[Invention]
    missed: list[Miss]
    failures: dict[str, str]

    @property
    def counts(self) -> str:
        counts = Counter(
            invented=len(self.invented), failed=len(self.failures), missed=len(self.missed)
        )
        counts.update(group.label for group in self.groups)
        return ", ".join(f"{what}: {count}" for what, count in counts.items() if count) or "no rows"


class Summary(BaseModel):
    """Totals over all runs."""

    name: str
    rows: int
    invented: int
    invention_rate: Interval | None
    missed: int
    miss_rate: Interval | None
    """Of all that any extractor found and the source supports, in sessions that did not fail."""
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
            self.missed,
            self.miss_rate.as_percent() if self.miss_rate else "-",
            self.failed,
            self.empty,
            f"{self.tokens:,}",
            f"{self.seconds:.1f}",
        )


class Diff(BaseModel):
    columns: ClassVar = (
        *("extractor", "rows", "invented", "invention rate", "missed", "miss rate"),
        *("failed", "empty", "tokens", "seconds"),
    )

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

    def missing_above(self, rate: float) -> list[str]:
        return [e.name for e in self.extractors if e.miss_rate and e.miss_rate.value > rate]

    @property
    def silent(self) -> list[str]:
        """Those that gave no row where there were some, and so have no invention rate."""
        return [e.name for e in self.extractors if e.missed and not e.rows]

    def html(self) -> str:
        """One page that needs no other file."""
        from jinja2 import Environment

        template = (files("yester.diff") / "report.html").read_text(encoding="utf-8")
        return Environment(autoescape=True).from_string(template).render(diff=self)
