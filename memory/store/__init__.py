"""A space on disk: DuckDB is the record, LanceDB the index."""
