"""Which turns and rows a request to forget covers."""

import re
from dataclasses import dataclass
from datetime import date

from duckdb import DuckDBPyConnection as Connection

from yester.errors import InputError, NotFoundError
from yester.records.results import Passage
from yester.store.forgotten import forgotten_among
from yester.store.tables import among, fetch, listed
from yester.upkeep.models import Forgotten

_SHOWN = 10
_SAMPLE = f"""
    SELECT id AS turn_id, session_id, position, coalesce(name, role) AS speaker, role, said_at, text
    FROM turns WHERE {among("id", "ids")} ORDER BY said_at, position LIMIT {_SHOWN}
"""
_ROWS = f"""
    SELECT count(DISTINCT row_id) FILTER (type = 'event'),
        count(DISTINCT row_id) FILTER (type = 'fact')
    FROM mentions WHERE {among("turn_id", "ids")}
        OR regexp_matches(concat_ws(' ', subject, attribute, predicate, text), $pattern)
"""


@dataclass(frozen=True, slots=True)
class Request:
    session: str | None = None
    text: str | None = None
    before: date | None = None
    everything: bool = False

    def __post_init__(self) -> None:
        if (
            sum(
                map(
                    bool,
                    (self.session, self.text and self.text.strip(), self.before, self.everything),
                )
            )
            != 1
        ):
            raise InputError("Name one thing to forget: a session, a text, a date or everything.")

    @property
    def pattern(self) -> str | None:
        """The words in any case and spacing, also inside longer words, for Python and DuckDB."""
        if not self.text:
            return None
        words = (re.sub(r"[!-/:-@\[-`{-~]", r"\\\g<0>", word) for word in self.text.split())
        return "(?i)" + "[\\s\u00a0]+".join(re.sub(r"\\'|’", "['’]", word) for word in words)


def chosen_turns(connection: Connection, request: Request) -> dict[str, str]:
    """Each turn's id, with its session's."""
    value: object
    if request.session:
        condition, value = "session_id = $value", _session_id(connection, request.session)
    elif request.text:
        condition, value = "regexp_matches(concat_ws(' ', name, text), $value)", request.pattern
    else:
        condition, value = (
            ("said_at::DATE < $value", request.before) if request.before else ("$value", True)
        )
    query = f"SELECT id, session_id FROM turns WHERE {condition}"
    return dict(connection.execute(query, {"value": value}).fetchall())


def described(connection: Connection, request: Request, turns: dict[str, str]) -> Forgotten:
    ids = listed(turns)
    [(events, facts)] = connection.execute(
        _ROWS, {"ids": ids, "pattern": request.pattern}
    ).fetchall()
    return Forgotten(
        sessions=len(set(turns.values())),
        turns=len(turns),
        events=events,
        facts=facts,
        sample=[Passage(**row) for row in fetch(connection, _SAMPLE, {"ids": ids})],
    )


def _session_id(connection: Connection, name: str) -> str | None:
    """None if it has been forgotten already."""
    found = connection.execute(
        "SELECT id FROM sessions WHERE $1 IN (id, own_id) ORDER BY id", [name]
    ).fetchall()
    if found[1:]:
        ids = ", ".join(id_ for (id_,) in found)
        raise InputError(f"Several sessions are called {name!r}. Name one by its id: {ids}.")
    if not found and not forgotten_among(connection, [f"called {name}"]):
        raise NotFoundError(f"There is no session {name[:80]!r}.")
    return found[0][0] if found else None
