"""The words of a text that carry its meaning, in a form that inflection does not change."""

import re
import unicodedata
from functools import lru_cache

import Stemmer

from yester.language.bigrams import with_bigrams
from yester.language.lexicon import lemma, words

_WORD = re.compile(r"\d+(?:[.,:]\d+)+[a-z]*|[^\W_]+(?:'[a-z]{1,2}\b)?")
_CLITIC = re.compile(r"'(?:s|m|d|re|ve|ll)$")
_ACCENT = re.compile("[\u0300-\u036f]")


def plain_words(text: str) -> list[str]:
    """Every word, in lower case, without accents or endings such as 's."""
    folded = text.replace("’", "'").casefold()
    if not folded.isascii():
        folded = _ACCENT.sub("", unicodedata.normalize("NFKD", with_bigrams(folded)))
    return [_CLITIC.sub("", word) if "'" in word else word for word in _WORD.findall(folded)]


def points_back(text: str) -> bool:
    """Whether it has a word such as "it" or "another"."""
    return not words("pointing").isdisjoint(plain_words(text))


def spelt_words(text: str) -> list[str]:
    """Every word, as it is written."""
    return _WORD.findall(text)


def content_words(text: str) -> list[str]:
    """The plain words that are more than grammar."""
    function_words = words("function")
    return [word for word in plain_words(text) if word not in function_words]


@lru_cache(100_000)
def term(word: str) -> str:
    """One form for "renewed", "renews" and "renewal", or for "bought" and "buying"."""
    # A stemmer holds state, so threads cannot share one.
    stem: str = Stemmer.Stemmer("english", 0).stemWord(lemma(word))
    return stem


def terms(text: str) -> list[str]:
    return [term(word) for word in content_words(text)]
