"""A space's turns held in memory, so that a search opens no database."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from copy import copy
from typing import Any, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from yester.errors import StoreError
from yester.language.sentences import split_sentences
from yester.query.search.ledger import Candidate, Ledger, among, best_of_each_row, codes, days
from yester.records.results import Passage
from yester.records.transcript import Turn
from yester.records.within import Within
from yester.resources import Resources
from yester.store import Space
from yester.store.snapshot import load_turns
from yester.store.turns import as_said

_OWN_WORDS = 5.0
_FOR_ITS_TURN = 10.0
"""About what a turn scores for each point of the row that it tells."""
_RANKED_ROWS = 100
_OF_A_TURN = "turn_id session_id position role name said_at utc_offset text project work"
_searching = ThreadPoolExecutor()


def archive_of(resources: Resources) -> "Archive":
    """As much of the space as this read may see."""
    whole = resources.space.cached(Archive)
    return whole.narrowed(resources.within) if resources.within else whole


class Archive:
    """Arrays have one entry for each turn; a session's turns stand together, in order."""

    def __init__(self, space: Space) -> None:
        self._space = space
        while True:
            self.ledger = space.cached(Ledger)
            with space.reading() as record:
                if space.generation != self.ledger.generation:
                    continue
                self._table = load_turns(record)
                with space.index.opened("turns") as self._full_text:
                    break
        table = self._table
        self.size, self._of_a_turn = len(table), table.select(_OF_A_TURN.split()).columns
        self.visible = np.ones(self.size, bool)
        self._embedded = self._places(self.ledger.embedded_turns)
        self.of_ledger_turn = self._places(self.ledger.turn_ids)
        self.of_telling = self.of_ledger_turn[self.ledger.turn]
        self.session = codes(table["session_id"])[0]
        self.session_starts = np.flatnonzero(np.diff(self.session, prepend=-1))
        self.speaker, self.speakers = codes(table["speaker"])
        self.said_on = days(table["said_on"])
        self.characters = table["size"].to_numpy()
        self.asks = table["asks"].to_numpy()
        self.is_persons = np.zeros(self.size, bool)
        self.is_persons[self._embedded] = True
        self.in_projects = np.asarray(table["project"].is_valid(), bool)
        self.has_replies = not self.is_persons.all()
        self._derived: dict[object, np.ndarray] = {}
        self._place_of = {id_: place for place, id_ in enumerate(table["turn_id"].to_pylist())}

    def narrowed(self, within: Within) -> Self:
        """It shares every array but `visible` with the whole."""
        narrowed = copy(self)
        narrowed.ledger = self.ledger.narrowed(within)
        narrowed.visible = among(self._table["session_id"], self.ledger.rows.session_ids(within))
        return narrowed

    def cached(self, derive: Callable[["Archive"], np.ndarray]) -> np.ndarray:
        if derive not in self._derived:
            self._derived[derive] = derive(self)
        return self._derived[derive]

    def previous(self, values: np.ndarray) -> np.ndarray:
        """For each turn, the value of the one before it in its session; 0 if there is none."""
        moved = np.roll(values, 1)
        moved[self.session_starts] = 0
        return moved

    def closeness(self, vector: np.ndarray) -> np.ndarray:
        """The cosine of each turn with a unit vector; 0 for turns that have none."""
        cosines = np.zeros(self.size, np.float32)
        cosines[self._embedded] = self.ledger.turn_closeness(vector)
        return cosines

    def full_text(self, words: str, limit: int) -> Future[np.ndarray]:
        """The BM25 score of the best matches, and 0 for other turns; sought on another thread."""
        return _searching.submit(self._full_text_scores, words, limit)

    def _full_text_scores(self, words: str, limit: int) -> np.ndarray:
        """The index knows of no project, so a narrowed search reads on until it has enough."""
        reach = limit * self.size // max(1, int(self.visible.sum()))
        while True:
            scores, found = np.zeros(self.size, np.float32), self._matches(words, reach)
            for id_, score in found.items():
                if id_ in self._place_of:
                    scores[self._place_of[id_]] = score
            scores *= self.visible
            if len(found) < reach or np.count_nonzero(scores) >= limit:
                return scores
            reach *= 4

    def _matches(self, words: str, limit: int) -> dict[str, float]:
        index = self._space.index
        try:
            return index.search(self._full_text, words, limit)
        except StoreError:
            # A writer may have cleared away the version that was open.
            with self._space.unchanging(), index.opened("turns") as table:
                return index.search(table, words, limit)

    @staticmethod
    def blended(of_turn: Any, of_own_words: Any) -> Any:
        """The score of a part of a turn. A fact about the person may be seen without its turn."""
        of_turn = np.where(np.isfinite(of_turn), of_turn, _FOR_ITS_TURN * of_own_words)
        return of_turn + _OWN_WORDS * of_own_words

    def row_scores(self, of_turns: np.ndarray, of_tellings: np.ndarray) -> dict[str, float]:
        """The best rows by id, the best first."""
        scores = self.blended(of_turns[self.of_telling], of_tellings)
        best = best_of_each_row(scores, self.ledger.row, _RANKED_ROWS)
        return dict(zip(self.ledger.row_ids(best), scores[best].tolist(), strict=True))

    def passages(self, places: list[int]) -> list[Passage]:
        return [Passage.of(self.turn(place)) for place in places]

    def turn(self, place: int) -> Turn:
        id_, session_id, position, role, name, said_at, offset, *rest = (
            column[place].as_py() for column in self._of_a_turn
        )
        return Turn(id_, session_id, position, role, name, as_said(said_at, offset), *rest)

    def project_of(self, place: int) -> str | None:
        project: str | None = self._table["project"][place].as_py()
        return project

    def sentence_of(self, row: Candidate) -> str:
        text = self.turn(self.of_ledger_turn[row.turn]).text
        met = [(a, b) for a, b in split_sentences(text) if a < row.end and row.start < b]
        return text[met[0][0] : met[-1][1]] if met else row.quote

    def turn_before(self, place: int) -> Turn | None:
        is_first = not place or self.session[place - 1] != self.session[place]
        return None if is_first else self.turn(place - 1)

    def _places(self, ids: pa.ChunkedArray) -> np.ndarray:
        places: np.ndarray = pc.index_in(ids, self._table["turn_id"]).to_numpy()
        return places
