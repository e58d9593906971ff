"""Vectors in memory, rounded to a byte a number: sums are then exact, and quick."""

import threading
from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import simsimd

from yester.store.columns import appended

STEPS = 127
_ROUNDED_AT_ONCE = 1024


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


def as_matrix(column: pa.ChunkedArray) -> np.ndarray:
    whole = column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()
    matrix: np.ndarray = whole.flatten().to_numpy().reshape(-1, column.type.list_size)
    return matrix


class Found(NamedTuple):
    matrix: np.ndarray
    slots: np.ndarray
    """For each id that was sought, its row in `matrix`; -1 if it has none."""


class Bank:
    """Only grows, so a slot stays true, and a matrix can be read while another thread adds."""

    def __init__(self) -> None:
        self._room = np.zeros((0, 0), np.int8)
        self._ids = pa.table({"id": pa.array([], pa.string())})
        self._lock = threading.Lock()

    @classmethod
    def of_table(cls, table: Any) -> Self:
        """It reads the table's own memory, until it must grow."""
        bank = cls()
        if len(table):
            bank._ids, bank._room = table.select(["id"]), as_matrix(table["vector"])
        return bank

    def as_table(self) -> Any:
        with self._lock:
            ids, matrix = self._ids, self._room[: len(self._ids)]
        vectors = pa.FixedSizeListArray.from_arrays(matrix.ravel(), matrix.shape[1] or 1)
        return pa.table({"id": ids["id"].combine_chunks(), "vector": vectors})

    def __len__(self) -> int:
        return len(self._ids)

    def find(self, ids: Any) -> Found:
        """`ids` is an Arrow column with no repeats."""
        with self._lock:
            held, matrix = self._ids["id"], self._room[: len(self._ids)]
        slots = np.full(len(ids), -1, np.int32)
        if len(ids):
            # This way round, only the ids that are sought are hashed into a table.
            sought = pc.index_in(held, ids).fill_null(-1).to_numpy()
            slots[sought[sought >= 0]] = np.flatnonzero(sought >= 0)
        return Found(matrix, slots)

    def add(self, ids: Sequence[str], vectors: np.ndarray) -> None:
        with self._lock:
            start, end = len(self._ids), len(self._ids) + len(ids)
            if end > len(self._room):
                room = np.empty((2 * end, vectors.shape[1]), np.int8)
                if start:
                    room[:start] = self._room[:start]
                self._room = room
            for at in range(0, len(ids), _ROUNDED_AT_ONCE):
                some = rounded(vectors[at : at + _ROUNDED_AT_ONCE])
                self._room[start + at : start + at + len(some)] = some
            self._ids = appended(self._ids, pa.table({"id": pa.array(ids, pa.string())}))


@cache
def _steps_of_each_half() -> np.ndarray:
    """Looking up all 65,536 is faster than converting."""
    halves = np.arange(2**16, dtype="u2").view(np.float16)
    finite = np.where(np.isfinite(halves), halves, 0).astype(np.float32).clip(-1, 1)
    steps: np.ndarray = np.rint(finite * STEPS).astype(np.int8)
    return steps
