"""Knowing a text again, whichever redaction rules were in force when it was stored.

No hash can do that: one that covers a secret lets it be guessed, and one that leaves it out
depends on the rules. So each mark in a stored text stands for whatever the source has there.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Generic, TypeVar

from yester.ingest.redaction import MARK

T = TypeVar("T")
_FILED_CHARACTERS = 12


@dataclass(frozen=True, slots=True)
class Wording:
    given: str
    redacted: str
    spellings: frozenset[str]
    """As given, and as each known set of rules leaves it."""

    @classmethod
    def of(cls, given: str, redacted: str, *others: str) -> "Wording":
        spellings = frozenset(text.strip() for text in (given, redacted, *others))
        return cls(given.strip(), redacted.strip(), spellings)

    def is_stored_as(self, stored: str) -> bool:
        stored = stored.strip()
        if stored in self.spellings:
            return True
        if stored == MARK or not (spans := hidden_spans(stored, self.given)):
            return False
        # Nothing bounds a mark at either end, so it must not swallow words that were added.
        open_ends = [
            *(spans[:1] if stored.startswith(MARK) > self.redacted.startswith(MARK) else ()),
            *(spans[-1:] if stored.endswith(MARK) > self.redacted.endswith(MARK) else ()),
        ]
        return not any(self.given[start:end].split()[1:] for start, end in open_ends)


def hidden_spans(redacted: str, text: str) -> list[tuple[int, int]] | None:
    """What each mark stands for in `text`; None if it is not a redaction of that text."""
    head, *rest = redacted.split(MARK)
    if not rest:
        return [] if redacted == text else None
    if not (text.startswith(head) and text.endswith(rest[-1])):
        return None
    spans, at, end = [], len(head), len(text) - len(rest[-1])
    for piece in rest[:-1]:
        if (found := text.find(piece, at + 1, end)) < 0:
            return None
        spans.append((at, found))
        at = found + len(piece)
    return [*spans, (at, end)] if at < end else None


class ByText(Generic[T]):
    """Things filed under stored texts, and found by what a source says."""

    def __init__(self) -> None:
        self._exact: dict[str, list[T]] = defaultdict(list)
        self._marked: dict[str, list[tuple[str, T]]] = defaultdict(list)

    def add(self, stored: str, item: T) -> None:
        stored = stored.strip()
        self._exact[stored].append(item)
        if MARK in stored:
            self._marked[stored.partition(MARK)[0][:_FILED_CHARACTERS]].append((stored, item))

    def find(self, wording: Wording) -> Iterator[T]:
        """Exact spellings first, and of each the latest."""
        for spelling in sorted(wording.spellings):
            yield from reversed(self._exact.get(spelling, ()))
        for length in range(min(len(wording.given), _FILED_CHARACTERS) + 1) if self._marked else ():
            for stored, item in self._marked.get(wording.given[:length], ()):
                if stored not in wording.spellings and wording.is_stored_as(stored):
                    yield item
