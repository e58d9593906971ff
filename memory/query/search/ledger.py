"""A space's rows held in memory, so that a question opens no file."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from copy import copy
from datetime import date, time
from typing import Any, NamedTuple, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from yester.language.terms import plain_words
from yester.query.search.postings import Postings
from yester.records.results import Event
from yester.records.within import Within
from yester.store import Space
from yester.store.columns import codes, days, is_in
from yester.store.shelves import Shelves
from yester.store.snapshot import Additions, RowTables
from yester.store.vectors import Found, cosines


class Candidate(NamedTuple):
    """One mention, with the status and the days of the event or fact that it was merged into."""

    id: str
    row_id: str
    type: str
    speaker: str
    subject: str
    predicate: str
    attribute: str | None
    text: str
    quote: str
    start: int
    end: int
    said_on: date | None
    turn: int
    """Its place in the archive."""
    status: str
    told_as: str | None
    """The status that this mention gave; None if the user has corrected it."""
    dated: str
    first_day: date | None
    last_day: date | None
    best_day: date | None
    precision: str | None
    ongoing: bool
    kind: str | None
    thread: str | None
    superseded: bool | None
    first_time: time | None
    last_time: time | None
    time_phrase: str | None
    times: int | None
    project: str | None
    found: Event | None = None
    """Set for an event that was read from the turns, and is in no table."""


_STORED = [name for name in Candidate._fields if name not in ("turn", "found")]


class Ledger:
    """Arrays have one entry for each mention, in the order stored."""

    rows: Shelves
    _rows: RowTables

    def __init__(self, space: Space, corrected: list[tuple[str, int, int]]) -> None:
        """An empty one, which has yet to be `grown`."""
        self.zone, self.locale, self.corrected = space.timezone, space.locale, corrected
        self.size = 0
        self.turn = self._vector_of = np.zeros(0, np.int32)
        """The place of its turn in the archive."""
        self.own_words = Postings()
        self.people: dict[str, str] = {}
        """Each named speaker, with the word by which a question would name them."""

    def grown(
        self, additions: Additions, vectors: Callable[[Any], Found], place_of: Mapping[str, int]
    ) -> Self:
        ledger = copy(self)
        if additions.rows:
            ledger._take_in(additions.rows, vectors, place_of)
        named = additions.turns["name"].drop_null().unique().to_pylist()
        people = {name: words[0] for name in named if (words := plain_words(name))}
        ledger.people = dict(sorted((self.people | people).items()))
        ledger.rows = Shelves(ledger._rows, additions.sessions)
        return ledger

    def _take_in(
        self, rows: RowTables, vectors: Callable[[Any], Found], place_of: Mapping[str, int]
    ) -> None:
        self._rows = _merged(self._rows, rows) if self.size else rows
        table = self._table = self._rows.mentions
        new = table.slice(self.size)
        turns = np.array([place_of[id_] for id_ in new["turn_id"].to_pylist()], np.int32)
        self.turn = np.append(self.turn, turns)
        self._vectors, slots = vectors(new["id"])
        self._vector_of = np.append(self._vector_of, slots)
        self.size = len(table)
        self.visible = np.ones(self.size, bool)
        """The mentions that a read may see. No mask that the ledger gives has any other."""
        unread = self.own_words.lacking(self.visible)
        self.own_words = self.own_words.grown(table["text"].take(unread), unread)
        self.row = codes(table["row_id"])
        self.first_day, self.last_day = days(table["first_day"]), days(table["last_day"])

    def tables(self) -> dict[str, Any]:
        return {**self._rows._asdict(), "words of rows": self.own_words.as_table()}

    def narrowed(self, within: Within) -> Self:
        """It shares every array but `visible` with the whole."""
        narrowed = copy(self)
        narrowed.visible = is_in(self._table["row_id"], self.rows.row_ids(within))
        return narrowed

    def closeness(self, vector: np.ndarray) -> np.ndarray:
        """The cosine of each mention with a unit vector."""
        found: np.ndarray = cosines(vector, self._vectors)[self._vector_of]
        return found

    def with_status(self, statuses: Sequence[str]) -> np.ndarray:
        return self._with("status", statuses)

    def said_by(self, speaker: str) -> np.ndarray:
        return self._with("speaker", [speaker])

    def in_rows(self, query: str) -> np.ndarray:
        """The mentions of the rows whose ids a query gives."""
        return self._with("row_id", self.rows.column(query))

    def _with(self, column: str, values: Iterable[str]) -> np.ndarray:
        chosen: np.ndarray = is_in(self._table[column], values) & self.visible
        return chosen

    def candidates(self, positions: np.ndarray) -> list[Candidate]:
        stored = self._table.select(_STORED).take(pa.array(positions, pa.int64())).to_pylist()
        turns = self.turn[positions].tolist()
        return [Candidate(**each, turn=turn) for each, turn in zip(stored, turns, strict=True)]

    def row_ids(self, positions: np.ndarray) -> list[str]:
        ids: list[str] = self._table["row_id"].take(pa.array(positions, pa.int64())).to_pylist()
        return ids

    def one_of_each_row(self, chosen: np.ndarray) -> list[Candidate]:
        """By their ids, which do not depend on the order of import."""
        positions = np.flatnonzero(chosen & self.visible)
        ids = self._table.select(["row_id", "id"]).take(positions)
        order = pc.sort_indices(ids, [("row_id", "ascending"), ("id", "ascending")]).to_numpy()
        return self.candidates(_first_of_each(positions[order], self.row))

    def values_of(self, fact: Candidate) -> list[Candidate]:
        """Every value that the fact's attribute has had."""
        return self.one_of_each_row(self._with("thread", [fact.thread] if fact.thread else []))


def _merged(old: RowTables, new: RowTables) -> RowTables:
    """A mention that was merged anew keeps its place, and the row that it had is dropped."""
    size = len(old.mentions)
    replacing = pc.index_in(old.mentions["id"], new.mentions["id"]).fill_null(-1).to_numpy()
    is_replaced = replacing >= 0
    added = np.setdiff1d(np.arange(len(new.mentions)), replacing[is_replaced])
    order = np.append(np.where(is_replaced, size + replacing, np.arange(size)), size + added)
    outdated = old.mentions["row_id"].filter(is_replaced)
    events, facts = (
        pa.concat_tables([kept.filter(~is_in(kept["id"], outdated)), more]).combine_chunks()
        for kept, more in ((old.events, new.events), (old.facts, new.facts))
    )
    mentions = pa.concat_tables([old.mentions, new.mentions])
    return RowTables(
        mentions.take(order) if len(outdated) else mentions.combine_chunks(), events, facts
    )


def best_of_each_row(scores: np.ndarray, rows: np.ndarray, limit: int) -> np.ndarray:
    return _first_of_each(best(scores, 4 * limit), rows)[:limit]


def best(scores: np.ndarray, limit: int) -> np.ndarray:
    """The places of the highest finite scores, the highest first."""
    if (reach := min(len(scores), limit)) <= 0:
        return np.zeros(0, int)
    top = np.argpartition(-scores, reach - 1)[:reach]
    top = top[np.lexsort((top, -scores[top]))]
    finite: np.ndarray = top[np.isfinite(scores[top])]
    return finite


def _first_of_each(positions: np.ndarray, rows: np.ndarray) -> np.ndarray:
    firsts: np.ndarray = positions[np.sort(np.unique(rows[positions], return_index=True)[1])]
    return firsts
