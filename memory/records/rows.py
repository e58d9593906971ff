"""What an extractor returns: words copied from the source, and never a computed date."""

from typing import Literal

from pydantic import BaseModel, ConfigDict
from pydantic.json_schema import SkipJsonSchema

Status = Literal["happened", "planned", "denied", "cancelled"]
FactKind = Literal["current", "lasting", "preference", "goal", "instruction", "decision"]
ONE_VALUED: tuple[FactKind, ...] = ("current", "decision")
"""These hold one value at a time; values of the other kinds stand side by side."""
Verdict = Literal["supported", "speaker", "negation", "status", "time", "predicate"]
"""What a named model found of a row that the local verifier cannot read, or rejected."""

_WRITTEN = (
    *("quote", "subject", "predicate", "attribute", "value", "reason", "quantity", "counts_from"),
    *("time_phrase", "time_english", "end_phrase", "time_of_day", "repeats"),
)


class _Row(BaseModel):
    # A field added after release 0.1.0 has a default, which a mention's id leaves out.

    model_config = ConfigDict(extra="forbid", frozen=True)

    # Index into the excerpt's turns.
    turn: int
    quote: str
    # The speaker's name, else "user" or "assistant"; for others, "user's sister" or "Ilka".
    subject: str
    verdict: SkipJsonSchema[Verdict | None] = None

    def written(self) -> dict[str, str]:
        """Each field that holds an extractor's own words, or words that it copied."""
        fields = ((name, getattr(self, name, None)) for name in _WRITTEN)
        return {name: words for name, words in fields if words}


class EventRow(_Row):
    # Whole without its context: pronouns replaced, time words left out.
    predicate: str
    time_phrase: str | None
    time_english: str | None = None
    status: Status
    # Corrects the date of something told earlier, or moves a plan.
    revises: bool
    # The event that "two days later" counts from, named in full.
    counts_from: str | None = None
    # These four are in English, whatever the source's language.
    end_phrase: str | None = None
    time_of_day: str | None = None
    repeats: str | None = None
    quantity: str | None = None
    # With no time words, it is of the day said.
    is_today: bool = False

    @property
    def body(self) -> list[str]:
        return [self.predicate]


class FactRow(_Row):
    attribute: str
    value: str
    # When the value began to hold, or when it ended if it has.
    time_phrase: str | None
    time_english: str | None = None
    kind: FactKind
    # Why a decision was made, in the source's words.
    reason: str | None = None
    ended: bool = False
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
