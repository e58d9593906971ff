"""Past runs, the latest first."""

from datetime import datetime

from duckdb import DuckDBPyConnection as Connection
from pydantic import BaseModel

from yester.records.report import Report
from yester.store.tables import fetch


class PastRun(BaseModel):
    started_at: datetime
    finished_at: datetime
    command: str
    extractor: str
    report: Report


def read_runs(connection: Connection, limit: int) -> list[PastRun]:
    return _runs(connection, limit, "true")


def busy_runs(connection: Connection, limit: int) -> list[PastRun]:
    """Those that extracted a session. One exchange of a live agent says nothing of a trend."""
    busy = """command NOT IN ('rebuild', 'add')
        AND (report->>'done')::INT + (report->>'empty')::INT > 0"""
    return _runs(connection, limit, busy)


def consolidating_runs(connection: Connection, limit: int) -> list[PastRun]:
    return _runs(connection, limit, "command IN ('consolidate', 'flow')")


def _runs(connection: Connection, limit: int, condition: str) -> list[PastRun]:
    query = f"SELECT * FROM runs WHERE {condition} ORDER BY started_at DESC LIMIT {limit:d}"
    return [
        PastRun.model_validate(row | {"report": Report.model_validate_json(row["report"])})
        for row in fetch(connection, query)
    ]
