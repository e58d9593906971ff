"""What a space holds, and what its runs did."""

from collections.abc import Callable, Iterable
from datetime import datetime
from os.path import lexists
from typing import Any, get_args

import duckdb
from duckdb import DuckDBPyConnection as Connection
from pydantic import BaseModel, Json

from yester.errors import StoreError
from yester.query.arguments import check_page
from yester.records.digests import digest
from yester.records.report import Reason, State
from yester.store import Space, health
from yester.store.files import faulty_files, last_reasons
from yester.store.projects import read_projects
from yester.store.runs import PastRun, consolidating_runs, read_runs

DAMAGE = (StoreError, duckdb.Error)


class SpaceStatus(BaseModel):
    space: str
    timezone: str
    date_order: str
    sessions: dict[State, int]
    projects: list[str]
    turns: int
    events: int
    facts: int
    rejected: int
    tokens: int
    """Spent by all runs so far."""
    last_run: PastRun | None
    unread: list[Reason]
    """Lines and files that were bad when they were last read."""


class DamagedSpace(BaseModel):
    space: str
    error: str


class TroubledSession(BaseModel):
    id: str
    name: str
    state: State
    reason: str | None


class RejectedRow(BaseModel):
    session: str
    extractor: str
    row: Json[dict[str, Any]] | dict[str, Any]
    reason: str
    detail: str
    unsupported: list[str]
    turn_id: str | None
    """The turn with its quote, or else its session's first."""


class Activity(BaseModel):
    runs: list[PastRun]
    sessions: list[TroubledSession]
    rejected: list[RejectedRow]


def read_status(space: Space) -> SpaceStatus:
    with space.reading() as connection:
        return SpaceStatus(
            space=space.name,
            timezone=space.timezone.key,
            date_order=space.date_order,
            sessions=dict.fromkeys(get_args(State), 0) | health.count_by_state(connection),
            projects=[each.name for each in read_projects(connection)],
            last_run=next(iter(read_runs(connection, 1)), None),
            unread=read_unread(connection),
            **health.read_totals(connection),
        )


def survey(
    names: Iterable[str], status_of: Callable[[str], SpaceStatus]
) -> list[SpaceStatus | DamagedSpace]:
    """A space that cannot be opened hides no other."""
    rows: list[SpaceStatus | DamagedSpace] = []
    for name in names:
        try:
            rows.append(status_of(name))
        except DAMAGE as error:
            rows.append(DamagedSpace(space=name, error=str(error)))
    return rows


def read_unread(connection: Connection) -> list[Reason]:
    """A fault is over once its file is read whole, or is gone."""
    faulty = faulty_files(connection)
    reasons = last_reasons(connection) if faulty else []
    return [each for each in reasons if digest(each.file) in faulty and lexists(each.file or "")]


def read_activity(space: Space, limit: int) -> Activity:
    check_page(limit)
    with space.reading() as connection:
        return Activity(
            runs=read_runs(connection, limit),
            sessions=[
                TroubledSession(**row) for row in health.troubled_sessions(connection, limit)
            ],
            rejected=[RejectedRow(**row) for row in health.latest_rejections(connection, limit)],
        )


def last_consolidated(space: Space) -> datetime | None:
    if not space.exists:
        return None
    with space.reading() as connection:
        runs = consolidating_runs(connection, 1)
    return runs[0].finished_at if runs else None
