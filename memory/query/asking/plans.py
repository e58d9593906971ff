"""A question as a typed operation: what the grammar, a model and the public methods all make."""

from typing import Literal

from pydantic import BaseModel, ConfigDict

from yester.errors import InputError

LONGEST_QUESTION = 2000

Operation = Literal[
    "order",
    "between",
    "ago",
    "when",
    "during",
    "count",
    "latest",
    "duration",
    "value",
    "said",
    "whether",
    "why",
    "other",
]
TimeUnit = Literal["minutes", "hours", "days", "weeks", "months", "years"]
Pick = Literal["first", "second", "third", "last"]
PLACES: dict[Pick, int] = {"first": 0, "second": 1, "third": 2, "last": -1}
EVENTS_NAMED = {
    "between": 2,
    **dict.fromkeys(("ago", "when", "duration", "said", "whether", "why"), 1),
}


class Plan(BaseModel):
    """Holds the question's own words, and never a date or a number that was worked out."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    operation: Operation
    # Each named event on its own: "bought the bike".
    events: list[str] = []
    # What all the events have in common, or the sort of event or value that is sought.
    about: str | None = None
    # The short answer that is wanted, if one is: "who", "where", "which" or "amount".
    sought: str | None = None
    pick: Pick | None = None
    # For "did this come before that".
    side: Literal["before", "after", "either"] | None = None
    newest_first: bool = False
    unit: TimeUnit | None = None
    # Time words that limit the question: "in March", "last week".
    period: str | None = None
    # Events that limit it.
    before: str | None = None
    after: str | None = None
    planned: bool = False
    # A count is of things, which may be several at a time, and not of times.
    counts_things: bool = False

    @property
    def is_complete(self) -> bool:
        """Whether it names what its operation needs."""
        named = len(self.events)
        if self.operation == "order":
            return named > 1 or (not named and bool(self.about) and not self.side)
        if self.operation in ("count", "latest", "value"):
            return bool(self.about)
        needed = EVENTS_NAMED.get(self.operation)
        return (
            named == needed
            if needed
            else bool(self.about or self.period or self.before or self.after)
        )


def checked_text(text: str, longest: int = LONGEST_QUESTION) -> str:
    if not isinstance(text, str) or not text.strip():
        raise InputError("The question is empty.")
    if len(text) > longest:
        raise InputError(
            f"The question has {len(text):,} characters, over the limit of {longest:,}."
        )
    return text.encode(errors="replace").decode()
