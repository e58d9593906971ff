"""Vectors and full text in LanceDB. The record decides what exists; this only finds it.

Entries are written before the record's commit and removed after it, so the tables and the backlog
always hold at least what the record does. Methods are called under the space's lock.
"""

from __future__ import annotations

import shutil
import threading
import warnings
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import timedelta
from importlib import import_module
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

from duckdb import DuckDBPyConnection as Connection

from yester.errors import StoreError
from yester.language.bigrams import with_bigrams
from yester.models.embedding.interface import Vectors
from yester.records.digests import digest
from yester.store import backlog
from yester.store.backlog import RECORDED, TABLES, IndexEntry, IndexTable
from yester.store.meta import read_meta, write_meta
from yester.store.tables import count_rows

if TYPE_CHECKING:
    from yester.store.vectors import Bank, Found

MOST_WAITING = 256
"""How many entries a run may leave in the backlog."""
_WAITING_SHARE = 0.05
"""While it runs, this share of the turns may wait, since a write remakes the full-text index."""
# Full fragments are never rewritten, so compacting does not slow down as the space grows.
FRAGMENT_ROWS = 4096

# It warns of readers on older versions, which then open the table again.
warnings.filterwarnings("ignore", r"optimize\(cleanup_older_than=0\)")


def load_library() -> None:
    """LanceDB takes over a second to import, which nobody should spend under a lock."""
    import_module("lancedb")


class Index:
    """Each embedder has a folder of its own, so vectors of two models never meet."""

    def __init__(self, space_folder: Path, embedder_name: str) -> None:
        self._label = f"the space {space_folder.name!r} for {embedder_name}"
        self.folder = space_folder / "index" / digest(embedder_name)
        self.writes = 0
        """How often this process has emptied the backlog into the tables."""
        self._era: str | None = None
        self._entering = threading.Lock()
        self._banks: dict[IndexTable, Bank] = {}

    def enter(self, era: str | None) -> None:
        """The vectors in memory are dropped with each era, which may have forgotten some."""
        with self._entering:
            if era != self._era:
                self._era, self._banks = era, {}

    @property
    def exists(self) -> bool:
        return all((self.folder / f"{name}.lance").is_dir() for name in TABLES)

    def rounded(self, connection: Connection, name: IndexTable, ids: Any) -> Found:
        """The vectors of an Arrow column of entries, which stay in memory."""
        bank = self._bank(name)
        found = bank.find(ids)
        if (found.slots >= 0).all():
            return found
        for some in self._entries(connection, name, ids.filter(found.slots < 0)):
            bank.add(*some)
        return bank.find(ids)

    def rounded_tables(self) -> dict[str, Any]:
        return {f"vectors of {name}": self._bank(name).as_table() for name in TABLES}

    def adopt(self, tables: Mapping[str, Any]) -> None:
        """What `rounded_tables` gave in this era, unless a merge has loaded its own."""
        from yester.store.vectors import Bank

        for name in TABLES:
            if not len(self._bank(name)):
                self._banks[name] = Bank.of_table(tables[f"vectors of {name}"])

    def vectors(
        self, connection: Connection, name: IndexTable, ids: Sequence[str] | None = None
    ) -> tuple[list[str], Vectors]:
        """Of these entries or of all: the ids of those that have a vector, and their matrix."""
        import numpy as np
        import pyarrow as pa

        if ids is None:
            ids = [id_ for (id_,) in connection.execute(RECORDED[name]).fetchall()]
        found, matrices = zip(
            *self._entries(connection, name, pa.array(ids, "string")), strict=True
        )
        return [id_ for some in found for id_ in some], np.concatenate(matrices)

    def _entries(
        self, connection: Connection, name: IndexTable, ids: Any
    ) -> Iterator[tuple[list[str], Vectors]]:
        """A fragment at a time, since a reader keeps them in half the room."""
        import pyarrow.compute as pc

        from yester.store.vectors import as_matrix

        waiting = backlog.waiting(connection, name, with_texts=False)
        with self.opened(name) as table:
            first = _as_arrow(waiting, table.schema).select(["id", "vector"])
            stored = ids.filter(pc.invert(pc.is_in(ids, first["id"])))
            parts = chain([first.filter(pc.is_in(first["id"], ids))], _stored(table, stored))
            lacking = len(ids)
            for part in parts:
                lacking -= len(part)
                entries = part.drop_null()
                yield entries["id"].to_pylist(), as_matrix(entries["vector"])
        if lacking > 0:
            raise self._unusable("is incomplete")

    def search(self, table: Any, words: str, limit: int) -> dict[str, float]:
        """BM25 scores of the best matches in the table. The caller drops ids that it lacks."""
        from lancedb.query import MatchQuery

        with self._explained():
            query = table.search(MatchQuery(words, "text"), query_type="fts")
            hits = query.select(["id", "_score"]).limit(limit).to_arrow()
        return dict(zip(hits["id"].to_pylist(), hits["_score"].to_pylist(), strict=True))

    def differences(self, connection: Connection, name: IndexTable) -> tuple[set[str], set[str]]:
        """The ids that the table and the backlog lack, and those that they should not have."""
        recorded = {id_ for (id_,) in connection.execute(RECORDED[name]).fetchall()}
        held, waiting = self._ids(name), set(backlog.waiting_ids(connection, name))
        return recorded - held - waiting, (held | waiting) - recorded | held & waiting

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
        backlog.clear(connection)
        write_meta(connection, index=self._versions())

    def add(
        self, connection: Connection, entries: Mapping[IndexTable, Sequence[IndexEntry]]
    ) -> None:
        """The record must hold the turns already, and not yet count them as indexed."""
        import numpy as np

        # Another process may have changed the embedder, whose vectors these must not meet.
        self._require()
        for name, some in entries.items():
            vectors = {each.id: each.vector for each in some if each.vector is not None}
            if vectors:
                self._bank(name).add(list(vectors), np.array(list(vectors.values())))
        size = count_rows(connection, "backlog") + sum(map(len, entries.values()))
        if size > MOST_WAITING and size > _WAITING_SHARE * count_rows(connection, "turns"):
            self._write(connection, entries)
        else:
            for name, some in entries.items():
                backlog.queue(connection, name, some)

    def is_behind(self, connection: Connection) -> bool:
        return count_rows(connection, "backlog") > MOST_WAITING

    def is_untidy(self, connection: Connection) -> bool:
        return self.is_behind(connection) or self._is_unswept(connection)

    def tidy(self, connection: Connection) -> None:
        self._write(connection, {})

    def _write(
        self, connection: Connection, more: Mapping[IndexTable, Sequence[IndexEntry]]
    ) -> None:
        """The backlog and `more` go into the tables, whose small files are then joined."""
        is_unswept = self._is_unswept(connection)
        for name in TABLES:
            if is_unswept:
                self._remove(name, self.differences(connection, name)[1])
                backlog.drop_strays(connection, name)
            entries = backlog.waiting(connection, name, with_texts=name == "turns")
            entries += more.get(name, ())
            with self.opened(name) as table:
                for start in range(0, len(entries), FRAGMENT_ROWS):
                    table.add(_as_arrow(entries[start : start + FRAGMENT_ROWS], table.schema))
                table.optimize(
                    cleanup_older_than=timedelta(0),
                    delete_unverified=True,
                    compaction_options={"target_rows_per_fragment": FRAGMENT_ROWS},
                )
        self.writes += 1
        backlog.clear(connection)
        write_meta(connection, index=self._versions())

    def _is_unswept(self, connection: Connection) -> bool:
        """The record notes the tables' versions, so what a killed writer left is seen."""
        return read_meta(connection).get("index") != self._versions()

    def _bank(self, name: IndexTable) -> Bank:
        from yester.store.vectors import Bank

        bank = self._banks.get(name)
        return self._banks.setdefault(name, Bank()) if bank is None else bank

    @contextmanager
    def opened(self, name: IndexTable) -> Iterator[Any]:
        """The table stays usable until the space is next written to."""
        import lancedb

        self._require()
        with self._explained():
            yield lancedb.connect(self.folder).open_table(name)

    def _require(self) -> None:
        if not self.exists:
            raise self._unusable("is missing, or was made by another embedder")

    def _ids(self, name: IndexTable) -> set[str]:
        with self.opened(name) as table:
            return set(table.search().select(["id"]).limit(None).to_arrow()["id"].to_pylist())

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


def _stored(table: Any, ids: Any) -> Iterator[Any]:
    """Their ids and vectors. All the ids are read, and only the vectors that are wanted."""
    import pyarrow.compute as pc

    if len(ids):
        held = table.search().select(["id"]).with_row_id(True).limit(None).to_arrow()
        rows = held["_rowid"].filter(pc.is_in(held["id"], ids)).to_pylist()
        for start in range(0, len(rows), FRAGMENT_ROWS):
            some = table.take_row_ids(rows[start : start + FRAGMENT_ROWS])
            yield some.select(["id", "vector"]).to_arrow()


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
