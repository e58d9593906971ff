"""Brings every file into line with the record. Deleting alone leaves the bytes in both stores."""

from yester.errors import StoreError
from yester.ingest.rebuilding import reindex, rewrite_index
from yester.models.embedding import Embedder
from yester.query.asking.replies import KeptReplies
from yester.query.notes.outputs import refresh_outputs
from yester.records.report import no_progress
from yester.store import Space


def settle(space: Space, embedder: Embedder) -> dict[str, str | None]:
    """Scrub the stores, and then refresh the notes. Return the folders that were missed.

    The mark is cleared last, so whichever run comes next finishes what a killed one began.
    """
    try:
        if is_due(space):
            KeptReplies(space).clear()
            try:
                rewrite_index(space, embedder)
            except StoreError:
                reindex(space, embedder, no_progress)
            space.rewrite(scrub="done")
    finally:
        missed = refresh_outputs(space)
    return missed


def is_due(space: Space) -> bool:
    return space.meta.get("scrub") == "due"
