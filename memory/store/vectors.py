"""Vectors in memory, rounded to a byte a number: sums are then exact, and quick."""

import threading
from collections.abc import Sequence
from functools import cache

import numpy as np
import simsimd

STEPS = 127


def rounded(vectors: np.ndarray) -> np.ndarray:
    """Unit vectors, halved as the index stores them, and then in whole steps."""
    steps: np.ndarray = _steps_of_each_half().take(
        vectors.astype(np.float16, copy=False).view("u2")
    )
    return steps


def products(some: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Of rounded vectors: a row for each of `some`, and a column for each of `others`."""
    if not (len(some) and len(others)):
        return np.zeros((len(some), len(others)), np.float32)
    return np.asarray(simsimd.cdist(some, others, metric="dot"), np.float32)


def cosines(vector: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Of a unit vector with rounded ones, to within about 0.005."""
    scale = STEPS / max(float(abs(vector).max()), 1e-9)
    found: np.ndarray = products(np.rint(vector * scale).astype(np.int8)[None], others)[0]
    found /= scale * STEPS
    return found


class Bank:
    """Only grows, so a slot stays true, and `matrix` can be read while another thread adds."""

    def __init__(self) -> None:
        self.matrix = self._room = np.zeros((0, 0), np.int8)
        self._slots: dict[str, int] = {}
        self._lock = threading.Lock()

    def lacking(self, ids: Sequence[str]) -> list[str]:
        return [id_ for id_ in ids if id_ not in self._slots]

    def slots(self, ids: Sequence[str]) -> np.ndarray:
        """Each id's row in `matrix`, or -1."""
        slot_of = self._slots.get
        return np.array([slot_of(id_, -1) for id_ in ids], np.int32)

    def add(self, ids: Sequence[str], vectors: np.ndarray) -> None:
        with self._lock:
            start, end = len(self.matrix), len(self.matrix) + len(ids)
            if end > len(self._room):
                self._room = np.empty((2 * end, vectors.shape[1]), np.int8)
                if start:
                    self._room[:start] = self.matrix
            self._room[start:end] = rounded(vectors)
            self.matrix = self._room[:end]
            self._slots.update(zip(ids, range(start, end), strict=True))


@cache
def _steps_of_each_half() -> np.ndarray:
    """Looking up all 65,536 is faster than converting."""
    halves = np.arange(2**16, dtype="u2").view(np.float16)
    finite = np.where(np.isfinite(halves), halves, 0).astype(np.float32).clip(-1, 1)
    steps: np.ndarray = np.rint(finite * STEPS).astype(np.int8)
    return steps
