"""The word lists of the date grammar, kept as data in words.toml."""

import tomllib
from functools import cache
from importlib.resources import files
from typing import Any

TABLES: dict[str, dict[str, Any]] = tomllib.loads(
    (files("yester.dates") / "words.toml").read_text(encoding="utf-8")
)


@cache
def listed(name: str) -> frozenset[str]:
    return frozenset(TABLES["lists"][name].split())


@cache
def head_words(*tables: str) -> frozenset[str]:
    """The words that can be the last required one of an entry in these tables."""
    patterns = (pattern.split() for table in tables for pattern in TABLES[table])
    required = ([part for part in parts if part[-1] != "?" and part != "'s"] for parts in patterns)
    return frozenset(word for parts in required for word in parts[-1].split("|"))
