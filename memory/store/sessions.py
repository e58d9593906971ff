"""Stored sessions, and the ways to find those that a source may be a copy of."""

from collections.abc import Collection, Iterable
from datetime import datetime
from typing import NamedTuple

from duckdb import DuckDBPyConnection as Connection

from yester.store.tables import among, listed

_TRIMMED = "trim(text, E' \\t\\r\\n')"
_SESSIONS = """
    SELECT id, format, own_id, stored_to, revision, project, metadata FROM sessions
    WHERE {} ORDER BY id
"""
_KNOWN_AS = f"{among('id', 'ids')} OR {among('own_id', 'names')} OR contains(own_id, $mark)"
_UNNAMED_WITH = f"""
    SELECT session_id FROM (
        SELECT session_id, role, {_TRIMMED} AS text FROM turns
        WHERE session_id IN (SELECT id FROM sessions WHERE own_id = id)
    ) GROUP BY session_id
    HAVING bool_or({among("text", "longest")})
        OR {among("arg_max(text, (role = 'user', length(text)))", "texts")}
        OR contains(arg_max(text, (role = 'user', length(text))), $mark)
"""
_TURNS_AT = f"""
    SELECT id FROM turns WHERE {among("id", "ids")}
        OR said_at IN (SELECT unnest(from_json($moments, '["VARCHAR"]'))::TIMESTAMPTZ)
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
    parameters = {"ids": listed(ids), "names": listed(names), "mark": mark}
    rows = connection.execute(_SESSIONS.format(_KNOWN_AS), parameters).fetchall()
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
    connection: Connection, texts: Collection[str], longest: Iterable[str], mark: str
) -> list[str]:
    """Sessions whose longest turn is among `texts` or holds `mark`, or that hold a `longest`."""
    if not texts:
        return []
    parameters = {"texts": listed(texts), "longest": listed(longest), "mark": mark}
    return [id_ for (id_,) in connection.execute(_UNNAMED_WITH, parameters).fetchall()]


def turns_at(connection: Connection, ids: Iterable[str], moments: Iterable[datetime]) -> list[str]:
    """The ids of the turns that have one of the ids, or were said at one of the moments."""
    parameters = {"ids": listed(ids), "moments": listed({each.isoformat() for each in moments})}
    return [id_ for (id_,) in connection.execute(_TURNS_AT, parameters).fetchall()]


def tellings_in(connection: Connection, session_ids: Iterable[str]) -> list[tuple[str, str, str]]:
    """Each mention's row, session and words."""
    query = f"""
        SELECT row_id, session_id, concat_ws(' ; ', speaker, subject, attribute, predicate, quote)
        FROM mentions WHERE {among("session_id", "ids")}
    """
    return connection.execute(query, {"ids": listed(session_ids)}).fetchall()
