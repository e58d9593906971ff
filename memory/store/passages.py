"""Turns as they are shown to a reader."""

from collections.abc import Iterable

from duckdb import DuckDBPyConnection as Connection

from yester.records.results import Passage
from yester.store.tables import among, fetch
from yester.store.turns import WITH_PROJECT

_AROUND = f"""
    WITH quotes AS (
        SELECT turn_id, quote_start, quote_end FROM mentions WHERE row_id = $id
    ), centres AS (
        SELECT session_id, position FROM turns WHERE id = $id OR id IN (SELECT turn_id FROM quotes)
    )
    SELECT id AS turn_id, session_id, position, coalesce(name, role) AS speaker, role, said_at,
        text, project,
        coalesce((SELECT list(DISTINCT [quote_start, quote_end]) FROM quotes WHERE turn_id = id),
            []) AS marks
    FROM (FROM {WITH_PROJECT}) t SEMI JOIN centres c
        ON c.session_id = t.session_id AND abs(c.position - t.position) <= $around
    ORDER BY min(said_at) OVER (PARTITION BY session_id), session_id, position
"""
_EARLIEST = f"""
    SELECT id AS turn_id, session_id, position, coalesce(name, role) AS speaker, role, said_at,
        text, project
    FROM {WITH_PROJECT} WHERE {{}} ORDER BY said_at, position LIMIT $count
"""


def passages_around(connection: Connection, id_: str, around: int) -> list[Passage]:
    """A turn, or those that tell a row, with `around` turns each way."""
    return [Passage(**row) for row in fetch(connection, _AROUND, {"id": id_, "around": around})]


def earliest_passages(connection: Connection, ids: Iterable[str], count: int) -> list[Passage]:
    query = _EARLIEST.format(among("id", ids))
    return [Passage(**row) for row in fetch(connection, query, {"count": count})]
