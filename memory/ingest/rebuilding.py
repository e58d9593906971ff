"""Remakes derived rows and the index from the record, with no call to a chat model."""

from collections.abc import Collection, Iterator, Mapping, Sequence

from duckdb import DuckDBPyConnection as Connection

from yester.ingest.extracting import batches
from yester.ingest.jobs import Reply, derive, row_entries
from yester.ingest.tally import Tally
from yester.ingest.writing import index_rows, read_replies, store_derived, stored_mentions
from yester.models.embedding import Embedder
from yester.models.embedding.interface import Vectors
from yester.records.report import OnProgress, Progress
from yester.store import Space
from yester.store.index import FRAGMENT_ROWS, RECORDED, TABLES, Entry, Table, load_library
from yester.store.turns import EMBEDDED

_TEXTS: dict[Table, str] = {
    "rows": "SELECT id, text, true FROM mentions",
    "turns": f"SELECT id, text, {EMBEDDED} FROM turns WHERE id IN ({RECORDED['turns']})",
}
_EMBEDDED_AT_ONCE = 512


def reindex(space: Space, embedder: Embedder, on_progress: OnProgress) -> None:
    """Embeds outside the lock, so readers wait only while the tables are written."""
    import numpy as np

    load_library()
    with space.reading() as connection:
        found = (
            connection.execute(f"FROM ({_TEXTS[name]}) t(a, b, c) WHERE c").fetchall()
            for name in TABLES
        )
        texts = [(id_, text) for rows in found for id_, text, _ in rows]
    vectors: dict[str, Vectors] = {}
    for start in range(0, len(texts), _EMBEDDED_AT_ONCE):
        ids, some = zip(*texts[start : start + _EMBEDDED_AT_ONCE], strict=True)
        vectors.update(zip(ids, embedder.embed(some).astype(np.float16), strict=True))
        on_progress(Progress("indexing", len(vectors), len(texts)))
    dimensions = embedder.embed(["width"]).shape[1]
    with space.writing() as connection:
        space.index.replace(connection, dimensions, _entries(connection, vectors, embedder))


def rewrite_index(space: Space, embedder: Embedder) -> None:
    """The same vectors in new files, which hold nothing that the record has lost."""
    load_library()
    with space.writing() as connection:
        vectors: dict[str, Vectors] = {}
        for name in TABLES:
            ids, matrix = space.index.vectors(connection, name)
            vectors.update(zip(ids.to_pylist(), matrix, strict=True))
        space.index.replace(connection, matrix.shape[1], _entries(connection, vectors, embedder))


def _entries(
    connection: Connection, vectors: dict[str, Vectors], embedder: Embedder
) -> Iterator[tuple[Table, list[Entry]]]:
    for name in TABLES:
        result = connection.execute(_TEXTS[name])
        while rows := result.fetchmany(FRAGMENT_ROWS):
            late = {id_: text for id_, text, embedded in rows if embedded and id_ not in vectors}
            vectors.update(zip(late, embedder.embed(list(late.values())), strict=True))
            keeps_text = name == "turns"
            yield name, [Entry(i, vectors.get(i), t if keeps_text else None) for i, t, _ in rows]


def rederive_all(space: Space, embedder: Embedder, tally: Tally, on_progress: OnProgress) -> None:
    """Each batch replaces its own rows, so the space can be read, or killed, at any point."""
    with space.reading() as connection:
        query = "SELECT id, stored_to FROM sessions WHERE extracted_to > 0"
        sessions = dict(connection.execute(query).fetchall())
    finished = 0
    for ids in batches(sessions):
        with space.writing() as connection:
            rederive(space, connection, embedder, ids, tally)
        finished += len(ids)
        on_progress(Progress("rebuilding", finished, len(sessions)))


def rederive(
    space: Space, connection: Connection, embedder: Embedder, ids: Collection[str], tally: Tally
) -> None:
    """Remake some sessions' rows from their stored extractions, in the caller's transaction."""
    replies: Mapping[str, Sequence[Reply]] = read_replies(connection, ids)
    derived = {id_: derive(each, embedder, space.date_order) for id_, each in replies.items()}
    mentions = [mention for each in derived.values() for mention in each.mentions]
    known = stored_mentions(connection, (mention.id for mention in mentions))
    if new := [mention for mention in mentions if mention.id not in known]:
        with space.index.changing(connection):
            index_rows(space, connection, row_entries(new, embedder))
    store_derived(space, connection, derived, ids)
    for id_, each in derived.items():
        tally.settle(id_, id_, "done" if each.mentions else "empty")
        tally.report.kept += len(each.mentions)
        tally.report.rejected += len(each.rejections)
        tally.report.undated += sum(mention.dated == "undated" for mention in each.mentions)


def tidy(space: Space) -> None:
    load_library()
    with space.writing() as connection, space.index.changing(connection):
        space.index.compact()
