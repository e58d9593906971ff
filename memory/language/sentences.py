"""Where sentences begin and end."""

import re
from collections.abc import Iterator

from yester.language.lexicon import words

LONGEST_SENTENCE = 600
"""Characters after which text with no full stop is divided at a space, to keep work linear."""

_BOUNDARY = re.compile(r"""[.!?…]{1,9}["'”’)\]]{0,3}(?=\s)|[。！？]{1,9}[」』”）]{0,3}|\n""")
_LAST_WORD = re.compile(r"[\w.]+$")


def split_sentences(text: str) -> list[tuple[int, int]]:
    """The offsets of each sentence, without the space around it. A line break ends one too."""
    ends = [found.end() for found in _BOUNDARY.finditer(text) if _ends_sentence(text, found)]
    return [
        piece
        for start, end in zip([0, *ends], [*ends, len(text)], strict=True)
        for piece in _pieces(text, start, end)
    ]


def _ends_sentence(text: str, boundary: re.Match[str]) -> bool:
    at = boundary.start()
    before = boundary[0] == "." and _LAST_WORD.search(text, max(0, at - 12), at)
    if not before:
        return True
    word = before[0]
    if word.lower() in words("abbreviation_before_number"):
        return not text[at + 2 : at + 3].isdigit()
    is_initial = len(word) == 1 and word.isupper() and word != "I"
    return not is_initial and word.lower() not in words("abbreviation")


def _pieces(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    while start < end:
        stop = end
        if end - start > LONGEST_SENTENCE:
            space = text.rfind(" ", start + 1, start + LONGEST_SENTENCE)
            stop = space if space > 0 else start + LONGEST_SENTENCE
        piece = text[start:stop]
        if stripped := piece.strip():
            first = stop - len(piece.lstrip())
            yield first, first + len(stripped)
        start = stop
