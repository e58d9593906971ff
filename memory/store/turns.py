"""Stored turns, read back."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from datetime import datetime, timedelta, timezone
from zoneinfo import ZoneInfo

from duckdb import DuckDBPyConnection as Connection

from yester.records.transcript import Turn
from yester.store.meta import read_meta
from yester.store.tables import among, listed

EMBEDDED = "(role = 'user' OR name IS NOT NULL)"
"""`Turn.is_embedded` in SQL."""

WITH_PROJECT = "turns LEFT JOIN (SELECT id AS session_id, project FROM sessions) USING (session_id)"
"""The table of turns, with one more column."""

_TURNS = f"""
    SELECT id, session_id, position, role, name, said_at, wall_time, utc_offset, text, project,
        work
    FROM {WITH_PROJECT}
"""
_BY_ID = f"{_TURNS} WHERE {among('id', 'ids')} ORDER BY session_id, position"
_BY_SESSION = f"""
    {_TURNS}
    JOIN (SELECT unnest(from_json($ids, '["VARCHAR"]')) AS session_id,
                 unnest(from_json($starts, '["INTEGER"]')) AS start) USING (session_id)
    WHERE position >= start ORDER BY session_id, position
"""


def read_turns(connection: Connection, ids: Collection[str]) -> list[Turn]:
    return _fetch(connection, _BY_ID, {"ids": listed(ids)})


def read_sessions(
    connection: Connection, starts: Mapping[str, int], zone: ZoneInfo | None = None
) -> dict[str, list[Turn]]:
    """Each session's turns from the given position on, with times in `zone`, else the space's."""
    parameters = {"ids": listed(starts), "starts": listed(map(str, starts.values()))}
    sessions = defaultdict(list)
    for turn in _fetch(connection, _BY_SESSION, parameters, zone):
        sessions[turn.session_id].append(turn)
    return sessions


def move_to_zone(connection: Connection, zone: ZoneInfo) -> None:
    """Read anew, in `zone`, the times that were given with no offset."""
    statement = "UPDATE turns SET said_at = timezone(?, wall_time) WHERE wall_time IS NOT NULL"
    connection.execute(statement, [zone.key])


def as_said(moment: datetime | None, utc_offset: int | None) -> datetime | None:
    """On the speaker's own clock, where that differed from the space's."""
    if not (moment and utc_offset) or moment.utcoffset() == timedelta(seconds=utc_offset):
        return moment
    return moment.astimezone(timezone(timedelta(seconds=utc_offset)))


def in_zone(moment: datetime | None, zone: ZoneInfo) -> datetime | None:
    """A time with no offset is in the zone already."""
    if moment is None:
        return None
    return moment.astimezone(zone) if moment.tzinfo else moment.replace(tzinfo=zone)


def _fetch(
    connection: Connection, query: str, parameters: dict[str, str], zone: ZoneInfo | None = None
) -> list[Turn]:
    zone = zone or ZoneInfo(read_meta(connection)["timezone"])
    rows = connection.execute(query, parameters).fetchall()
    return [
        Turn(
            id_,
            session,
            position,
            role,
            name,
            as_said(in_zone(wall_time or said_at, zone), offset),
            *rest,
        )
        for id_, session, position, role, name, said_at, wall_time, offset, *rest in rows
    ]
