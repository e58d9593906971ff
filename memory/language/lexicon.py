"""Word lists, kept as data in words.toml, and what a dictionary knows of a word."""

import tomllib
from functools import cache, lru_cache
from importlib.resources import files

from yester.language.dictionary import lemmas, past_tenses
from yester.language.frequencies import zipf

_CACHED_WORDS = 100_000
_RARE = 0.7


@cache
def _tables() -> dict[str, dict[str, str]]:
    return tomllib.loads((files("yester.language") / "words.toml").read_text(encoding="utf-8"))


@cache
def words(name: str) -> frozenset[str]:
    return frozenset(_tables()["lists"][name].split())


@lru_cache(_CACHED_WORDS)
def readings(word: str) -> dict[str, str]:
    """The lower-case word's base form under each part of speech that it can be."""
    return {tag: forms[0] for tag, forms in lemmas(word).items()}


@lru_cache(_CACHED_WORDS)
def lemma(word: str) -> str:
    """The base form of a lower-case word, preferring the verb's: "bought" gives "buy"."""
    known = readings(word)
    return known.get("VERB") or known.get("NOUN") or word


@lru_cache(_CACHED_WORDS)
def is_past(word: str) -> bool:
    """Whether the lower-case word is a past tense or participle that differs from its base."""
    known = readings(word)
    if not known:
        return len(word) > 4 and word.endswith("ed") and not word.endswith("eed")
    return known.get("VERB", word) != word and (word == "was" or not word.endswith(("ing", "s")))


def past_tense(word: str) -> str | None:
    """None unless the lower-case word can be a verb."""
    verb = readings(word).get("VERB")
    return verb and next(iter(past_tenses(verb)), None)


@lru_cache(_CACHED_WORDS)
def rarity(word: str) -> float:
    """From 0 for the commonest English words to 1 for words that a dictionary lacks."""
    return min(1.0, max(0.0, (6.5 - zipf(word)) / 3.5))


def is_rare(word: str) -> bool:
    """Whether a lower-case word is uncommon enough to be a name for one thing."""
    return rarity(word) >= _RARE


def is_unknown(word: str) -> bool:
    """Whether a lower-case word is in no dictionary, and so most likely a name."""
    return word.isalpha() and len(word) > 3 and not readings(word) and rarity(word) == 1
