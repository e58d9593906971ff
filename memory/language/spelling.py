"""Slips of the finger, which the trained models do not read past."""

import re
from collections.abc import Callable
from functools import cache

from rapidfuzz import process
from rapidfuzz.distance import OSA

from yester.language.frequencies import commonest
from yester.language.lexicon import is_unknown

_WORD = re.compile(r"(?<![\w'’./-])[a-z]{5,}(?![\w'’/-])")
_COMMON_WORDS = 15_000


def mended(text: str, was_said: Callable[[str], bool]) -> str:
    """A word that is in no dictionary, and was never said, becomes a common one a slip away."""

    def nearest(found: re.Match[str]) -> str:
        word = found[0]
        if not is_unknown(word) or was_said(word):
            return word
        near = process.extractOne(word, _common(), scorer=OSA.distance, score_cutoff=1)
        return near[0] if near else word

    return _WORD.sub(nearest, text)


@cache
def _common() -> list[str]:
    return commonest(_COMMON_WORDS)
