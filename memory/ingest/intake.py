"""Stores the turns that are new, before anything else is done with them."""

from collections.abc import Callable, Iterable, Sequence
from zoneinfo import ZoneInfo

from yester.ingest.identity import Arrival, arrive
from yester.ingest.placing import Growth, Placer, store
from yester.ingest.sources import Batch
from yester.ingest.tally import Tally
from yester.records.report import OnProgress, Progress
from yester.store import Space, Write
from yester.store.files import store_marks

OnPlaced = Callable[[Sequence[Growth]], None]


def take_in(
    space: Space,
    batches: Iterable[Batch],
    create_space: Callable[[], None],
    tally: Tally,
    on_progress: OnProgress,
    on_placed: OnPlaced | None = None,
) -> set[str]:
    """Return the ids of the sessions that were read. Input with no transcript makes no space."""
    read: set[str] = set()
    for batch in batches:
        create_space()
        arrivals = arrivals_in(space, batch, space.timezone)
        with space.writing(Write.INTERIM) as connection:
            placer = Placer(space.timezone)
            placer.look_up(connection, arrivals)
            growths = [placer.place(arrival) for arrival in arrivals]
            if on_placed:
                on_placed(growths)
            store(connection, growths)
            store_marks(connection, batch.files)
        read.update(growth.session.id for growth in growths)
        tally.saw(growth.session.id for growth in growths)
        tally.report.turns += sum(len(growth.turns) for growth in growths)
        on_progress(Progress("reading", len(read), None))
    return read


def arrivals_in(space: Space, batch: Batch, zone: ZoneInfo) -> list[Arrival]:
    from_format_1 = space.exists and bool(space.meta.get("from_format_1"))
    return [arrive(session, zone, from_format_1=from_format_1) for session in batch.sessions]
