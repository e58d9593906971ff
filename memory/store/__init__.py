"""A space on disk: DuckDB is the record, LanceDB the index."""

from yester.store.space import Space, space_names

__all__ = ["Space", "space_names"]
