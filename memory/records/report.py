"""What a run did, and how far it has got."""

from collections.abc import Callable, Iterator
from typing import Literal, NamedTuple

from pydantic import BaseModel, computed_field

State = Literal["done", "empty", "failed", "pending"]
_SHOWN_REASONS = 20


class Reason(BaseModel):
    """Why a session, a line or a file did not go in. Never holds transcript text."""

    kind: Literal["failed", "pending", "unrecognised"]
    source: str
    cause: str
    file: str | None = None
    """The file on disk that holds a bad line or member."""


class Report(BaseModel):
    """The first five counts are of sessions. A bad line or file counts as one that failed."""

    done: int = 0
    empty: int = 0
    """Extracted without fault, and no row was kept."""
    failed: int = 0
    pending: int = 0
    skipped: int = 0
    """Nothing in them was new."""
    unrecognised: int = 0
    """Files in no known format."""
    reread: int = 0
    """Unchanged files, read once more for words that an earlier release missed."""
    turns: int = 0
    """Newly stored."""
    kept: int = 0
    rejected: int = 0
    undated: int = 0
    """Kept rows that have no date at all, since their turn has no time."""
    prompt_tokens: int = 0
    completion_tokens: int = 0
    estimated_calls: int | None = None
    """Only in a dry run, where `pending` and `turns` are what a real run would take on."""
    estimated_tokens: int | None = None
    stopped: str | None = None
    """The fault that ended the run early, such as a bad key. Reaching the token cap is none."""
    reasons: list[Reason] = []
    warnings: list[str] = []

    @computed_field  # type: ignore[prop-decorator]
    @property
    def tokens(self) -> int:
        return self.prompt_tokens + self.completion_tokens

    @computed_field  # type: ignore[prop-decorator]
    @property
    def ok(self) -> bool:
        return not self.failed and not self.stopped

    def lines(self) -> Iterator[str]:
        counts = self.model_dump(include={"done", "empty", "failed", "pending", "skipped"})
        yield f"Sessions: {', '.join(f'{count:,} {state}' for state, count in counts.items())}."
        if self.estimated_calls is None:
            yield f"Rows: {self.kept:,} kept, {self.rejected:,} rejected, {self.undated:,} undated."
            yield f"New turns: {self.turns:,}. Tokens: {self.tokens:,}."
        else:
            yield (
                f"A run would make {self.estimated_calls:,} calls, for about "
                f"{self.estimated_tokens:,} tokens."
            )
        if self.unrecognised:
            yield f"Unrecognised files: {self.unrecognised:,}."
        for kind in ("failed", "pending", "unrecognised"):
            reasons = [reason for reason in self.reasons if reason.kind == kind]
            shown = reasons[: 1 if kind == "pending" else _SHOWN_REASONS]
            yield from (f"{kind.capitalize()}: {reason.source}: {reason.cause}" for reason in shown)
            if reasons[len(shown) :]:
                yield f"And {len(reasons) - len(shown):,} more; --json lists them."
        yield from (f"Warning: {warning}" for warning in self.warnings)
        if self.stopped:
            yield f"Stopped: {self.stopped}"


class Progress(NamedTuple):
    stage: Literal[
        "reading",
        "waiting",
        "extracting",
        "relating",
        "rebuilding",
        "indexing",
        "scoring",
        "timing",
    ]
    finished: int
    total: int | None


OnProgress = Callable[[Progress], None]


def no_progress(_: Progress) -> None:
    """The listener for callers who give none."""
