"""What a memory returns."""

from datetime import date, datetime
from typing import Literal

from pydantic import BaseModel

from yester.records.rows import FactKind, Status
from yester.records.spans import Precision, Span
from yester.records.transcript import Role, Turn, Work

Dated = Literal["stated", "implied", "undated"]
"""Whether the words gave the date, only implied it ("just", the past tense), or nothing does."""

Depth = Literal["facts", "sources"]
Unit = Literal["days", "weeks", "months", "years", "hours", "minutes", "count"]


class Receipt(BaseModel):
    """Where something was said: `quote` is the turn's text from `start` to `end`."""

    session_id: str
    turn_id: str
    speaker: str
    role: Role
    said_at: datetime | None
    quote: str
    start: int
    end: int
    extractor: str
    extractor_version: str
    project: str | None = None
    corrected: bool = False
    """The user has set this telling's date or status."""

    @classmethod
    def of(cls, turn: Turn, start: int, end: int, extractor: str, version: str) -> "Receipt":
        return cls(
            session_id=turn.session_id,
            turn_id=turn.id,
            speaker=turn.speaker,
            role=turn.role,
            said_at=turn.said_at,
            quote=turn.text[start:end],
            start=start,
            end=end,
            extractor=extractor,
            extractor_version=version,
            project=turn.project,
        )


class Event(BaseModel):
    """One occurrence, however often it was told. `said_at` and `quote` are of the dating words."""

    id: str
    subject: str
    predicate: str
    status: Status
    span: Span
    at: datetime | None = None
    """Where the time of day is known."""
    precision: Precision
    dated: Dated
    time_phrase: str | None
    time_words: str | None = None
    """What the date grammar read: the time words in English, with any recurrence and hour."""
    things: int | None = 1
    times: int | None = 1
    """How many things and times it stands for. None where the words leave that open."""
    ongoing: bool
    """The span is when it began ("for three weeks now"), and it still went on when said."""
    date_order_assumed: bool
    """The date could be read two ways ("04/03"), and the space's date order decided."""
    said_at: datetime | None
    quote: str
    receipts: list[Receipt]
    project: str | None = None


class Fact(BaseModel):
    """A value and the span in which it held; the span's end is open while it still does."""

    id: str
    subject: str
    attribute: str
    value: str
    kind: FactKind
    span: Span
    superseded: bool
    """It was replaced, or has ended."""
    reason: str | None = None
    """Why a decision was made, in the source's words."""
    receipts: list[Receipt]
    project: str | None = None
    """The project inside which it holds. A fact about the person has none, and holds in all."""


class DayCount(BaseModel):
    day: date | None
    events: int


class Project(BaseModel):
    name: str
    sessions: int
    last_said: datetime | None


class RecapEntry(BaseModel):
    """One line of a recap. `id` is its event's or its decision's, which `source` opens."""

    id: str
    project: str | None
    day: date
    at: datetime | None
    kind: Work | Literal["event", "decision"]
    text: str
    source: str
    """Such as "commit 7be65cb", or else the id."""


class Recap(BaseModel):
    """`entries` are by project, then by day, then in the order said."""

    text: str
    since: date | None
    until: date | None
    entries: list[RecapEntry]
    left_out: int
    """Lines for which a busy day had no room."""


class Answer(BaseModel):
    """A computed answer. `text` shows the working, and `sql` is the query that did it."""

    status: Literal["answered", "unknown", "undecided"]
    value: str | int | float | Span | list[str] | None = None
    unit: Unit | None = None
    text: str
    events: list[Event] = []
    facts: list[Fact] = []
    sql: str | None = None


class Passage(BaseModel):
    """One whole turn. `marks` are the offsets of the quotes that were asked about."""

    turn_id: str
    session_id: str
    position: int
    speaker: str
    role: Role
    said_at: datetime | None
    text: str
    marks: list[tuple[int, int]] = []
    project: str | None = None

    @classmethod
    def of(cls, turn: Turn) -> "Passage":
        shared = {name: getattr(turn, name) for name in cls.model_fields if hasattr(turn, name)}
        return cls(turn_id=turn.id, **shared)


class Source(BaseModel):
    """The conversation around a row or a turn. `text` has it fenced, for a prompt."""

    text: str
    passages: list[Passage]


class Context(BaseModel):
    """What `recall` found. `text` is for a prompt, and the other fields say what is in it."""

    text: str
    tokens: int
    answer: Answer | None
    """The computed answer, for a question about order or elapsed time."""
    passages: list[Passage]
    row_ids: list[str]
    """The events and facts in the text; `source` opens the conversation around each."""
    left_out: int
    """Good matches that the budget had no room for."""
