"""The word lists of redaction, kept as data in words.toml."""

import tomllib
from importlib.resources import files

_TABLES = tomllib.loads((files(__package__) / "words.toml").read_text(encoding="utf-8"))

LABELS = {name: frozenset(words.split()) for name, words in _TABLES["labels"].items()}
VALUES = {name: frozenset(words.split()) for name, words in _TABLES["values"].items()}
