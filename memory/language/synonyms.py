"""Words that may stand for each other, and words that may not."""

import tomllib
from functools import cache
from importlib.resources import files
from typing import Literal

from yester.language.terms import term


@cache
def related(relation: Literal["groups", "opposites"]) -> dict[str, frozenset[str]]:
    """For each term, the terms that share a line of that list with it."""
    lines = tomllib.loads((files("yester.language") / "synonyms.toml").read_text(encoding="utf-8"))
    partners: dict[str, frozenset[str]] = {}
    for line in lines[relation]:
        members = frozenset(term(word) for word in line.split())
        for member in members:
            partners[member] = partners.get(member, frozenset()) | (members - {member})
    return partners
