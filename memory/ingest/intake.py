"""Stores the turns that are new, before anything else is done with them."""

from collections.abc import Callable, Iterable

from yester.ingest.placing import Growth, Placer, store
from yester.ingest.sources import Batch
from yester.ingest.tally import Tally
from yester.records.report import OnProgress, Progress
from yester.store import Space
from yester.store.files import store_marks


def take_in(
    space: Space,
    batches: Iterable[Batch],
    create_space: Callable[[], None],
    tally: Tally,
    on_progress: OnProgress,
) -> set[str]:
    """Return the ids of the sessions that were read. Input with no transcript makes no space."""
    read: set[str] = set()
    for batch in batches:
        create_space()
        with space.writing() as connection:
            placer = Placer(space.timezone)
            placer.look_up(connection, batch.sessions)
            growths: list[Growth] = [placer.place(session) for session in batch.sessions]
            store(connection, growths)
            store_marks(connection, batch.files)
        read.update(session.id for session in batch.sessions)
        tally.saw(session.id for session in batch.sessions)
        tally.report.turns += sum(len(growth.turns) for growth in growths)
        on_progress(Progress("reading", len(read), None))
    return read
