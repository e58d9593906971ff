"""A question as a typed operation: what the grammar, a model and the public methods all make."""

from typing import Literal

from pydantic import BaseModel, ConfigDict

Operation = Literal[
    "order", "between", "ago", "when", "during", "count", "latest", "duration", "value", "other"
]
TimeUnit = Literal["days", "weeks", "months", "years"]
Pick = Literal["first", "last"]


class Plan(BaseModel):
    """Holds the question's own words, and never a date or a number that was worked out."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    operation: Operation
    # Each named event on its own: "bought the bike".
    events: list[str] = []
    # What all the events have in common, or the sort of event or value that is sought.
    about: str | None = None
    # The sort of thing that answers: "city", "version", "who".
    sought: str | None = None
    pick: Pick | None = None
    newest_first: bool = False
    unit: TimeUnit | None = None
    # Time words that limit the question: "in March", "last week".
    period: str | None = None
    # Events that limit it.
    before: str | None = None
    after: str | None = None
    planned: bool = False
