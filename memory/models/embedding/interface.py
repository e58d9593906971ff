"""What every embedder takes and gives."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Protocol, TypeAlias

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import ArrayLike, NDArray

Vectors: TypeAlias = "NDArray[np.float32]"

EMBEDDED_CHARACTERS = 2000
"""A vector stands for the start of a long text; full-text search covers all of it."""


class Embedder(Protocol):
    @property
    def name(self) -> str:
        """Vectors can be compared only if they were made under the same name."""

    def __hash__(self) -> int: ...

    def embed(self, texts: Sequence[str]) -> Vectors:
        """One unit vector a text, shaped [texts, dimensions]."""


def unit_vectors(rows: ArrayLike) -> Vectors:
    import numpy as np

    vectors = np.asarray(rows, dtype=np.float32)
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    units: Vectors = vectors / np.maximum(lengths, np.float32(1e-12))
    return units
