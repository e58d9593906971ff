"""Which turns are new, and storing them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from zoneinfo import ZoneInfo

from duckdb import DuckDBPyConnection as Connection

from yester.ingest.identity import Identified
from yester.records.digests import digest
from yester.records.transcript import Message, Turn
from yester.store.forgotten import forgotten_among
from yester.store.tables import Record, among, execute_over, insert, listed
from yester.store.turns import in_zone

_GROW = """
    UPDATE sessions SET stored_to = batch.stored_to, state = 'pending', reason = NULL
    FROM batch WHERE sessions.id = batch.id
"""
_OPEN = """
    INSERT INTO sessions BY NAME
    SELECT *, 'pending' AS state, 0 AS extracted_to, 0 AS indexed_to, 0 AS revision
    FROM batch ANTI JOIN sessions USING (id)
"""


@dataclass(frozen=True, slots=True)
class Growth:
    """The turns that a session gains, each beside the message that it was read as."""

    session: Identified
    turns: list[tuple[Turn, Message]]


class Placer:
    """What the space holds of some sessions, and what was placed since."""

    def __init__(self, zone: ZoneInfo) -> None:
        self._zone = zone
        self._session_of: dict[str, str] = {}
        self._length: dict[str, int] = {}
        self._forgotten: set[str] = set()

    def look_up(self, connection: Connection, sessions: Sequence[Identified]) -> None:
        session_ids = [session.id for session in sessions]
        turn_ids = [id_ for s in sessions for t in s.messages for id_ in (t, _local(s, t))]
        self._session_of |= _pairs(connection, "turns", "session_id", turn_ids)
        lengths = _pairs(connection, "sessions", "stored_to", session_ids)
        self._length = {id_: int(length) for id_, length in lengths.items()} | self._length
        self._forgotten |= forgotten_among(connection, session_ids + turn_ids)

    def place(self, session: Identified) -> Growth:
        """New turns follow the stored ones, which stay whatever the source now lacks."""
        turns = []
        for id_, message in self._new(session):
            position = self._length.get(session.id, 0)
            self._length[session.id], self._session_of[id_] = position + 1, session.id
            said_at = in_zone(message.said_at, self._zone)
            turn = Turn(
                id_, session.id, position, message.role, message.name, said_at, message.text
            )
            turns.append((turn, message))
        return Growth(session, turns)

    def _new(self, session: Identified) -> Iterator[tuple[str, Message]]:
        """A fork shares its opening turns. Later on, an equal "thanks" elsewhere is chance."""
        if session.id in self._forgotten:
            return
        diverged = False
        for id_, message in session.messages.items():
            owner, local = self._session_of.get(id_), _local(session, id_)
            if owner == session.id or local in self._session_of:
                diverged = True
            elif {id_, local} & self._forgotten:
                continue
            elif owner is None or (diverged and not message.own_id):
                diverged = True
                yield (local if owner else id_), message


def store(connection: Connection, growths: Sequence[Growth]) -> None:
    insert(connection, "turns", [_turn_record(*each) for g in growths for each in g.turns])
    sessions = {growth.session.id: _session_record(growth) for growth in growths if growth.turns}
    for statement in (_GROW, _OPEN):
        execute_over(connection, statement, list(sessions.values()))


def _local(session: Identified, turn_id: str) -> str:
    """The id of a turn whose plain id another session has taken."""
    return digest(session.id, turn_id)


def _pairs(connection: Connection, table: str, column: str, ids: list[str]) -> dict[str, str]:
    query = f"SELECT id, {column} FROM {table} WHERE {among('id', 'ids')}"
    return dict(connection.execute(query, {"ids": listed(ids)}).fetchall())


def _session_record(growth: Growth) -> Record:
    session, (last, _) = growth.session, growth.turns[-1]
    return {
        "id": session.id,
        "format": session.format,
        "own_id": session.own_id,
        "stored_to": last.position + 1,
    }


def _turn_record(turn: Turn, message: Message) -> Record:
    given = message.said_at
    return {
        "id": turn.id,
        "session_id": turn.session_id,
        "position": turn.position,
        "role": turn.role,
        "name": turn.name,
        "said_at": turn.said_at,
        "wall_time": None if given is None or given.tzinfo else given,
        "text": turn.text,
    }
