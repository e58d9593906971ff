"""Stored turns, read back."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from datetime import datetime, timedelta, timezone
from operator import itemgetter
from zoneinfo import ZoneInfo

from duckdb import DuckDBPyConnection as Connection

from yester.records.transcript import Turn
from yester.store.meta import read_meta
from yester.store.tables import Record, among, execute_over

EMBEDDED = "(role = 'user' OR name IS NOT NULL)"
"""`Turn.is_embedded` in SQL."""

WITH_PROJECT = "turns LEFT JOIN (SELECT id AS session_id, project FROM sessions) USING (session_id)"
"""The table of turns, with one more column."""

_TURNS = f"""
    SELECT id, session_id, position, role, name, said_at, wall_time, utc_offset, text, project,
        work
    FROM {WITH_PROJECT} WHERE {{}}
"""


def insert_turns(connection: Connection, records: Sequence[Record]) -> None:
    keys = "text_key(text) AS text_key, text_length(text) AS text_length"
    execute_over(connection, f"INSERT INTO turns BY NAME SELECT *, {keys} FROM batch", records)


def read_turns(connection: Connection, ids: Collection[str]) -> list[Turn]:
    return _fetch(connection, among("id", ids)) if ids else []


def read_texts(connection: Connection, ids: Collection[str]) -> dict[str, str]:
    return dict(
        connection.execute(f"SELECT id, text FROM turns WHERE {among('id', ids)}").fetchall()
    )


def read_sessions(
    connection: Connection, starts: Mapping[str, int], zone: ZoneInfo | None = None
) -> dict[str, list[Turn]]:
    """Each session's turns from the given position on, with times in `zone`, else the space's."""
    sessions: dict[str, list[Turn]] = defaultdict(list)
    if starts:
        test = f"{among('session_id', starts)} AND position >= {min(starts.values()):d}"
        for turn in _fetch(connection, test, zone):
            if turn.position >= starts[turn.session_id]:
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


def _fetch(connection: Connection, test: str, zone: ZoneInfo | None = None) -> list[Turn]:
    zone = zone or ZoneInfo(read_meta(connection)["timezone"])
    rows = sorted(connection.execute(_TURNS.format(test)).fetchall(), key=itemgetter(1, 2))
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
