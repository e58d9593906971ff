"""Text as a list of words that know their base form, their case and their value."""

import re
import tomllib
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any

from yester.language import lexicon
from yester.language.terms import plain_words, term

_TOKEN = re.compile(
    r"\d+(?:[.,:]\d+)*|[^\W\d_]+(?:['’][^\W\d_]{1,2}\b)?|(?<!\S)-+(?!\S)|[.,;:!?()\n—–…]"
)
_THOUSANDS = re.compile(r"\d{1,3}(?:,\d{3})+(?:\.\d+)?")
_DECIMAL = re.compile(r"\d{1,15}(?:[.,]\d+)?")


@cache
def _data() -> dict[str, Any]:
    return tomllib.loads(
        (files("yester.ingest.grounding") / "words.toml").read_text(encoding="utf-8")
    )


@cache
def _classes() -> dict[str, frozenset[str]]:
    """The names of the lists that each word is in."""
    classes: dict[str, frozenset[str]] = {}
    lists = {name: members.split() for name, members in _data()["lists"].items()}
    lists |= {name: lexicon.words(name) for name in _data()["shared_lists"]}
    for name, members in lists.items():
        for member in members:
            classes[member] = classes.get(member, frozenset()) | {name}
    return classes


@dataclass(frozen=True, slots=True)
class Word:
    """A word, number or punctuation mark. `classes` names the lists in words.toml that hold it."""

    text: str
    plain: str
    term: str
    classes: frozenset[str]
    is_content: bool
    is_mark: bool
    is_capitalised: bool
    value: float | None


def read_words(text: str) -> list[Word]:
    return list(map(_word, _TOKEN.findall(text)))


def has(words: Iterable[Word], *classes: str) -> bool:
    """Whether any of the words is in any of the named lists."""
    return any(not word.classes.isdisjoint(classes) for word in words)


@lru_cache(100_000)
def _word(text: str) -> Word:
    plain = "".join(plain_words(text))
    if not plain:
        return Word(text, "", "", frozenset(), False, True, False, None)
    is_content = plain not in lexicon.words("function")
    classes = _classes_of(text.lower().replace("’", "'"), plain, is_content)
    is_capitalised = text != text.lower() and "first_person" not in classes
    is_content = is_content and "negator" not in classes
    return Word(text, plain, term(plain), classes, is_content, False, is_capitalised, _value(plain))


def _classes_of(lowered: str, plain: str, is_content: bool) -> frozenset[str]:
    classes = set(_classes().get(plain, ()))
    if is_content:
        classes.update(_classes().get(lexicon.lemma(plain), ()))
    if lowered.endswith("n't"):
        classes.add("negator")
    if lowered.endswith("'ll"):
        classes.add("modal")
    if lowered.endswith("'s"):
        classes.add("possessive")
    return frozenset(classes)


def _value(plain: str) -> float | None:
    if _THOUSANDS.fullmatch(plain):
        return float(plain.replace(",", ""))
    if _DECIMAL.fullmatch(plain):
        return float(plain.replace(",", "."))
    value: float | None = _data()["numbers"].get(plain)
    return value
