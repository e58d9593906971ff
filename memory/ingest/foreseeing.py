"""Extracts a small `add` on another core, while its turns are still being stored."""

from collections.abc import Iterable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace

from yester.ingest.extraction.interface import Excerpt
from yester.ingest.jobs import Job, Outcome, Worker, on_threads
from yester.ingest.placing import Growth


class Foresight:
    """The job that the record then gives decides. One that was foreseen amiss is done again."""

    def __init__(self, worker: Worker) -> None:
        self._worker = worker
        self._begun: tuple[Job, Future[Outcome]] | None = None

    def begin(self, growths: Sequence[Growth]) -> None:
        if len(growths) == 1 and (growth := growths[0]).turns:
            new = [turn for turn, _ in growth.turns]
            excerpt = Excerpt((*growth.context, *new), len(growth.context))
            job = Job(
                growth.session.id, "", 0, excerpt, new[0].position, replaces=False, corrections=[]
            )
            thread = ThreadPoolExecutor(1)
            self._begun = job, thread.submit(self._worker, job)
            thread.shutdown(wait=False)

    def spread(self, worker: Worker, jobs: Sequence[Job]) -> Iterable[Outcome]:
        if self._begun and worker == self._worker:
            foreseen, outcome = self._begun
            if list(map(_as_read, jobs)) == [_as_read(foreseen)]:
                return [replace(outcome.result(), job=jobs[0])]
        return on_threads(worker, jobs)


def _as_read(job: Job) -> object:
    """Equal moments may fall on other days, on other clocks."""
    clocks = [turn.said_at and turn.said_at.utcoffset() for turn in job.excerpt.turns]
    return replace(job, label="", revision=0), clocks
