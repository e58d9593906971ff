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
from yester.records.report import Reason, Report, State
from yester.store import Space
from yester.store.files import faulty_files, last_reasons
from yester.store.tables import fetch

DAMAGE = (StoreError, duckdb.Error)
_TOTALS = """
    SELECT (SELECT count(*) FROM turns) AS turns, (SELECT count(*) FROM events) AS events,
        (SELECT count(*) FROM facts) AS facts, (SELECT count(*) FROM rejections) AS rejected,
        (SELECT coalesce(sum(prompt_tokens + completion_tokens), 0) FROM runs) AS tokens
"""
_TROUBLED = """
    SELECT id, own_id AS name, state, reason FROM sessions
    WHERE state IN ('failed', 'pending') OR reason IS NOT NULL
    ORDER BY state <> 'failed', state <> 'pending', id LIMIT ?
"""
_REJECTED = """
    SELECT own_id AS session, extractor, r.row, r.reason, detail, unsupported
    FROM rejections r JOIN sessions s ON s.id = r.session_id ORDER BY r.rowid DESC LIMIT ?
"""


class PastRun(BaseModel):
    started_at: datetime
    finished_at: datetime
    command: str
    extractor: str
    report: Report


class SpaceStatus(BaseModel):
    space: str
    timezone: str
    date_order: str
    sessions: dict[State, int]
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


class Activity(BaseModel):
    runs: list[PastRun]
    sessions: list[TroubledSession]
    rejected: list[RejectedRow]


def read_status(space: Space) -> SpaceStatus:
    with space.reading() as connection:
        states = connection.execute("SELECT state, count(*) FROM sessions GROUP BY ALL").fetchall()
        return SpaceStatus(
            space=space.name,
            timezone=space.timezone.key,
            date_order=space.date_order,
            sessions=dict.fromkeys(get_args(State), 0) | dict(states),
            last_run=next(iter(read_runs(connection, 1)), None),
            unread=read_unread(connection),
            **fetch(connection, _TOTALS)[0],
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
            sessions=[TroubledSession(**row) for row in fetch(connection, _TROUBLED, [limit])],
            rejected=[RejectedRow(**row) for row in fetch(connection, _REJECTED, [limit])],
        )


def read_runs(connection: Connection, limit: int, condition: str = "true") -> list[PastRun]:
    """The latest first."""
    query = f"SELECT * FROM runs WHERE {condition} ORDER BY started_at DESC LIMIT {limit:d}"
    return [
        PastRun.model_validate(row | {"report": Report.model_validate_json(row["report"])})
        for row in fetch(connection, query)
    ]


def last_consolidated(space: Space) -> datetime | None:
    if not space.exists:
        return None
    with space.reading() as connection:
        runs = read_runs(connection, 1, "command IN ('consolidate', 'flow')")
    return runs[0].finished_at if runs else None
