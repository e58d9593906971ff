"""Whether a text has a word, allowing for inflection, spelling and short forms."""

from collections.abc import Iterable
from functools import cached_property
from itertools import pairwise

from rapidfuzz import process
from rapidfuzz.distance import OSA

from yester.ingest.grounding.words import Word
from yester.language.lexicon import readings
from yester.language.synonyms import related

_SHORTEST_CLIPPING = 3
_SHORTEST_TYPO = 5
_SHORTEST_ROOT = 5
_LONGEST_ACRONYM = 5


class Vocabulary:
    """`word in vocabulary` asks for the same word; `resembles` also takes its other spellings."""

    def __init__(self, words: Iterable[Word]) -> None:
        self._words = [word for word in words if not word.is_mark]
        self._terms = {word.term for word in self._words}

    def __contains__(self, word: Word) -> bool:
        return word.term in self._terms

    def has_synonym(self, word: Word) -> bool:
        return not self._terms.isdisjoint(related("groups").get(word.term, ()))

    def resembles(self, word: Word) -> bool:
        plain = word.plain
        if word in self or plain in self._joined:
            return True
        if not plain.isalpha():
            return False
        if not plain.isascii() and _is_unspaced(plain):
            return any(plain in other for other in self._plains)
        return self._has_clipping(plain) or self._has_typo(plain) or self._has_root(plain)

    def spells_out(self, word: Word) -> bool:
        """ "NYC" for "New York City"."""
        is_acronym = word.text.isupper() and 1 < len(word.text) <= _LONGEST_ACRONYM
        return is_acronym and word.plain in self._initials

    def _has_clipping(self, plain: str) -> bool:
        """ "Mel" for "Melanie", or the reverse. A dictionary word is no clipping: "car",
        "carpet".
        """
        starts = (plain[:size] for size in range(_SHORTEST_CLIPPING, min(len(plain), 12)))
        if any(start in self._odd for start in starts):
            return True
        is_short_form = len(plain) >= _SHORTEST_CLIPPING and not readings(plain)
        return is_short_form and any(other.startswith(plain) for other in self._plains)

    def _has_typo(self, plain: str) -> bool:
        if len(plain) < _SHORTEST_TYPO:
            return False
        near = process.extractOne(plain, self._odd, scorer=OSA.distance, score_cutoff=1)
        return near is not None

    def _has_root(self, plain: str) -> bool:
        """ "Volunteering" for "voluntary": a long start in common."""
        return len(plain) > _SHORTEST_ROOT and plain[: _SHORTEST_ROOT + 1] in self._roots

    @cached_property
    def _plains(self) -> set[str]:
        return {word.plain for word in self._words}

    @cached_property
    def _odd(self) -> set[str]:
        content = {word.plain for word in self._words if word.is_content}
        return {plain for plain in content if not readings(plain)}

    @cached_property
    def _roots(self) -> set[str]:
        return {plain[: _SHORTEST_ROOT + 1] for plain in self._plains}

    @cached_property
    def _joined(self) -> set[str]:
        return {one.plain + other.plain for one, other in pairwise(self._words)}

    @cached_property
    def _initials(self) -> str:
        return "".join(word.plain[0] if word.is_capitalised else " " for word in self._words)


def _is_unspaced(plain: str) -> bool:
    """Scripts from Thai onwards run words or their endings together."""
    return max(plain) >= "\u0e00"
