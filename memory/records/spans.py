"""The days in which something happened."""

from datetime import date, time
from typing import Literal, NamedTuple, Self

from pydantic import BaseModel, ConfigDict

Precision = Literal[
    "day", "weekend", "week", "month", "season", "quarter", "year", "range", "about", "open"
]
"""How the words fix a span. Only "about" ("three weeks ago") makes `best` a real guess."""

DateOrder = Literal["MDY", "DMY"]
Tense = Literal["past", "future"]


class Locale(NamedTuple):
    """What "04/03", "last summer" and "Thanksgiving" mean where the speaker lives."""

    date_order: DateOrder = "MDY"
    southern: bool = False
    country: str | None = None


class Hours(NamedTuple):
    """The earliest and the latest time of day at which something happened."""

    first: time
    last: time


class Span(BaseModel):
    """Inclusive dates, None at an open end; `best` is the likeliest day, None if open."""

    model_config = ConfigDict(frozen=True)

    first: date | None = None
    last: date | None = None
    best: date | None = None

    @classmethod
    def of(cls, first: date | None, last: date | None, best: date | None = None) -> Self:
        """Build a span whose best day is the middle unless a likelier one is given."""
        if first is None or last is None:
            return cls(first=first, last=last)
        middle = first + (last - first) // 2
        return cls(first=first, last=last, best=min(max(best or middle, first), last))

    @classmethod
    def day(cls, day: date) -> Self:
        return cls(first=day, last=day, best=day)

    @property
    def days(self) -> int | None:
        """How many days the span covers, None if it is open."""
        return (self.last - self.first).days + 1 if self.first and self.last else None

    def gap(self, other: "Span") -> int:
        """Days from the end of the earlier span to the start of the later; 0 if they overlap."""
        later_start = max(self.first or date.min, other.first or date.min)
        earlier_end = min(self.last or date.max, other.last or date.max)
        return max(0, (later_start - earlier_end).days)

    def overlaps(self, other: "Span") -> bool:
        return self.gap(other) == 0

    def __str__(self) -> str:
        if self.first is None:
            return f"by {self.last}" if self.last else "undated"
        if self.last is None:
            return f"from {self.first}"
        return str(self.first) if self.first == self.last else f"{self.first} to {self.last}"
