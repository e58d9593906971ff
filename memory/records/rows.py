"""What an extractor returns: words copied from the source, and never a computed date."""

from typing import Literal

from pydantic import BaseModel, ConfigDict
from pydantic.json_schema import SkipJsonSchema

Status = Literal["happened", "planned", "denied", "cancelled"]
FactKind = Literal["current", "lasting", "preference", "goal", "instruction"]
"""A "current" attribute holds one value at a time; values of the other kinds stand side by side."""


class _Row(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    # Index into the excerpt's turns.
    turn: int
    quote: str
    # The speaker's name, else "user" or "assistant"; for others, "user's sister" or "Ilka".
    subject: str


class EventRow(_Row):
    # Whole without its context: pronouns replaced, time words left out.
    predicate: str
    time_phrase: str | None
    status: Status
    # Corrects the date of something told earlier, or moves a plan.
    revises: bool
    # These two are the tagger's alone: the words for how many, and that it is of the day said.
    quantity: SkipJsonSchema[str | None] = None
    is_today: SkipJsonSchema[bool] = False

    @property
    def body(self) -> list[str]:
        return [self.predicate]


class FactRow(_Row):
    attribute: str
    value: str
    # When the value began to hold.
    time_phrase: str | None
    kind: FactKind
    # Questions that the fact answers, for search.
    questions: list[str]

    @property
    def body(self) -> list[str]:
        return [self.attribute, self.value]


class Rows(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    events: list[EventRow]
    facts: list[FactRow]


def wording(row: EventRow | FactRow) -> str:
    """What a row claims, apart from its time and status."""
    if isinstance(row, EventRow):
        return f"{row.subject} {row.predicate}"
    return f"{row.subject}, {row.attribute}: {row.value}"
