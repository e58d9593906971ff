"""Counting tokens without the model's tokenizer, and capping what a run spends."""

import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from yester.errors import InputError, TokenCapError

BYTES_A_TOKEN = 4
# What tokenizers seldom merge with its neighbour: a word, three digits, two ideographs, marks.
_PIECE = re.compile(r"[^\W\d_\u3000-\U0010ffff]+|\d{1,3}|[\u3000-\U0010ffff]{1,2}|[^\w\s]+")
_LEAST_SHARE_READ = 0.85
# No context is this small, so a lower count is a placeholder from a server that does not count.
_SMALLEST_CONTEXT = 256
_USUAL_CONTEXTS = frozenset(2**power - spare for power in range(11, 21) for spare in (0, 1))


def estimate_tokens(text: str) -> int:
    return -(-len(text.encode(errors="replace")) // BYTES_A_TOKEN)


def was_shortened(prompt: str, tokens_read: int) -> bool:
    """Whether the server counted too few tokens for the prompt, or just as many as fit."""
    fewest = min(len(_PIECE.findall(prompt)), estimate_tokens(prompt))
    too_few = _SMALLEST_CONTEXT <= tokens_read < fewest * _LEAST_SHARE_READ
    return too_few or tokens_read in _USUAL_CONTEXTS


class TokenBudget:
    """Tokens spent so far, failed calls included. Calls in flight hold their estimates."""

    def __init__(self, cap: int | None) -> None:
        if cap is not None and cap < 0:
            raise InputError(f"The token cap cannot be negative, and {cap} was given.")
        self._cap = cap
        self._held = 0
        self._changed = threading.Condition()
        self.spent = 0

    @contextmanager
    def holding(self, tokens: int) -> Iterator[None]:
        """Keep room for one call, or stop the run if there is none."""
        with self._changed:
            self._changed.wait_for(lambda: self.fits(self._held + tokens) or not self._held)
            self.require(tokens)
            self._held += tokens
        try:
            yield
        finally:
            with self._changed:
                self._held -= tokens
                self._changed.notify_all()

    def spend(self, tokens: int) -> None:
        with self._changed:
            self.spent += tokens

    def require(self, tokens: int) -> None:
        if not self.fits(tokens):
            raise TokenCapError(
                f"The token cap of {self._cap:,} is reached: {self.spent:,} are spent, and "
                f"the next call needs about {tokens:,}. Run again to go on."
            )

    def fits(self, tokens: int) -> bool:
        return self._cap is None or self.spent + tokens <= self._cap
