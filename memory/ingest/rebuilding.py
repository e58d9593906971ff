"""Remakes derived rows and the index from the record, with no call to a chat model."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import partial

from duckdb import DuckDBPyConnection as Connection

from yester.ingest.extracting import batches
from yester.ingest.jobs import ExtractorReply, derive, row_entries
from yester.ingest.rehearsing import is_rehearsal, write_embedding
from yester.ingest.tally import Tally
from yester.ingest.writing import read_replies, store_derived, stored_mentions
from yester.models.embedding import Embedder
from yester.models.embedding.interface import Vectors
from yester.records.report import OnProgress, Progress
from yester.store import Space, Write
from yester.store.backlog import TABLES, IndexEntry, IndexTable
from yester.store.corrections import all_corrections
from yester.store.index import load_library
from yester.store.progress import read_extracted
from yester.store.texts import embedded_texts, indexed_texts

_EMBEDDED_AT_ONCE = 512


def reindex(space: Space, embedder: Embedder, on_progress: OnProgress) -> None:
    """Embeds outside the lock, so readers wait only while the tables are written."""
    import numpy as np

    load_library()
    with space.reading() as connection:
        texts = list(embedded_texts(connection))
    vectors: dict[str, Vectors] = {}
    for start in range(0, len(texts), _EMBEDDED_AT_ONCE):
        ids, some = zip(*texts[start : start + _EMBEDDED_AT_ONCE], strict=True)
        vectors.update(zip(ids, embedder.embed(some).astype(np.float16), strict=True))
        on_progress(Progress("indexing", len(vectors), len(texts)))
    dimensions = embedder.embed(["width"]).shape[1]
    write_embedding(
        space, embedder, lambda c, ready: _replace_index(space, c, ready, vectors, dimensions)
    )


def rewrite_index(space: Space, embedder: Embedder) -> None:
    """The same vectors in new files, which hold nothing that the record has lost."""

    def work(connection: Connection, ready: Embedder) -> None:
        vectors: dict[str, Vectors] = {}
        for name in TABLES:
            ids, matrix = space.index.vectors(connection, name)
            vectors.update(zip(ids, matrix, strict=True))
        _replace_index(space, connection, ready, vectors, matrix.shape[1])

    load_library()
    write_embedding(space, embedder, work)


def _replace_index(
    space: Space,
    connection: Connection,
    embedder: Embedder,
    vectors: Mapping[str, Vectors],
    dimensions: int,
) -> None:
    late = {id_: text for id_, text in embedded_texts(connection) if id_ not in vectors}
    every = {**vectors, **dict(zip(late, embedder.embed(list(late.values())), strict=True))}
    if not is_rehearsal(embedder):
        space.index.replace(connection, dimensions, _entries(connection, every))


def _entries(
    connection: Connection, vectors: Mapping[str, Vectors]
) -> Iterator[tuple[IndexTable, list[IndexEntry]]]:
    for name in TABLES:
        for rows in indexed_texts(connection, name):
            keeps_text = name == "turns"
            yield name, [IndexEntry(i, vectors.get(i), t if keeps_text else None) for i, t in rows]


def rederive_all(space: Space, embedder: Embedder, tally: Tally, on_progress: OnProgress) -> None:
    """Each batch replaces its own rows, so the space can be read, or killed, at any point."""
    with space.reading() as connection:
        sessions = read_extracted(connection)
    space.verifier.load()
    finished = 0
    for ids in batches(sessions):
        write_embedding(space, embedder, partial(rederive, space, ids=ids, tally=tally))
        finished += len(ids)
        on_progress(Progress("rebuilding", finished, len(sessions)))


def rederive(
    space: Space, connection: Connection, embedder: Embedder, ids: Collection[str], tally: Tally
) -> None:
    """Remake some sessions' rows from their stored extractions, within `write_embedding`."""
    replies: Mapping[str, Sequence[ExtractorReply]] = read_replies(connection, ids)
    made = all_corrections(connection)
    derived = {
        id_: derive(each, space.verifier, space.locale, made) for id_, each in replies.items()
    }
    mentions = [mention for each in derived.values() for mention in each.mentions]
    known = stored_mentions(connection, (mention.id for mention in mentions))
    entries = row_entries([mention for mention in mentions if mention.id not in known], embedder)
    if is_rehearsal(embedder):
        return
    if entries:
        space.index.add(connection, {"rows": entries})
    store_derived(space, connection, derived, ids)
    for id_, each in derived.items():
        tally.settle(id_, id_, "done" if each.mentions else "empty")
        tally.report.kept += len(each.mentions)
        tally.report.rejected += len(each.rejections)
        tally.report.undated += sum(mention.dated == "undated" for mention in each.mentions)


def tidy(space: Space) -> None:
    load_library()
    with space.reading() as connection:
        if not space.index.is_untidy(connection):
            return
    with space.writing(Write.INTERIM) as connection:
        space.index.tidy(connection)
