"""Which texts hold which words, as arrays, so that a look-up takes microseconds."""

import re
from collections.abc import Collection, Iterable
from copy import copy
from functools import lru_cache
from math import log
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from yester.language.dictionary import inflections
from yester.language.lexicon import readings
from yester.language.stems import stems
from yester.language.terms import plain_words
from yester.store.columns import padded

_K, _B = 0.9, 0.4
_LOWERED_OR_SPACE = re.sub(rb"[^a-z0-9\x80-\xff]", b" ", bytes(range(256)).lower())
_SPLIT_AT_ONCE = 4096
"""Texts, which bounds the memory that their words take."""
_COLUMNS = pa.schema({"stem": pa.string(), "places": pa.large_list(pa.int32())})

Positions = NDArray[np.int32]


class _Part:
    """The places of some texts, once for each word, sorted by the word's stem."""

    def __init__(self, stems_: pa.Array, starts: np.ndarray, places: Positions) -> None:
        self.stems, self.starts, self.places = stems_, starts, places
        self._codes = dict(zip(stems_.to_pylist(), range(len(stems_)), strict=True))

    @classmethod
    def of(cls, stems_: pa.Array, codes: np.ndarray, places: Positions) -> Self:
        """Each word has a place, and a code that says which of the stems it has."""
        starts = np.append(0, np.cumsum(np.bincount(codes, minlength=len(stems_))))
        return cls(stems_, starts, places[np.argsort(codes, kind="stable")])

    def holding(self, stem: str) -> Positions:
        code = self._codes.get(stem)
        return self.places[:0] if code is None else self.places[slice(*self.starts[code:][:2])]

    def joined(self, other: "_Part") -> "_Part":
        both = pc.dictionary_encode(pa.concat_arrays([self.stems, other.stems]))
        counts = np.append(np.diff(self.starts), np.diff(other.starts))
        codes = both.indices.to_numpy().repeat(counts)
        return _Part.of(both.dictionary, codes, np.append(self.places, other.places))


class Postings:
    """An inverted index over the stems of some texts, each of which has a place in an array."""

    def __init__(self) -> None:
        self._parts: list[_Part] = []
        self._lengths: Positions = np.zeros(0, np.int32)
        self._texts = self._words = 0

    @classmethod
    def of_table(cls, table: pa.Table) -> Self:
        postings = cls()
        for batch in table.to_batches():
            lists = batch["places"]
            part = _Part(batch["stem"], lists.offsets.to_numpy(), lists.values.to_numpy())
            postings._parts.append(part)
        places = [part.places for part in postings._parts]
        postings._lengths = np.zeros(max(map(np.max, places), default=-1) + 1, np.int32)
        for some in places:
            postings._lengths += np.bincount(some, minlength=len(postings._lengths))
        postings._texts = int(np.count_nonzero(postings._lengths))
        postings._words = sum(map(len, places))
        return postings

    def as_table(self) -> pa.Table:
        batches = (
            pa.record_batch([p.stems, pa.LargeListArray.from_arrays(p.starts, p.places)], _COLUMNS)
            for p in self._parts
        )
        return pa.Table.from_batches(batches, _COLUMNS)

    def lacking(self, wanted: np.ndarray) -> np.ndarray:
        """The places, of those marked, that have no text yet. Even an empty text has a length."""
        return np.flatnonzero(wanted & (padded(self._lengths, len(wanted), 0) == 0))

    def grown(self, texts: pa.ChunkedArray, places: np.ndarray) -> Self:
        """A copy with more texts. Parts of like size are joined, so there are only ever a few."""
        grown = self
        for at in range(0, len(texts), _SPLIT_AT_ONCE):
            grown = grown._with(texts.slice(at, _SPLIT_AT_ONCE), places[at : at + _SPLIT_AT_ONCE])
        return grown

    def _with(self, texts: pa.ChunkedArray, places: np.ndarray) -> Self:
        words = _split(texts.combine_chunks())
        spellings = pc.dictionary_encode(pc.list_flatten(words))
        stemmed = pc.dictionary_encode(pa.array(stems(spellings.dictionary.to_pylist()), "string"))
        lengths = pc.list_value_length(words).to_numpy()
        codes = stemmed.indices.take(spellings.indices).to_numpy()
        part = _Part.of(stemmed.dictionary, codes, places.astype(np.int32).repeat(lengths))
        grown, parts = copy(self), list(self._parts)
        while parts and len(parts[-1].places) <= len(part.places):
            part = parts.pop().joined(part)
        grown._parts = [*parts, part]
        grown._lengths = padded(self._lengths, places[-1] + 1, 0)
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
