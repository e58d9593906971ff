"""Finding a quote in a turn, whatever its whitespace, case and quotation marks."""

import re
from bisect import bisect_right
from functools import cached_property
from itertools import accumulate

_SIGNIFICANT = re.compile(r"[^\s\"'`´‘’‚“”„«»‹›*\u200b]+")
_EDGE_MARKS = ".,;:!?…-"
_LATIN_PAIR = re.compile(r"[0-9A-Za-zÀ-ɏ]{2}")


def _lower(text: str) -> str:
    # The dotted capital is the one letter that grows when lowered, which would shift offsets.
    lowered = text.replace("İ", "i").lower()
    return lowered.replace("–", "-").replace("—", "-").replace("ς", "σ")


def fold(text: str) -> str:
    """The text without what a copyist may change."""
    return _lower("".join(_SIGNIFICANT.findall(text))).strip(_EDGE_MARKS)


class QuoteFinder:
    """Searches one text. Each search starts at the last hit, so quotes in order cost one pass."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._last_hit = 0

    def find(self, quote: str) -> tuple[int, int] | None:
        found = self._find_from(quote, self._last_hit)
        if found is None and self._last_hit:
            found = self._find_from(quote, 0)
        if found is not None:
            self._last_hit = found[0]
        return found

    def _find_from(self, quote: str, offset: int) -> tuple[int, int] | None:
        return self._find_exact(quote.strip(), offset) or self._find_folded(fold(quote), offset)

    def _find_exact(self, quote: str, offset: int) -> tuple[int, int] | None:
        start = self._text.find(quote, offset) if quote else -1
        return self._whole_words(start, start + len(quote)) if start >= 0 else None

    def _find_folded(self, quote: str, offset: int) -> tuple[int, int] | None:
        folded, starts, folded_starts = self._folded
        at = folded_starts[max(0, bisect_right(starts, offset) - 1)] - 1
        while quote and (at := folded.find(quote, at + 1)) >= 0:
            if found := self._whole_words(self._unfold(at), self._unfold(at + len(quote) - 1) + 1):
                return found
        return None

    @cached_property
    def _folded(self) -> tuple[str, list[int], list[int]]:
        """The folded text, and where each of its pieces starts in the text and in itself."""
        pieces = _SIGNIFICANT.findall(self._text)
        starts = [piece.start() for piece in _SIGNIFICANT.finditer(self._text)]
        return _lower("".join(pieces)), starts, list(accumulate(map(len, pieces), initial=0))

    def _unfold(self, offset: int) -> int:
        _, starts, folded_starts = self._folded
        piece = bisect_right(folded_starts, offset) - 1
        return starts[piece] + offset - folded_starts[piece]

    def _whole_words(self, start: int, end: int) -> tuple[int, int] | None:
        """Refuse a hit that cuts a word: "paid 12" is not in "paid 120"."""
        cuts = any(edge and _LATIN_PAIR.match(self._text, edge - 1) for edge in (start, end))
        return None if cuts else (start, end)
