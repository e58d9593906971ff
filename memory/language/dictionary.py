"""lemminflect, with tables that parse a line when it is sought.

Left to itself, it parses them whole, which takes a third of a second and 50 MiB.
"""

import gzip
from bisect import bisect_left, bisect_right
from collections.abc import Callable
from functools import cached_property
from pathlib import Path

from lemminflect import Inflections, Lemmatizer
from lemminflect.codecs.InflectionLUCodec import InflectionLUCodec
from lemminflect.codecs.LemmaLUCodec import LemmaLUCodec
from lemminflect.core.LexicalUtils import categoryToUPos

Spellings = dict[str, tuple[str, ...]]


class _Table:
    def __init__(
        self, file: str, parse: Callable[[str], Spellings], exceptions: dict[str, Spellings]
    ) -> None:
        self._file, self._parse, self._exceptions = file, parse, exceptions

    @cached_property
    def _lines(self) -> list[str]:
        """The file has them in the order of their words."""
        return gzip.decompress(Path(self._file).read_bytes()).decode().splitlines()

    def get(self, word: str, default: Spellings) -> Spellings:
        start, end = (find(self._lines, word, key=_word) for find in (bisect_left, bisect_right))
        entries = map(self._parse, self._lines[start:end])
        found = {tag: spellings for each in entries for tag, spellings in each.items()}
        return self._exceptions.get(word) or found or default


def _word(line: str) -> str:
    return line.partition(",")[0]


def _lemmas_in(line: str) -> Spellings:
    _, category, spellings = LemmaLUCodec.fromString(line)
    return {categoryToUPos(category): spellings}


def _inflections_in(line: str) -> Spellings:
    return dict(InflectionLUCodec.fromString(line)[2])


_lemmatizer, _inflector = Lemmatizer(), Inflections()
_lemmatizer.lemma_dict = _Table(_lemmatizer.lemma_lu_fn, _lemmas_in, {})
_inflector.infl_dict = _Table(
    _inflector.infl_lu_fn, _inflections_in, InflectionLUCodec.updateForAuxMod({})
)


def lemmas(word: str) -> Spellings:
    """By part of speech."""
    return dict(_lemmatizer.getAllLemmas(word))


def inflections(lemma: str, part_of_speech: str) -> Spellings:
    """By Penn tag."""
    return dict(_inflector.getAllInflections(lemma, part_of_speech))


def past_tenses(verb: str) -> tuple[str, ...]:
    return tuple(_inflector.getInflection(verb, "VBD"))
