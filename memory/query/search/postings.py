"""Which texts hold which words, as arrays, so that a look-up takes microseconds."""

import re
from collections.abc import Collection, Iterable
from copy import copy
from functools import lru_cache
from math import log
from typing import Any, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from yester.language.dictionary import inflections
from yester.language.lexicon import readings
from yester.language.stems import stems
from yester.language.terms import plain_words

_K, _B = 0.9, 0.4
_LOWERED_OR_SPACE = re.sub(rb"[^a-z0-9\x80-\xff]", b" ", bytes(range(256)).lower())

Positions = NDArray[np.int32]


class _Part:
    """Some texts' words, sorted by stem."""

    def __init__(self, stems_: Any, places: Positions) -> None:
        """`stems_` is dictionary-encoded, and has an entry for each of `places`."""
        codes = stems_.indices.to_numpy()
        order = np.argsort(codes, kind="stable")
        self.stems, self.places = stems_.take(order), places[order]
        self._codes = {stem: code for code, stem in enumerate(stems_.dictionary.to_pylist())}
        self._starts = np.append(0, np.cumsum(np.bincount(codes, minlength=len(self._codes))))

    def holding(self, stem: str) -> Positions:
        code = self._codes.get(stem)
        return self.places[:0] if code is None else self.places[slice(*self._starts[code:][:2])]

    def joined(self, other: "_Part") -> "_Part":
        stems_ = pa.chunked_array([self.stems, other.stems]).unify_dictionaries().combine_chunks()
        return _Part(stems_, np.append(self.places, other.places))


class Postings:
    """An inverted index over the stems of some texts, each of which has a place in an array."""

    def __init__(self) -> None:
        self._parts: list[_Part] = []
        self._lengths: Positions = np.zeros(0, np.int32)
        self._texts = self._words = 0

    def grown(self, texts: pa.ChunkedArray, places: np.ndarray) -> Self:
        """A copy with more texts. Parts of like size are joined, so there are only ever a few."""
        if not len(texts):
            return self
        words = _split(texts.combine_chunks())
        spellings = pc.dictionary_encode(pc.list_flatten(words))
        stemmed = pc.dictionary_encode(pa.array(stems(spellings.dictionary.to_pylist()), "string"))
        lengths = pc.list_value_length(words).to_numpy()
        part = _Part(stemmed.take(spellings.indices), places.astype(np.int32).repeat(lengths))
        grown, parts = copy(self), list(self._parts)
        while parts and len(parts[-1].places) <= len(part.places):
            part = parts.pop().joined(part)
        grown._parts = [*parts, part]
        grown._lengths = np.pad(self._lengths, (0, max(0, places[-1] + 1 - len(self._lengths))))
        grown._lengths[places] = lengths
        grown._texts, grown._words = self._texts + len(texts), self._words + len(spellings)
        return grown

    def holding(self, wanted: Iterable[str]) -> Positions:
        """The place of each text with one of these stems, once for each time that it occurs."""
        found = [part.holding(stem) for stem in wanted for part in self._parts]
        return np.concatenate([self._lengths[:0], *found])

    def bm25(self, words: Iterable[tuple[Collection[str], float]]) -> np.ndarray:
        """Each text's score for some words, each given as its stems and its weight."""
        scores = np.zeros(len(self._lengths), np.float32)
        for wanted, weight in words:
            texts, strength, rarity = self.weights(wanted)
            scores[texts] += weight * rarity * strength
        return scores

    def weights(
        self, wanted: Collection[str], beside: "Postings | None" = None
    ) -> tuple[Positions, np.ndarray, float]:
        """For BM25: the texts with a word, how strongly each has it, and how rare it is.

        The texts `beside` these count towards its rarity.
        """
        texts, counts = np.unique(self.holding(wanted), return_counts=True)
        damping = _K * (1 - _B + _B * self._lengths[texts] * self._texts / max(1, self._words))
        having, every = len(texts), self._texts
        if beside:
            having, every = having + len(np.unique(beside.holding(wanted))), every + beside._texts
        rarity = log(1 + (every - having + 0.5) / (having + 0.5))
        return texts, counts * (1 + _K) / (counts + damping), rarity


@lru_cache(10_000)
def forms(word: str) -> frozenset[str]:
    """The stems of a lower-case word's inflections, irregular ones too: "buy" finds "bought"."""
    inflected = [
        form
        for tag, base in readings(word).items()
        if tag in ("VERB", "NOUN")
        for spellings in inflections(base, tag).values()
        for form in spellings
    ]
    return frozenset(stems([word, *inflected]))


def _split(texts: pa.Array) -> pa.Array:
    """Nearly the words that `plain_words` gives, many times as fast: every mark divides."""
    is_foreign = pc.invert(pc.string_is_ascii(texts))
    plain = [" ".join(plain_words(text)) for text in texts.filter(is_foreign).to_pylist()]
    texts = pc.replace_with_mask(texts, is_foreign, pa.array(plain, texts.type))
    valid, offsets, data = texts.buffers()
    spaced = pa.py_buffer(data.to_pybytes().translate(_LOWERED_OR_SPACE))
    texts = pa.Array.from_buffers(
        texts.type, len(texts), [valid, offsets, spaced], offset=texts.offset
    )
    return pc.ascii_split_whitespace(texts)
