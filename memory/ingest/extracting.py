"""Takes the sessions that wait through extraction, batch by batch."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from yester.ingest.extraction.model import ReplyCache
from yester.ingest.jobs import Job, Outcome, Spread, Worker
from yester.ingest.tally import Tally
from yester.ingest.writing import commit, read_jobs, state_of
from yester.records.report import OnProgress, Progress
from yester.store import Space
from yester.store.forgotten import forgotten_among
from yester.store.index import load_library

# Large enough to spread the cost of a commit, and small enough that readers hardly wait for it.
BATCH_SESSIONS = 64
BATCH_TURNS = 4000

_WAITING = "SELECT id, stored_to - extracted_to FROM sessions WHERE stored_to > extracted_to"
_OF_OTHER_EXTRACTORS = """
    SELECT id, stored_to FROM sessions WHERE stored_to > extracted_to OR id IN (
        SELECT session_id FROM extractions WHERE extractor <> ? OR extractor_version <> ?
    )
"""


def waiting_sessions(space: Space, again_with: tuple[str, str] | None = None) -> dict[str, int]:
    """How many turns each has. `again_with` adds the sessions that other extractors have read."""
    query = _OF_OTHER_EXTRACTORS if again_with else _WAITING
    with space.reading() as connection:
        return dict(connection.execute(query, again_with).fetchall())


def batches(sizes: dict[str, int]) -> Iterator[list[str]]:
    batch: list[str] = []
    turns = 0
    for id_, size in sizes.items():
        if batch and (len(batch) == BATCH_SESSIONS or turns + size > BATCH_TURNS):
            yield batch
            batch, turns = [], 0
        batch.append(id_)
        turns += size
    if batch:
        yield batch


def reply_cache(space: Space) -> ReplyCache:
    return ReplyCache(space.folder / "cache")


def extract_sessions(
    space: Space,
    sessions: dict[str, int],
    worker: Worker,
    spread: Spread,
    tally: Tally,
    on_progress: OnProgress,
    *,
    again: bool = False,
) -> None:
    """After a stop, the turns of the other sessions still go into the index, for recall."""
    load_library()
    finished, stop = 0, None
    for ids in batches(sessions):
        outcomes = []
        for outcome in spread(worker, _jobs(space, ids, again)):
            outcomes.append(outcome)
            finished += 1
            on_progress(Progress("extracting", finished, len(sessions)))
        stop = stop or next((each for each in outcomes if each.stops_run), None)
        if stop:
            worker = replace(worker, extractor=None)
            tally.report.stopped = stop.cause if stop.is_fault else None
            for outcome in (each for each in outcomes if not each.reply and not each.cause):
                outcome.cause, outcome.stops_run = stop.cause, True
        stored = commit(space, outcomes)
        _count(stored, tally)
        if len(stored) < len(outcomes):
            _drop_forgotten_replies(space, [each.job for each in outcomes])


def _jobs(space: Space, ids: Collection[str], again: bool) -> list[Job]:
    with space.reading() as connection:
        jobs = read_jobs(connection, ids, again=again)
    return [job for job in jobs if job.excerpt.turns[job.excerpt.first_new :]]


def _count(outcomes: Sequence[Outcome], tally: Tally) -> None:
    report = tally.report
    for outcome in outcomes:
        job, derived = outcome.job, outcome.derived
        tally.settle(job.session_id, job.label, state_of(outcome), outcome.cause)
        tally.warn(outcome.warnings)
        report.kept += len(derived.mentions)
        report.rejected += len(derived.rejections)
        report.undated += sum(mention.dated == "undated" for mention in derived.mentions)
        if outcome.reply:
            report.prompt_tokens += outcome.reply.extraction.prompt_tokens
            report.completion_tokens += outcome.reply.extraction.completion_tokens


def _drop_forgotten_replies(space: Space, jobs: Sequence[Job]) -> None:
    """A reply may have been on its way while its session was being forgotten."""
    with space.reading() as connection:
        for job in jobs:
            if forgotten_among(connection, (turn.id for turn in job.excerpt.turns)):
                reply_cache(space).forget(job.session_id)
