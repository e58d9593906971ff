"""The word lists of questions, kept as data in words.toml."""

import tomllib
from functools import cache
from importlib.resources import files


@cache
def _tables() -> dict[str, dict[str, str]]:
    return tomllib.loads((files("yester.query.asking") / "words.toml").read_text(encoding="utf-8"))


def table(name: str) -> dict[str, str]:
    return _tables()[name]


@cache
def listed(name: str) -> frozenset[str]:
    return frozenset(word.replace("_", " ") for word in table("lists")[name].split())


def any_of(name: str) -> str:
    """A pattern for the list's words, the longest first."""
    return rf"\b(?:{'|'.join(sorted(listed(name), key=lambda word: (-len(word), word)))})\b"
