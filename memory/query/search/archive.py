"""A space's turns held in memory, so that a search opens no database."""

from collections.abc import Callable, Iterator, Mapping
from copy import copy
from functools import partial
from typing import Any, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from duckdb import DuckDBPyConnection as Connection

from yester.language.sentences import split_sentences
from yester.query.search.assistant_turns import AssistantTurns
from yester.query.search.ledger import Candidate, Ledger, best_of_each_row
from yester.query.search.postings import Postings
from yester.records.results import Passage
from yester.records.transcript import Turn
from yester.records.within import Within
from yester.resources import Resources
from yester.store import Space
from yester.store.columns import appended, days, is_in, padded
from yester.store.image import read_image
from yester.store.index import load_library
from yester.store.snapshot import (
    Additions,
    RowTables,
    Seen,
    read_additions,
    read_corrected,
    read_session_table,
)
from yester.store.turns import as_said
from yester.store.vectors import cosines

NOWHERE = -1
_OWN_WORDS = 5.0
_FOR_ITS_TURN = 10.0
"""About what a turn scores for each point of the row that it tells."""
_RANKED_ROWS = 100
_MOST_NARROWINGS = 16
_OF_A_TURN = "id session_id position role name said_at utc_offset text work"


def archive_of(resources: Resources) -> "Archive":
    """As much of the space as this read may see."""
    whole = whole_archive(resources.space)
    return whole.narrowed(resources.within) if resources.within else whole


def whole_archive(space: Space) -> "Archive":
    load_library()
    return space.followed(_caught_up)


def _caught_up(space: Space, record: Connection, earlier: "Archive | None") -> "Archive":
    if not earlier and (image := read_image(space, record)):
        earlier = Archive.of_tables(space, record, image)
    if not (earlier and (additions := read_additions(record, earlier.seen))):
        earlier = Archive(space, Ledger(space, read_corrected(record)))
        additions = read_additions(record, earlier.seen)
    assert additions
    return earlier.grown(record, additions)


class Archive:
    """Arrays have one entry for each turn, in the order stored.

    It never changes. A write gives a new one, which shares with it all that it can.
    """

    def __init__(self, space: Space, ledger: Ledger) -> None:
        """An empty one, which has yet to be `grown`."""
        self._space, self.ledger, self.seen, self.size = space, ledger, Seen(), 0
        self._table = self._sessions = pa.table({})
        self._place_of: dict[str, int] = {}
        """Shared with later archives, so it may know of more turns."""
        self.session = self.before = self.after = self._vector_of = np.zeros(0, np.int32)
        self._position = self.characters = self._latest = np.zeros(0, np.int32)
        self.is_persons = self.asks = np.zeros(0, bool)
        self.said_on = np.zeros(0, "datetime64[D]")
        self.turn_words = Postings()
        """Of people's turns, and of an assistant's that gave a row."""
        self.assistant_turns = AssistantTurns(space)
        self._derived: dict[object, np.ndarray] = {}
        self._narrowings: dict[Within, Self] = {}

    @classmethod
    def of_tables(cls, space: Space, record: Connection, tables: Mapping[str, Any]) -> Self:
        """From what `tables` gave in this era."""
        archive = cls(space, Ledger(space, read_corrected(record)))
        archive.turn_words = Postings.of_table(tables["words of turns"])
        archive.ledger.own_words = Postings.of_table(tables["words of rows"])
        space.index.adopt(tables)
        seen = Seen(**tables["seen"].to_pylist()[0])
        rows = RowTables._make(tables[name] for name in RowTables._fields)
        sessions = read_session_table(record)
        return archive.grown(record, Additions(seen, sessions, tables["turns"], rows))

    def tables(self) -> dict[str, Any]:
        """All that is slow to make."""
        return {
            "seen": pa.Table.from_pylist([self.seen._asdict()]),
            "turns": self._table,
            "words of turns": self.turn_words.as_table(),
            **self.ledger.tables(),
            **self._space.index.rounded_tables(),
        }

    def grown(self, record: Connection, additions: Additions) -> Self:
        archive, index = copy(self), self._space.index
        archive.seen, archive._sessions = additions.seen, additions.sessions
        archive._derived, archive._narrowings = {}, {}
        archive._take_in(additions.turns)
        archive._find_vectors(record)
        vectors = partial(index.rounded, record, "rows")
        archive.ledger = self.ledger.grown(additions, vectors, self._place_of)
        archive._read_words()
        archive.assistant_turns = self.assistant_turns.grown(record, archive)
        return archive

    def _take_in(self, turns: Any) -> None:
        start, self.size = self.size, self.size + len(turns)
        self._table = appended(self._table, turns) if len(turns) or not start else self._table
        self._of_a_turn = self._table.select(_OF_A_TURN.split()).columns
        self._place_of.update(zip(turns["id"].to_pylist(), range(start, self.size), strict=True))
        sessions = pc.index_in(turns["session_id"], self._sessions["id"])
        self.session = np.append(self.session, sessions)
        self._position = np.append(self._position, turns["position"])
        self.characters = np.append(self.characters, turns["size"].cast(pa.int32()))
        self.said_on = np.append(self.said_on, days(turns["said_on"]))
        self.asks = np.append(self.asks, turns["asks"].to_numpy())
        self.is_persons = np.append(self.is_persons, turns["is_persons"].to_numpy())
        self._vector_of = padded(self._vector_of, self.size, NOWHERE)
        self.visible = np.ones(self.size, bool)
        self.has_replies = not self.is_persons.all()
        self._chain(start)

    def _chain(self, start: int) -> None:
        """Gives each new turn its neighbours, since sessions that go on side by side interleave."""
        new = start + np.lexsort((self._position[start:], self.session[start:]))
        sessions = self.session[new]
        self._latest = padded(self._latest, len(self._sessions), NOWHERE)
        self.before = padded(self.before, self.size, NOWHERE)
        self.after = padded(self.after, self.size, NOWHERE)
        opens = np.diff(sessions, prepend=NOWHERE) != 0
        self.before[new] = np.where(opens, self._latest[sessions], np.roll(new, 1))
        following = new[self.before[new] != NOWHERE]
        self.after[self.before[following]] = following
        closes = np.roll(opens, -1)
        self._latest[sessions[closes]] = new[closes]

    def _find_vectors(self, record: Connection) -> None:
        """A turn is stored first, and gets its vector later."""
        waiting = np.flatnonzero(self.is_persons & (self._vector_of == NOWHERE))
        indexed_to = self._sessions["indexed_to"].to_numpy()
        ready = waiting[self._position[waiting] < indexed_to[self.session[waiting]]]
        found = self._space.index.rounded(record, "turns", self.column("id", ready))
        self._vectors, self._vector_of[ready] = found

    def _read_words(self) -> None:
        is_told = self.is_persons.copy()
        is_told[self.ledger.turn] = True
        new = self.turn_words.lacking(is_told)
        self.turn_words = self.turn_words.grown(self.column("text", new), new)

    def place_of(self, turn_id: str) -> int | None:
        place = self._place_of.get(turn_id, self.size)
        return place if place < self.size else None

    def column(self, name: str, places: np.ndarray) -> pa.ChunkedArray:
        """At rising places. Arrow's `take` would first join all the chunks."""
        start = int(places[0]) if len(places) else self.size
        wanted = np.zeros(self.size - start, bool)
        wanted[places - start] = True
        return self._table[name].slice(start).filter(pa.array(wanted))

    def narrowed(self, within: Within) -> Self:
        """It shares every array but `visible` with the whole."""
        if not (narrowed := self._narrowings.get(within)):
            narrowed = copy(self)
            narrowed.ledger = self.ledger.narrowed(within)
            sessions = is_in(self._sessions["id"], self.ledger.rows.session_ids(within))
            narrowed.visible, narrowed._narrowings = sessions[self.session], {}
            if len(self._narrowings) < _MOST_NARROWINGS:
                self._narrowings[within] = narrowed
        return narrowed

    def cached(self, derive: Callable[["Archive"], np.ndarray]) -> np.ndarray:
        if derive not in self._derived:
            self._derived[derive] = derive(self)
        return self._derived[derive]

    @property
    def projects(self) -> list[str]:
        """One spelling of each."""
        names = sorted(self._sessions["project"].drop_null().unique().to_pylist(), reverse=True)
        return list({name.lower(): name for name in names}.values())

    @property
    def in_projects(self) -> np.ndarray:
        return np.take(self._sessions["project"].is_valid().to_numpy(), self.session)

    def said_by(self, speakers: list[str]) -> np.ndarray:
        return is_in(self._table["speaker"], speakers)

    def previous(self, values: np.ndarray) -> np.ndarray:
        """For each turn, the value of the one before it in its session; 0 if there is none."""
        moved: np.ndarray = np.append(values, values.dtype.type(0)).take(self.before)
        return moved

    def best_of_session(self, values: np.ndarray) -> np.ndarray:
        """For each turn, the highest value in its session."""
        best = np.full(len(self._sessions), -np.inf, values.dtype)
        np.maximum.at(best, self.session, values)
        return best.take(self.session)

    def closeness(self, vector: np.ndarray) -> np.ndarray:
        """The cosine of each turn with a unit vector; 0 for turns that have none."""
        return np.append(cosines(vector, self._vectors), np.float32(0)).take(self._vector_of)

    @staticmethod
    def blended(of_turn: Any, of_own_words: Any) -> Any:
        """The score of a part of a turn. A fact about the person may be seen without its turn."""
        of_turn = np.where(np.isfinite(of_turn), of_turn, _FOR_ITS_TURN * of_own_words)
        return of_turn + _OWN_WORDS * of_own_words

    def row_scores(self, of_turns: np.ndarray, of_tellings: np.ndarray) -> dict[str, float]:
        """The best rows by id, the best first."""
        scores = self.blended(of_turns[self.ledger.turn], of_tellings)
        best = best_of_each_row(scores, self.ledger.row, _RANKED_ROWS)
        return dict(zip(self.ledger.row_ids(best), scores[best].tolist(), strict=True))

    def passages(self, places: list[int]) -> list[Passage]:
        return [Passage.of(self.turn(place)) for place in places]

    def turn(self, place: int) -> Turn:
        *first, said_at, offset, text, work = (each[place].as_py() for each in self._of_a_turn)
        id_, session_id, position, role, name = first
        said_at, project = as_said(said_at, offset), self.project_of(place)
        return Turn(id_, session_id, position, role, name, said_at, text, project, work)

    def project_of(self, place: int) -> str | None:
        project: str | None = self._sessions["project"][int(self.session[place])].as_py()
        return project

    def sentence_of(self, row: Candidate) -> str:
        text = self.turn(row.turn).text
        met = [(a, b) for a, b in split_sentences(text) if a < row.end and row.start < b]
        return text[met[0][0] : met[-1][1]] if met else row.quote

    def places_before(self, place: int) -> Iterator[int]:
        """In its session, the nearest first."""
        while (place := int(self.before[place])) != NOWHERE:
            yield place

    def turn_before(self, place: int) -> Turn | None:
        return next(map(self.turn, self.places_before(place)), None)
