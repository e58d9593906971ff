"""The sessions to compare on: from files, or drawn from a space."""

import os
from collections.abc import Callable, Sequence
from dataclasses import replace
from zoneinfo import ZoneInfo

from yester.errors import YesterError
from yester.formats import Problem, read_files
from yester.ingest.extraction.interface import Excerpt
from yester.ingest.identity import arrive, identify
from yester.ingest.jobs import Job
from yester.ingest.placing import Placer
from yester.ingest.writing import read_jobs
from yester.store import Space
from yester.store.sessions import first_session_ids

_NOTHING_TO_INDEX = 2**31


def _refuse(problem: Problem) -> None:
    raise YesterError(f"{problem.source}: {problem.cause}")


def from_files(
    paths: Sequence[str | os.PathLike[str]],
    zone: ZoneInfo,
    on_bad: Callable[[Problem], None] = _refuse,
) -> list[Job]:
    placer, jobs = Placer(zone), []
    for item in read_files(paths):
        if isinstance(item, Problem):
            if item.kind == "bad":
                on_bad(item)
        elif item.messages and (growth := placer.place(arrive(identify(item), zone))).turns:
            excerpt = Excerpt(tuple(turn for turn, _ in growth.turns))
            jobs.append(
                Job(growth.session.id, growth.session.own_id, 0, excerpt, _NOTHING_TO_INDEX, False)
            )
    return jobs


def from_space(space: Space, count: int) -> list[Job]:
    """Ids are hashes, so the first few are a fair draw, and the same one each time."""
    with space.reading() as connection:
        jobs = read_jobs(
            connection, first_session_ids(connection, count), space.timezone, again=True
        )
    return [replace(job, indexed_to=_NOTHING_TO_INDEX) for job in jobs]
