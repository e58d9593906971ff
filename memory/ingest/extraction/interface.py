"""What every extractor takes and gives."""

from dataclasses import dataclass
from typing import Protocol

from yester.records.rows import Rows
from yester.records.transcript import Turn

CONTEXT_TURNS = 4
"""How many turns back an extractor may look for what "it" or "she" means."""


@dataclass(frozen=True, slots=True)
class Excerpt:
    """Consecutive turns of one session. Those before `first_new` are context and give no rows."""

    turns: tuple[Turn, ...]
    first_new: int = 0


@dataclass(frozen=True, slots=True)
class Extraction:
    """An extractor's rows as it returned them, with what they cost."""

    rows: Rows
    prompt_tokens: int = 0
    completion_tokens: int = 0
    warnings: tuple[str, ...] = ()
    """What the report should say of this session. Never holds transcript text."""


class Extractor(Protocol):
    @property
    def name(self) -> str:
        """Either "builtin" or the model's name."""

    @property
    def version(self) -> str:
        """The version of the prompt, or of the built-in rules."""

    @property
    def concurrency(self) -> int:
        """How many excerpts may be extracted at once, on threads."""

    def extract(self, excerpt: Excerpt) -> Extraction:
        """Raise SessionFailedError or RunStoppedError; a failure is never an empty result."""
