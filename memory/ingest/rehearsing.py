"""Transactions that need vectors, with no lock held across a call to an embedding server."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import TypeVar

from duckdb import DuckDBPyConnection as Connection

from yester.models.embedding import Embedder, LocalEmbedder
from yester.models.embedding.interface import Vectors
from yester.store import Space

T = TypeVar("T")


class _RehearsedError(Exception):
    """Rolls back a transaction that lacked vectors."""


class _Fetched:
    """Gives the vectors that were fetched outside the lock. For others it gives zeros."""

    def __init__(self, embedder: Embedder) -> None:
        self.name, self._embedder = embedder.name, embedder
        self.wanted: dict[str, None] = {}
        self._vectors: dict[str, Vectors] = {}

    def embed(self, texts: Sequence[str]) -> Vectors:
        import numpy as np

        lacking = [text for text in texts if text not in self._vectors]
        self.wanted |= dict.fromkeys(lacking)
        if lacking or not texts:
            return np.zeros((len(texts), 1), dtype=np.float32)
        return np.stack([self._vectors[text] for text in texts])

    def fetch(self) -> None:
        self._vectors.update(zip(self.wanted, self._embedder.embed(list(self.wanted)), strict=True))
        self.wanted = {}


def write_embedding(
    space: Space, embedder: Embedder, work: Callable[[Connection, Embedder], T]
) -> T:
    """One transaction. If `work` asks for vectors, it is rolled back and run again with them."""
    if isinstance(embedder, LocalEmbedder):
        with space.writing() as connection:
            return work(connection, embedder)
    fetched = _Fetched(embedder)
    while True:
        with suppress(_RehearsedError), space.writing() as connection:
            result = work(connection, fetched)
            if fetched.wanted:
                raise _RehearsedError
            return result
        fetched.fetch()


def is_rehearsal(embedder: Embedder) -> bool:
    """Whether the transaction will be rolled back. If so, it must not write to the index."""
    return isinstance(embedder, _Fetched) and bool(embedder.wanted)
