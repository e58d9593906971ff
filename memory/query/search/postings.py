"""Which texts hold which words, as arrays, so that a look-up takes microseconds."""

from collections.abc import Iterable
from functools import lru_cache
from math import log

import lemminflect
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from yester.language.bigrams import UNSPACED, with_bigrams
from yester.language.lexicon import readings
from yester.language.stems import stems

_K, _B = 0.9, 0.4

Positions = NDArray[np.int32]


class Postings:
    """An inverted index over the stems of an Arrow column's words."""

    def __init__(self, texts: pa.ChunkedArray) -> None:
        self.size = len(texts)
        words = _split(texts.combine_chunks())
        spellings = pc.dictionary_encode(pc.list_flatten(words))
        stemmed = pc.dictionary_encode(pa.array(stems(spellings.dictionary.to_pylist()), "string"))
        codes = stemmed.indices.to_numpy()[spellings.indices.to_numpy()]
        order = np.argsort(codes, kind="stable")
        self._codes = {stem: code for code, stem in enumerate(stemmed.dictionary.to_pylist())}
        self._texts: Positions = pc.list_parent_indices(words).to_numpy().astype(np.int32)[order]
        self._starts = np.append(0, np.cumsum(np.bincount(codes, minlength=len(self._codes))))
        self.vocabulary: list[str] = list(self._codes)
        self.lengths: Positions = pc.list_value_length(words).to_numpy()
        self._usual_length = max(1, len(codes)) / max(1, self.size)

    def holding(self, wanted: Iterable[str]) -> Positions:
        """The position of each text with one of these stems, once for each time that it occurs."""
        codes = [self._codes[stem] for stem in wanted if stem in self._codes]
        found = [self._texts[self._starts[code] : self._starts[code + 1]] for code in codes]
        return np.concatenate(found) if found else self._texts[:0]

    def bm25(self, words: Iterable[tuple[Iterable[str], float]]) -> np.ndarray:
        """Each text's score for some words, each given as its stems and its weight."""
        scores = np.zeros(self.size, np.float32)
        for wanted, weight in words:
            texts, strength, rarity = self.weights(wanted)
            scores[texts] += weight * rarity * strength
        return scores

    def weights(self, wanted: Iterable[str]) -> tuple[Positions, np.ndarray, float]:
        """For BM25: the texts with a word, how strongly each has it, and how rare it is."""
        texts, counts = np.unique(self.holding(wanted), return_counts=True)
        damping = _K * (1 - _B + _B * self.lengths[texts] / self._usual_length)
        rarity = log(1 + (self.size - len(texts) + 0.5) / (len(texts) + 0.5))
        return texts, counts * (1 + _K) / (counts + damping), rarity


@lru_cache(10_000)
def forms(word: str) -> frozenset[str]:
    """The stems of a lower-case word's inflections, irregular ones too: "buy" finds "bought"."""
    inflected = [
        form
        for tag, base in readings(word).items()
        if tag in ("VERB", "NOUN")
        for spellings in lemminflect.getAllInflections(base, upos=tag).values()
        for form in spellings
    ]
    return frozenset(stems([word, *inflected]))


def _split(texts: pa.Array) -> pa.Array:
    """The same words as `plain_words` gives, except that a mark inside a number divides it."""
    is_unspaced = pc.match_substring_regex(texts, UNSPACED.pattern)
    spaced = [with_bigrams(text) for text in texts.filter(is_unspaced).to_pylist()]
    texts = pc.replace_with_mask(texts, is_unspaced, pa.array(spaced, texts.type))
    folded = pc.utf8_lower(pc.utf8_normalize(texts, "NFKD"))
    bare = pc.replace_substring_regex(folded, r"\p{Mn}", "")
    return pc.ascii_split_whitespace(pc.replace_substring_regex(bare, r"[^\pL\pN ]+", " "))
