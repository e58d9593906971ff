"""One telling of an event or a fact: a grounded row with its date resolved."""

from dataclasses import dataclass
from datetime import date
from typing import Generic, NamedTuple, TypeVar

from yester.records.results import Dated, Receipt
from yester.records.rows import EventRow, FactRow
from yester.records.spans import Hours, Precision, Span, Tense
from yester.records.transcript import Turn

Row = TypeVar("Row", EventRow, FactRow)


class Extent(NamedTuple):
    """How many things and times an event stands for. None where the words leave it open."""

    things: int | None = 1
    times: int | None = 1
    days: list[date] | None = None
    """Those on which a recurring event fell."""


@dataclass(frozen=True, slots=True)
class Grounded(Generic[Row]):
    """A row that its source supports: the quote is `turn.text[start:end]`."""

    row: Row
    turn: Turn
    start: int
    end: int


@dataclass(frozen=True, slots=True)
class Mention:
    """`id` is a hash of the turn, the offsets and the row's words, so it names `text` too."""

    id: str
    row: EventRow | FactRow
    receipt: Receipt
    position: int
    said_on: date | None
    tense: Tense
    span: Span
    precision: Precision
    dated: Dated
    ongoing: bool = False
    date_order_assumed: bool = False
    anchor: str | None = None
    """The event that this one is dated against ("two days before the offsite")."""
    hours: Hours | None = None
    extent: Extent = Extent()  # noqa: RUF009 - it is immutable
    pinned: bool = False
    """The user set this date or status by hand, so no other telling overrides it."""
    lead_in: str = ""
    """The words of its turn just before the quote."""

    @property
    def is_event(self) -> bool:
        return isinstance(self.row, EventRow)

    @property
    def text(self) -> str:
        """What is embedded and searched."""
        row = self.row
        if isinstance(row, FactRow):
            return " ".join([row.subject, *row.body, *filter(None, [row.reason]), *row.questions])
        return (
            row.predicate
            if row.subject == self.receipt.speaker
            else f"{row.subject} {row.predicate}"
        )
