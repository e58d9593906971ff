"""Stored sessions, and the ways to find those that a source may be a copy of."""

import json
from collections.abc import Collection, Iterable
from datetime import datetime
from typing import NamedTuple

from duckdb import DuckDBPyConnection as Connection

from yester.store.tables import among

_SESSIONS = """
    SELECT id, format, own_id, stored_to, revision, project, metadata FROM sessions
    WHERE {} ORDER BY id
"""
_UNNAMED_WITH = """
    SELECT session_id, arg_max(text_key, (role = 'user', text_length)) AS longest FROM turns
    WHERE session_id IN (SELECT id FROM sessions WHERE own_id = id)
    GROUP BY session_id HAVING bool_or({holds}) OR {is_held} OR longest = 0
"""


class StoredSession(NamedTuple):
    id: str
    format: str
    own_id: str
    stored_to: int
    revision: int
    project: str | None = None
    metadata: str | None = None

    @property
    def name(self) -> str:
        """A session with no name goes by its id."""
        return "" if self.own_id == self.id else self.own_id


def find_sessions(
    connection: Connection, ids: Iterable[str], names: Iterable[str] = (), mark: str | None = None
) -> list[StoredSession]:
    """Those with one of the ids or names, or with `mark` in their name."""
    known = f"{among('id', ids)} OR {among('own_id', names)} OR contains(own_id, ?)"
    rows = connection.execute(_SESSIONS.format(known), [mark]).fetchall()
    return list(map(StoredSession._make, rows))


def all_sessions(connection: Connection) -> list[StoredSession]:
    return list(map(StoredSession._make, connection.execute(_SESSIONS.format("true")).fetchall()))


def first_session_ids(connection: Connection, count: int) -> list[str]:
    query = "SELECT id FROM sessions ORDER BY id LIMIT ?"
    return [id_ for (id_,) in connection.execute(query, [count]).fetchall()]


def sessions_called(connection: Connection, name: str) -> list[str]:
    """The ids of those that have `name` as their id or as their name."""
    query = "SELECT id FROM sessions WHERE $1 IN (id, own_id) ORDER BY id"
    return [id_ for (id_,) in connection.execute(query, [name]).fetchall()]


def unnamed_with(
    connection: Connection, texts: Collection[str], longest: Iterable[str]
) -> list[str]:
    """Sessions whose longest turn is among `texts` or was redacted, or that hold a `longest`."""
    if not texts:
        return []
    holds, is_held = (
        f"{column} IN (SELECT text_key(unnest(from_json(${name}, '[\"VARCHAR\"]'))))"
        for column, name in (("text_key", "longest"), ("longest", "texts"))
    )
    parameters = {"texts": json.dumps(list(texts)), "longest": json.dumps(list(longest))}
    query = _UNNAMED_WITH.format(holds=holds, is_held=is_held)
    return [id_ for id_, _ in connection.execute(query, parameters).fetchall()]


def turns_at(connection: Connection, ids: Iterable[str], moments: Iterable[datetime]) -> list[str]:
    """The ids of the turns that have one of the ids, or were said at one of the moments."""
    times = {each.isoformat() for each in moments}
    tests = among("id", ids), among("said_at", times, "TIMESTAMPTZ")
    query = " UNION ALL ".join(f"SELECT id FROM turns WHERE {t}" for t in tests if t != "false")
    return [id_ for (id_,) in connection.execute(query).fetchall()] if query else []


def tellings_in(connection: Connection, session_ids: Iterable[str]) -> list[tuple[str, str, str]]:
    """Each mention's row, session and words."""
    query = f"""
        SELECT row_id, session_id, concat_ws(' ; ', speaker, subject, attribute, predicate, quote)
        FROM mentions WHERE {among("session_id", session_ids)}
    """
    return connection.execute(query).fetchall()
