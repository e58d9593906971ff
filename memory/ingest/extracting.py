"""Takes the sessions that wait through extraction, batch by batch."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from yester.errors import cause_of, spares_other_sessions
from yester.ingest.extraction.model import ReplyCache
from yester.ingest.jobs import Job, Outcome, Spread, Worker
from yester.ingest.tally import Tally
from yester.ingest.writing import commit, read_jobs, state_of
from yester.records.report import OnProgress, Progress, Report
from yester.store import Space, Write
from yester.store.failures import mark_failed
from yester.store.forgotten import forgotten_among
from yester.store.index import load_library
from yester.store.progress import in_order_said, read_waiting

# Large enough to spread the cost of a commit, and small enough that readers hardly wait for it.
BATCH_SESSIONS = 64
BATCH_TURNS = 4000


def waiting_sessions(space: Space, again_with: tuple[str, str] | None = None) -> dict[str, int]:
    """How many turns each has. `again_with` adds the sessions that other extractors have read."""
    with space.reading() as connection:
        return read_waiting(connection, again_with)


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


Attempt = Callable[[], Report]
"""Extracts and stores one batch. Called again, it takes only the sessions that failed."""
Supervise = Callable[[str, Attempt], object]
"""Is given each batch by name, and attempts it as often as it sees fit."""


def once(_name: str, attempt: Attempt) -> None:
    attempt()


@dataclass
class Extracting:
    """After a stop, the turns of the other sessions still go into the index, for recall."""

    space: Space
    sessions: dict[str, int]
    worker: Worker
    spread: Spread
    tally: Tally
    on_progress: OnProgress
    why_waiting: str | None = None
    """For a worker with no extractor: why its sessions are left pending."""
    _finished: set[str] = field(default_factory=set)
    _stop: Outcome | None = None

    def run(self, supervise: Supervise, *, again: bool) -> None:
        load_library()
        every = list(batches(self.sessions))
        if every[1:]:
            # A telling that is merged after later ones has each of those weighed again.
            with self.space.reading() as connection:
                oldest_first = in_order_said(connection, self.sessions)
            every = list(batches({id_: self.sessions[id_] for id_ in oldest_first}))
        for number, ids in enumerate(every, 1):
            supervise(f"batch {number} of {len(every)}", partial(self._attempt, ids, again))

    def _attempt(self, left: list[str], again: bool) -> Report:
        outcomes = self._extract(jobs_of(self.space, left, again))
        stored = _store(self.space, outcomes)
        if len(stored) < len(outcomes):
            _drop_forgotten_replies(self.space, [each.job for each in outcomes])
        left[:] = [each.job.session_id for each in stored if state_of(each) == "failed"]
        own = Tally()
        for tally in (own, self.tally):
            _count(stored, tally)
            if self._stop and self._stop.is_fault:
                tally.report.stopped = self._stop.cause
        return own.finished()

    def _extract(self, jobs: Sequence[Job]) -> list[Outcome]:
        outcomes = []
        for outcome in self.spread(self.worker, jobs):
            outcomes.append(outcome)
            self._finished.add(outcome.job.session_id)
            self.on_progress(Progress("extracting", len(self._finished), len(self.sessions)))
        self._stop = self._stop or next((each for each in outcomes if each.stops_run), None)
        if cause := self._stop.cause if self._stop else self.why_waiting:
            self.worker = replace(self.worker, extractor=None)
            for outcome in (each for each in outcomes if not each.reply and not each.cause):
                outcome.cause, outcome.stops_run = cause, True
        return outcomes


def _store(space: Space, outcomes: Sequence[Outcome]) -> list[Outcome]:
    """The outcomes as they were stored; those of sessions that changed meanwhile are not."""
    stored = _commit_apart(space, [each for each in outcomes if each.has_turn_entries])
    return stored + _note_failures(space, [each for each in outcomes if not each.has_turn_entries])


def _commit_apart(space: Space, outcomes: Sequence[Outcome]) -> list[Outcome]:
    """A commit that fails is halved, until the session that is to blame fails alone."""
    try:
        return commit(space, outcomes) if outcomes else []
    except Exception as error:
        if not spares_other_sessions(error):
            raise
        cause = cause_of(error)
    if middle := len(outcomes) // 2:
        return _commit_apart(space, outcomes[:middle]) + _commit_apart(space, outcomes[middle:])
    [outcome] = outcomes
    failed = replace(outcome.failed(cause), stops_run=False)
    return _commit_apart(space, [failed]) if outcome.reply else _note_failures(space, [failed])


def _note_failures(space: Space, outcomes: Sequence[Outcome]) -> list[Outcome]:
    """For sessions of which not even the turns can go into the index."""
    if not outcomes:
        return []
    with space.writing(Write.INTERIM) as connection:
        return [
            each
            for each in outcomes
            if mark_failed(connection, each.job.session_id, each.job.revision, each.cause)
        ]


def jobs_of(space: Space, ids: Collection[str], again: bool) -> list[Job]:
    with space.reading() as connection:
        jobs = read_jobs(connection, ids, space.timezone, again=again)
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
