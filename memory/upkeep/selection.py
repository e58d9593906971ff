"""Which turns and rows a request to forget covers."""

from dataclasses import dataclass
from datetime import date
from functools import cached_property

from duckdb import DuckDBPyConnection as Connection

from yester.errors import InputError, NotFoundError
from yester.query.recall.sources import read_source
from yester.records.within import Within
from yester.store import erasing
from yester.store.forgotten import forgotten_among
from yester.store.passages import earliest_passages
from yester.store.projects import turns_within
from yester.store.sessions import sessions_called
from yester.upkeep.models import Forgotten
from yester.upkeep.phrases import SoughtWords

_SHOWN = 10
_UNDATED = "Turns with no time stay: {:,}. Forget them by session or by their words."


@dataclass(frozen=True)
class Request:
    session: str | None = None
    id: str | None = None
    project: str | None = None
    text: str | None = None
    before: date | None = None
    everything: bool = False

    def __post_init__(self) -> None:
        named = self.session, self.id, self.project, self.text and self.text.strip()
        if sum(map(bool, (*named, self.before, self.everything))) != 1:
            raise InputError(
                "Name one thing to forget: a session, an id, a project, a text, a date or "
                "everything."
            )

    @property
    def name(self) -> str | None:
        """The mark by which asking again is known from a mistyped name."""
        if self.project:
            return f"project {self.project.lower()}"
        return self.session and f"called {self.session}"

    @cached_property
    def phrase(self) -> SoughtWords | None:
        return SoughtWords(self.text) if self.text else None


def chosen_turns(connection: Connection, request: Request) -> dict[str, str]:
    """Each turn's id, with its session's. A reply retells what it answers, so it goes too."""
    if request.phrase:
        ids = erasing.turns_saying(connection, request.phrase.is_in)
    elif request.before:
        ids = erasing.turns_before(connection, request.before)
    elif request.id:
        ids = [each.turn_id for each in read_source(connection, request.id, 0).passages]
    elif request.project:
        ids = turns_within(connection, Within.of(request.project))
        if not ids and not _was_forgotten(connection, request):
            raise NotFoundError(f"There is no project {request.project[:80]!r}.")
    elif request.session:
        session_id = _session_id(connection, request.session)
        if not session_id and not _was_forgotten(connection, request):
            raise NotFoundError(f"There is no session {request.session[:80]!r}.")
        ids = erasing.turns_of(connection, session_id) if session_id else []
    else:
        ids = erasing.turns_of(connection, None)
    return erasing.with_replies(connection, ids)


def described(connection: Connection, request: Request, turns: dict[str, str]) -> Forgotten:
    phrase = request.phrase
    rows = erasing.rows_told(connection, turns, phrase.is_in if phrase else None)
    undated = erasing.count_undated_turns(connection) if request.before else 0
    return Forgotten(
        sessions=len(set(turns.values())),
        turns=len(turns),
        events=rows["event"],
        facts=rows["fact"],
        sample=earliest_passages(connection, turns, _SHOWN),
        unreached=[_UNDATED.format(undated)] if undated else [],
    )


def _session_id(connection: Connection, name: str) -> str | None:
    found = sessions_called(connection, name)
    if found[1:]:
        ids = ", ".join(found)
        raise InputError(f"Several sessions are called {name!r}. Name one by its id: {ids}.")
    return found[0] if found else None


def _was_forgotten(connection: Connection, request: Request) -> bool:
    return bool(forgotten_among(connection, [request.name or ""]))
