"""Arrow columns as the arrays that search and merging compute with."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

_SETTLED_ROWS = 2048


def is_in(column: pa.ChunkedArray, values: Iterable[str]) -> np.ndarray:
    wanted = values if isinstance(values, pa.ChunkedArray) else pa.array(values, pa.string())
    return np.asarray(pc.is_in(column, wanted), bool)


def codes(column: pa.ChunkedArray) -> np.ndarray:
    """Equal values get equal numbers."""
    found: np.ndarray = pc.dictionary_encode(column.combine_chunks()).indices.to_numpy()
    return found


def days(column: pa.ChunkedArray) -> np.ndarray:
    """As datetime64, in which an open end compares false with everything."""
    found: np.ndarray = column.to_numpy().astype("datetime64[D]")
    return found


def padded(values: np.ndarray, size: int, filling: int) -> np.ndarray:
    """A copy of at least that size."""
    return np.append(values, np.full(max(0, size - len(values)), filling, values.dtype))


def appended(table: Any, more: Any) -> Any:
    """Only a short last chunk is copied, so the cost does not grow with the table."""
    if not len(table):
        return more
    last = len(table[0].chunks[-1])
    settled = len(table) - (last if last < _SETTLED_ROWS else 0)
    tail = pa.concat_tables([table.slice(settled), more]).combine_chunks()
    return pa.concat_tables([table.slice(0, settled), tail])
