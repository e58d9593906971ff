"""What a space holds that some arrivals may repeat, and what was placed since."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from itertools import islice
from zoneinfo import ZoneInfo

from duckdb import DuckDBPyConnection as Connection

from yester.ingest.identity import LIVE, Arrival, Said, has_clock_time
from yester.ingest.redaction import MARK
from yester.ingest.wording import ByText
from yester.records.transcript import Turn
from yester.store.sessions import StoredSession, find_sessions, turns_at, unnamed_with
from yester.store.turns import read_sessions, read_turns

_MOST_ALIKE = 64
"""Of many sessions with one name or one long turn, only the latest are tried, besides by id."""
_SLACK = 64
"""How many turns, such as replaced replies, may lie among those that an agent sends again."""


@dataclass(slots=True, eq=False)
class Held:
    """A session with its turns; of a long live one, only the latest."""

    stored: StoredSession
    turns: list[Turn] = field(default_factory=list)

    @property
    def length(self) -> int:
        return self.turns[-1].position + 1 if self.turns else self.stored.stored_to


class Holdings:
    def __init__(self, zone: ZoneInfo) -> None:
        self._zone = zone
        self.sessions: dict[str, Held] = {}
        self.turns: dict[str, Turn] = {}
        self._at: dict[datetime, ByText[Turn]] = defaultdict(ByText)
        self._named: ByText[Held] = ByText()
        # Two courses of which one starts the other share the shorter one's longest turn.
        self._by_longest: ByText[Held] = ByText()
        self._by_any: ByText[Held] = ByText()

    def look_up(self, connection: Connection, arrivals: Sequence[Arrival]) -> None:
        said = [each for arrival in arrivals for each in arrival.said]
        moments = (each.moment for each in said if each.moment and each.is_timed)
        # To look for an id is to read them all, while the record knows which moments lie where.
        sought = (each for each in said if not _is_known_by_moment(each))
        turn_ids = turns_at(connection, (id_ for each in sought for id_ in each.ids), moments)
        self._note(read_turns(connection, turn_ids))
        unnamed = [arrival for arrival in arrivals if not arrival.name.given]
        texts = {text for a in unnamed for each in a.said for text in each.wording.spellings}
        longest = (text for a in unnamed for text in _longest(a).wording.spellings)
        ids = {
            *(id_ for arrival in arrivals for id_ in (arrival.session.id, *arrival.ids)),
            *unnamed_with(connection, texts, longest),
        }
        names = (name for arrival in arrivals for name in arrival.name.spellings)
        found = [
            s for s in find_sessions(connection, ids, names, MARK) if s.id not in self.sessions
        ]
        reach = 2 * len(said) + _SLACK
        starts = {s.id: s.stored_to - reach if s.format == LIVE and s.name else 0 for s in found}
        turns = read_sessions(connection, starts, self._zone)
        for stored in sorted(found, key=lambda each: _time_of(turns[each.id][-1])):
            self.extend(self.open(stored), turns[stored.id])

    def open(self, stored: StoredSession) -> Held:
        held = self.sessions[stored.id] = Held(stored)
        if stored.name:
            self._named.add(stored.name, held)
        return held

    def extend(self, held: Held, turns: Sequence[Turn]) -> None:
        held.turns += turns
        self._note(turns)
        if turns and not held.stored.name:
            longest = max(held.turns, key=lambda t: (t.role == "user", len(t.text.strip())))
            self._by_longest.add(longest.text, held)
            for turn in turns:
                self._by_any.add(turn.text, held)

    def candidates(self, arrival: Arrival) -> list[Held]:
        """The sessions that the arrival may be a copy or a continuation of."""
        ids = sorted({arrival.session.id, *arrival.ids})
        found = [self.sessions[id_] for id_ in ids if id_ in self.sessions]
        if arrival.name.given:
            searches = [self._named.find(arrival.name)]
        else:
            searches = [self._by_any.find(_longest(arrival).wording)]
            searches += (self._by_longest.find(each.wording) for each in arrival.said)
        found += (held for search in searches for held in islice(search, _MOST_ALIKE))
        return [
            held
            for held in dict.fromkeys(found)
            if held.stored.format == arrival.session.format
            and arrival.may_be_in(held.stored.project)
        ]

    def twins(self, said: Said) -> list[Turn]:
        """The turns, in any session, that have its id, or its words at its very moment."""
        found = [self.turns[id_] for id_ in sorted(said.ids) if id_ in self.turns]
        if not found and said.moment in self._at and said.moment:
            found += (
                turn
                for turn in self._at[said.moment].find(said.wording)
                # A message with an id of its own is known by that, unless the rules have changed.
                if said.has_words_of(turn) and (MARK in turn.text or not said.message.own_id)
            )
        return found

    def _note(self, turns: Iterable[Turn]) -> None:
        for turn in turns:
            if turn.id not in self.turns and turn.said_at and has_clock_time(turn.said_at):
                self._at[turn.said_at].add(turn.text, turn)
            self.turns[turn.id] = turn


def _is_known_by_moment(said: Said) -> bool:
    """Its id is a hash of a moment that no change of zone can move."""
    given = said.message.said_at
    return bool(said.is_timed and given and given.tzinfo and not said.message.own_id)


def _time_of(turn: Turn) -> float:
    return turn.said_at.timestamp() if turn.said_at else 0


def _longest(arrival: Arrival) -> Said:
    return max(arrival.said, key=lambda s: (s.message.role == "user", len(s.wording.redacted)))
