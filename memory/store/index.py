"""Vectors and full text in LanceDB. The record decides what exists; this only finds it.

Entries are written before the record's commit and removed after it, so the index always holds
at least what the record does. Writing methods are called inside `Space.writing`.
"""

from __future__ import annotations

import shutil
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta
from importlib import import_module
from typing import TYPE_CHECKING, Any, Literal

from duckdb import DuckDBPyConnection as Connection

from yester.embedding.interface import Vectors
from yester.errors import StoreError
from yester.store.digests import digest

if TYPE_CHECKING:
    from yester.store.space import Space

Table = Literal["rows", "turns"]
TABLES: tuple[Table, ...] = ("rows", "turns")

RECORDED: dict[Table, str] = {
    "rows": "SELECT id FROM mentions",
    "turns": """SELECT t.id FROM turns t JOIN sessions s ON s.id = t.session_id
                WHERE t.position < s.indexed_to""",
}
"""The ids that each table must hold."""

# Searches scan what the full-text index lacks, so compacting can wait until this much has piled up.
MAX_UNINDEXED = 256
MAX_VERSIONS = 16
# Full fragments are never rewritten, so compacting does not slow down as the space grows.
FRAGMENT_ROWS = 4096


@dataclass(frozen=True, slots=True)
class Entry:
    id: str
    text: str
    vector: Vectors | None


class Index:
    """Each embedder has a folder of its own, so vectors of two models never meet."""

    def __init__(self, space: Space, embedder_name: str) -> None:
        self._space = space
        self._embedder_name = embedder_name
        self.folder = space.folder / "index" / digest(embedder_name)
        self._tidy_mark = self.folder / "tidy"

    @property
    def exists(self) -> bool:
        return all((self.folder / f"{name}.lance").is_dir() for name in TABLES)

    @property
    def is_tidy(self) -> bool:
        """Nothing was written since the index was last checked against the record."""
        return self.exists and self._tidy_mark.exists()

    def load_library(self) -> None:
        """LanceDB takes over a second to import, which nobody should spend under a lock."""
        import_module("lancedb")

    def vectors(self, name: Table) -> tuple[list[str], Vectors]:
        """The ids that have a vector, and those vectors as one float32 matrix."""
        import numpy as np
        import pyarrow as pa
        import pyarrow.compute as pc

        self.load_library()
        with self._space.reading() as connection, self._opened(name) as table:
            recorded = pa.array(self.recorded_ids(connection, name), pa.string())
            entries = table.search().select(["id", "vector"]).limit(None).to_arrow()
        entries = entries.filter(pc.is_in(entries["id"], recorded))
        if len(entries) < len(recorded):
            raise self._unusable("is incomplete")
        entries = entries.drop_null()
        column = entries["vector"].combine_chunks()
        matrix = column.flatten().to_numpy().reshape(-1, column.type.list_size)
        return entries["id"].to_pylist(), matrix.astype(np.float32)

    def search(self, name: Table, words: str, limit: int) -> dict[str, float]:
        """BM25 scores of the best full-text matches, by id. The caller drops ids it lacks."""
        from lancedb.query import MatchQuery

        with self._space.reading(), self._opened(name) as table:
            query = table.search(MatchQuery(words, "text"), query_type="fts")
            hits = query.select(["id", "_score"]).limit(limit).to_list()
        return {hit["id"]: hit["_score"] for hit in hits}

    def recorded_ids(self, connection: Connection, name: Table) -> list[str]:
        return [id_ for (id_,) in connection.execute(RECORDED[name]).fetchall()]

    def ids(self, name: Table) -> set[str]:
        with self._opened(name) as table:
            return set(table.search().select(["id"]).limit(None).to_arrow()["id"].to_pylist())

    def count(self, name: Table) -> int:
        with self._opened(name) as table:
            return int(table.count_rows())

    def is_readable(self) -> bool:
        """Reads every byte of both tables, and tries their full-text indexes."""
        try:
            for name in TABLES:
                self.search(name, "readable", 1)
                with self._space.reading(), self._opened(name) as table:
                    for _ in table.search().limit(None).to_batches():
                        pass
        except StoreError:
            return False
        return True

    def create(self, dimensions: int) -> None:
        """Start both tables afresh. They appear together, or not at all."""
        import lancedb
        from lancedb.index import FTS

        draft = self.folder.with_name("draft")
        for folder in (draft, self.folder):
            shutil.rmtree(folder, ignore_errors=True)
        with self._explained():
            for name in TABLES:
                table = lancedb.connect(draft).create_table(name, schema=_schema(dimensions))
                # The stock stop words would swallow "Will" and "IT".
                table.create_index("text", config=FTS(remove_stop_words=False))
        draft.replace(self.folder)

    def add(self, name: Table, entries: Sequence[Entry]) -> None:
        """An id names its text, so an entry that is already there is left alone."""
        from lancedb.expr import col

        if not entries:
            return
        self.mark_untidy()
        new = {entry.id: entry for entry in entries}
        with self._opened(name) as table:
            known = table.search().where(col("id").isin(new)).select(["id"]).limit(None)
            for id_ in known.to_arrow()["id"].to_pylist():
                new.pop(id_, None)
            if new:
                table.add(_as_arrow(list(new.values()), table.schema))

    def mark_untidy(self) -> None:
        self._tidy_mark.unlink(missing_ok=True)

    def remove(self, name: Table, ids: Collection[str]) -> None:
        """Remove entries, and their text from the files of older versions too."""
        from lancedb.expr import col

        with self._opened(name) as table:
            table.delete(col("id").isin(ids))
            _compact(table)

    def tidy(self) -> None:
        """Compact what has piled up, and drop the indexes of other embedders."""
        for name in TABLES:
            with self._opened(name) as table:
                unindexed = table.index_stats("text_idx").num_unindexed_rows
                if unindexed > MAX_UNINDEXED or len(table.list_versions()) > MAX_VERSIONS:
                    _compact(table)
        for folder in set(self.folder.parent.iterdir()) - {self.folder}:
            shutil.rmtree(folder)
        self._tidy_mark.touch()

    @contextmanager
    def _opened(self, name: Table) -> Iterator[Any]:
        import lancedb

        if not self.exists:
            raise self._unusable("is missing, or was made by another embedder")
        with self._explained():
            yield lancedb.connect(self.folder).open_table(name)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (OSError, RuntimeError, ValueError) as error:
            raise self._unusable(f"cannot be used ({error})") from error

    def _unusable(self, state: str) -> StoreError:
        return StoreError(
            f"The search index of the space {self._space.name!r} for {self._embedder_name} "
            f"{state}. `yester rebuild` remakes it."
        )


def _schema(dimensions: int) -> Any:
    import pyarrow as pa

    compressed = {"lance-encoding:compression": "zstd"}
    return pa.schema(
        [
            pa.field("id", pa.string()),
            pa.field("text", pa.string(), metadata=compressed),
            pa.field("vector", pa.list_(pa.float16(), dimensions)),
        ]
    )


def _as_arrow(entries: Sequence[Entry], schema: Any) -> Any:
    import numpy as np
    import pyarrow as pa

    columns = {
        "id": [entry.id for entry in entries],
        "text": [entry.text for entry in entries],
        "vector": [None if e.vector is None else e.vector.astype(np.float16) for e in entries],
    }
    return pa.table(columns, schema=schema)


def _compact(table: Any) -> None:
    # Only the writer is in the space, so no older version or unfinished file is in use.
    table.optimize(
        cleanup_older_than=timedelta(0),
        delete_unverified=True,
        compaction_options={
            "target_rows_per_fragment": FRAGMENT_ROWS,
            "materialize_deletions_threshold": 0.0,
        },
    )
