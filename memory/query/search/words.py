"""The vectors of single words, which are met again and again."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from yester.models.embedding import Embedder

_KEPT_WORDS = 20_000


class WordVectors:
    def __init__(self, embedder: Embedder) -> None:
        self.embedder = embedder
        self._vectors: dict[str, np.ndarray] = {}

    def of(self, words: Sequence[str]) -> np.ndarray:
        if len(self._vectors) > _KEPT_WORDS:
            self._vectors = {}
        known = self._vectors
        if new := [word for word in dict.fromkeys(words) if word not in known]:
            known.update(zip(new, self.embedder.embed(new), strict=True))
        return np.array([known[word] for word in words])


@lru_cache(4)
def word_vectors(embedder: Embedder) -> WordVectors:
    """Shared by all spaces, so that a server's memory does not grow with their number."""
    return WordVectors(embedder)
