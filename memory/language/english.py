"""Whether a text is English, which is all that the local models read."""

import re
from itertools import islice

from yester.language.bigrams import UNSPACED
from yester.language.lexicon import readings, words

_SAMPLED_WORDS = 200
_LETTERS_A_CHARACTER = 3
"""What a Chinese or Japanese character says, in Latin letters."""
_CODE = re.compile(r"^ {0,3}(```|~~~).*?(?:^ {0,3}\1|\Z)|`[^`\n]*`", re.MULTILINE | re.DOTALL)
_LETTERS = re.compile(r"[^\W\d_]+")


def is_english(text: str) -> bool:
    """Names say nothing of the language, and neither do single letters."""
    found = _LETTERS.finditer(_CODE.sub(" ", text.lstrip()[: 50 * _SAMPLED_WORDS]))
    sample = [match[0] for match in islice(found, _SAMPLED_WORDS)]
    unspaced = sum(map(len, UNSPACED.findall(" ".join(sample))))
    letters = sum(map(len, sample)) + (_LETTERS_A_CHARACTER - 1) * unspaced
    if 2 * sum(len(word) for word in sample if word.isascii()) < letters:
        return False
    known = [word.lower() in words("function") or bool(readings(word.lower())) for word in sample]
    telling = [
        is_known
        for word, is_known in zip(sample, known, strict=True)
        if word[1:] and (is_known or word.islower())
    ]
    return 2 * sum(telling) >= len(telling)
