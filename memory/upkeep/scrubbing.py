"""Brings every file into line with the record. Deleting alone leaves the bytes in both stores."""

from contextlib import suppress

from yester.errors import StoreError, YesterError
from yester.ingest.rebuilding import reindex, rewrite_index
from yester.models.embedding import Embedder
from yester.query.asking.replies import KeptReplies
from yester.query.notes.outputs import refresh_outputs
from yester.records.report import no_progress
from yester.store import Space
from yester.store.health import due_scrub


def settle(space: Space, embedder: Embedder) -> dict[str, str | None]:
    """Scrub the stores, and then refresh the notes. Return the folders that were missed.

    The mark is cleared last, so whichever run comes next finishes what a killed one began.
    """
    try:
        if mark := due_scrub(space.meta):
            KeptReplies(space).clear()
            try:
                rewrite_index(space, embedder)
            except StoreError:
                reindex(space, embedder, no_progress)
            # They are refreshed again below, for the stamp, which also raises what fails here.
            with suppress(YesterError):
                refresh_outputs(space)
            space.rewrite(scrubbed=mark)
    finally:
        missed = refresh_outputs(space)
    return missed


def is_due(space: Space) -> bool:
    return bool(due_scrub(space.meta))
