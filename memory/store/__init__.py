"""A space on disk: DuckDB is the record, LanceDB the index."""

from yester.store.generations import Write
from yester.store.space import Space, space_names

__all__ = ["Space", "Write", "space_names"]
