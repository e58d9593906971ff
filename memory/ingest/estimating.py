"""A dry run: what a real one would take on, with nothing written and no model called."""

from collections.abc import Iterable, Iterator
from zoneinfo import ZoneInfo

from yester.ingest.extracting import batches
from yester.ingest.extraction.interface import Excerpt, Extractor
from yester.ingest.extraction.model import ModelExtractor
from yester.ingest.intake import arrivals_in
from yester.ingest.placing import Placer
from yester.ingest.sources import Batch
from yester.ingest.tally import Tally
from yester.ingest.writing import read_jobs
from yester.store import Space


def new_excerpts(
    space: Space, read: Iterable[Batch], zone: ZoneInfo, tally: Tally
) -> Iterator[Excerpt]:
    placer = Placer(zone)
    for batch in read:
        arrivals = arrivals_in(space, batch, zone)
        if space.exists:
            with space.reading() as connection:
                placer.look_up(connection, arrivals)
        growths = [placer.place(arrival) for arrival in arrivals]
        tally.saw(growth.session.id for growth in growths)
        for growth in filter(lambda each: each.turns, growths):
            tally.report.turns += len(growth.turns)
            yield Excerpt(tuple(turn for turn, _ in growth.turns))


def stored_excerpts(space: Space, sessions: dict[str, int], *, again: bool) -> Iterator[Excerpt]:
    for ids in batches(sessions):
        with space.reading() as connection:
            jobs = read_jobs(connection, ids, space.timezone, again=again)
        yield from (job.excerpt for job in jobs)


def estimate(excerpts: Iterable[Excerpt], extractor: Extractor, tally: Tally) -> None:
    calls = tokens = 0
    for excerpt in excerpts:
        session_id = excerpt.turns[0].session_id
        tally.settle(session_id, session_id, "pending")
        if isinstance(extractor, ModelExtractor):
            cost = extractor.estimate(excerpt)
            calls, tokens = calls + cost.calls, tokens + cost.tokens
    tally.report.estimated_calls, tally.report.estimated_tokens = calls, tokens
