"""Vectors and full text in LanceDB. The record decides what exists; this only finds it.

Entries are written before the record's commit and removed after it, so the index always holds
at least what the record does. Methods are called under the space's lock.
"""

from __future__ import annotations

import shutil
import warnings
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta
from importlib import import_module
from pathlib import Path
from typing import Any, Literal

from duckdb import DuckDBPyConnection as Connection

from yester.errors import StoreError
from yester.language.bigrams import with_bigrams
from yester.models.embedding.interface import Vectors
from yester.records.digests import digest
from yester.store.meta import read_meta, write_meta

IndexTable = Literal["rows", "turns"]
TABLES: tuple[IndexTable, ...] = ("rows", "turns")

RECORDED: dict[IndexTable, str] = {
    "rows": "SELECT id FROM mentions",
    "turns": """SELECT t.id FROM turns t JOIN sessions s ON s.id = t.session_id
                WHERE t.position < s.indexed_to""",
}
"""The ids that each table must hold."""

# Searches scan what the full-text index lacks, so compacting can wait until this much has piled up.
MAX_UNINDEXED = 64
MAX_VERSIONS = 16
# Full fragments are never rewritten, so compacting does not slow down as the space grows.
FRAGMENT_ROWS = 4096

# It warns of readers on older versions, which the space's lock keeps out.
warnings.filterwarnings("ignore", r"optimize\(cleanup_older_than=0\)")


@dataclass(frozen=True, slots=True)
class IndexEntry:
    """Rows are found by vector, and turns by text, and by vector if they have one."""

    id: str
    vector: Vectors | None
    text: str | None = None


def load_library() -> None:
    """LanceDB takes over a second to import, which nobody should spend under a lock."""
    import_module("lancedb")


class Index:
    """Each embedder has a folder of its own, so vectors of two models never meet."""

    def __init__(self, space_folder: Path, embedder_name: str) -> None:
        self._label = f"the space {space_folder.name!r} for {embedder_name}"
        self.folder = space_folder / "index" / digest(embedder_name)

    @property
    def exists(self) -> bool:
        return all((self.folder / f"{name}.lance").is_dir() for name in TABLES)

    def vectors(
        self, connection: Connection, name: IndexTable, only: Any = None
    ) -> tuple[Any, Vectors]:
        """The recorded ids that have a vector, as an Arrow column, and their float32 matrix."""
        import numpy as np
        import pyarrow.compute as pc

        recorded = connection.sql(RECORDED[name]).to_arrow_table()["id"] if only is None else only
        with self.opened(name) as table:
            entries = table.search().select(["id", "vector"]).limit(None).to_arrow()
        entries = entries.filter(pc.is_in(entries["id"], recorded))
        if len(entries) < len(recorded):
            raise self._unusable("is incomplete")
        entries = entries.drop_null()
        column = entries["vector"].combine_chunks()
        matrix = column.flatten().to_numpy().reshape(-1, column.type.list_size)
        return entries["id"], matrix.astype(np.float32)

    def search(self, table: Any, words: str, limit: int) -> dict[str, float]:
        """BM25 scores of the best matches among the turns. The caller drops ids that it lacks."""
        from lancedb.query import MatchQuery

        with self._explained():
            query = table.search(MatchQuery(words, "text"), query_type="fts")
            hits = query.select(["id", "_score"]).limit(limit).to_arrow()
        return dict(zip(hits["id"].to_pylist(), hits["_score"].to_pylist(), strict=True))

    def differences(self, connection: Connection, name: IndexTable) -> tuple[set[str], set[str]]:
        """The ids that the table lacks, and those that it should not have."""
        recorded = {id_ for (id_,) in connection.execute(RECORDED[name]).fetchall()}
        with self.opened(name) as table:
            held = set(table.search().select(["id"]).limit(None).to_arrow()["id"].to_pylist())
        return recorded - held, held - recorded

    def replace(
        self,
        connection: Connection,
        dimensions: int,
        entries: Iterable[tuple[IndexTable, list[IndexEntry]]],
    ) -> None:
        """Write both tables afresh, and leave no byte of any earlier index."""
        import lancedb
        from lancedb.index import FTS

        draft = self.folder.with_name("draft")
        shutil.rmtree(draft, ignore_errors=True)
        with self._explained():
            database, schema = lancedb.connect(draft), _schema(dimensions)
            tables = {name: database.create_table(name, schema=schema) for name in TABLES}
            for name, some in entries:
                tables[name].add(_as_arrow(some, schema))
            # The stock stop words would swallow "Will" and "IT".
            tables["turns"].create_index("text", config=FTS(remove_stop_words=False))
        if self.folder.exists():
            shutil.rmtree(self.folder.with_name("old"), ignore_errors=True)
            self.folder.replace(self.folder.with_name("old"))
        draft.replace(self.folder)
        for folder in set(self.folder.parent.iterdir()) - {self.folder}:
            shutil.rmtree(folder)
        write_meta(connection, index=self._versions())

    @contextmanager
    def changing(self, connection: Connection) -> Iterator[None]:
        """The record notes the index's versions, so what a killed writer left is seen and swept."""
        if read_meta(connection).get("index") != self._versions():
            for name in TABLES:
                self._remove(name, self.differences(connection, name)[1])
        yield
        write_meta(connection, index=self._versions())

    def add(self, name: IndexTable, entries: Sequence[IndexEntry]) -> None:
        if entries:
            with self.opened(name) as table:
                for start in range(0, len(entries), FRAGMENT_ROWS):
                    table.add(_as_arrow(entries[start : start + FRAGMENT_ROWS], table.schema))

    def compact(self) -> None:
        """Merge the small files and index the text that has piled up, if there is enough."""
        for name in TABLES:
            with self.opened(name) as table:
                unindexed = name == "turns" and table.index_stats("text_idx").num_unindexed_rows
                if unindexed > MAX_UNINDEXED or len(table.list_versions()) > MAX_VERSIONS:
                    table.optimize(
                        cleanup_older_than=timedelta(0),
                        delete_unverified=True,
                        compaction_options={"target_rows_per_fragment": FRAGMENT_ROWS},
                    )

    @contextmanager
    def opened(self, name: IndexTable) -> Iterator[Any]:
        """The table stays usable until the space is next written to."""
        import lancedb

        if not self.exists:
            raise self._unusable("is missing, or was made by another embedder")
        with self._explained():
            yield lancedb.connect(self.folder).open_table(name)

    def _remove(self, name: IndexTable, ids: Collection[str]) -> None:
        from lancedb.expr import col

        if ids:
            with self.opened(name) as table:
                table.delete(col("id").isin(ids))

    def _versions(self) -> str:
        with self.opened("rows") as rows, self.opened("turns") as turns:
            return f"{rows.version} {turns.version}"

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (OSError, RuntimeError, ValueError) as error:
            raise self._unusable(f"cannot be used ({error})") from error

    def _unusable(self, state: str) -> StoreError:
        return StoreError(
            f"The search index of {self._label} {state}. `yester rebuild` remakes it."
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


def _as_arrow(entries: Sequence[IndexEntry], schema: Any) -> Any:
    import numpy as np
    import pyarrow as pa

    columns = {
        "id": [entry.id for entry in entries],
        "text": [entry.text and with_bigrams(entry.text) for entry in entries],
        "vector": [None if e.vector is None else e.vector.astype(np.float16) for e in entries],
    }
    return pa.table(columns, schema=schema)
