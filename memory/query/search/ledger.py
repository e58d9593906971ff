"""A space's rows held in memory, so that a question opens no file."""

from collections.abc import Sequence
from copy import copy
from datetime import date, time
from typing import NamedTuple, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from yester.language.terms import plain_words
from yester.query.search.postings import Postings
from yester.records.results import Event
from yester.records.within import Within
from yester.store import Space
from yester.store.index import load_library
from yester.store.shelves import Shelves
from yester.store.snapshot import load_candidates, load_corrected, load_told_turns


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
    row: int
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


class Ledger:
    """Arrays have one entry for each telling; tellings of one row stand together."""

    def __init__(self, space: Space) -> None:
        load_library()
        with space.reading() as record:
            self.generation = space.generation
            self.zone, self.locale = space.timezone, space.locale
            ids, vectors = space.index.vectors(record, "rows")
            self.embedded_turns, self._turn_vectors = space.index.vectors(record, "turns")
            table = load_candidates(record)
            turns, self.corrected = load_told_turns(record), load_corrected(record)
            self.rows = Shelves(record)
        self.projects = self.rows.projects()
        self._table, self.turn_ids = table, turns["id"]
        self._vector_of = pc.index_in(table["id"], ids).to_numpy()
        self._vectors = vectors
        self.size = len(table)
        self.visible = np.ones(self.size, bool)
        """The tellings that a read may see. No mask that the ledger gives has any other."""
        self.row, self.turn = table["row"].to_numpy(), table["turn"].to_numpy()
        self.first_day = days(table["first_day"])
        self.last_day = days(table["last_day"])
        self._status, self._statuses = codes(table["status"])
        self._speaker, self.speakers = codes(table["speaker"])
        named = set(turns["name"].drop_null().unique().to_pylist())
        self.people = {name: words[0] for name in sorted(named) if (words := plain_words(name))}
        """Each named speaker, with the word by which a question would name them."""
        self.own_words = Postings(table["text"])
        self.turn_words = Postings(turns["text"])

    def narrowed(self, within: Within) -> Self:
        """It shares every array but `visible` with the whole."""
        narrowed = copy(self)
        narrowed.visible = among(self._table["row_id"], self.rows.row_ids(within))
        return narrowed

    def closeness(self, vector: np.ndarray) -> np.ndarray:
        """The cosine of each telling with a unit vector."""
        cosines: np.ndarray = (self._vectors @ vector)[self._vector_of]
        return cosines

    def turn_closeness(self, vector: np.ndarray) -> np.ndarray:
        """The cosine of each of `embedded_turns`."""
        cosines: np.ndarray = self._turn_vectors @ vector
        return cosines

    def with_status(self, statuses: Sequence[str]) -> np.ndarray:
        chosen: np.ndarray = np.array([s in statuses for s in self._statuses], bool)[self._status]
        return self._seen(chosen)

    def said_by(self, speaker: str) -> np.ndarray:
        chosen: np.ndarray = np.array([s == speaker for s in self.speakers], bool)[self._speaker]
        return self._seen(chosen)

    def candidates(self, positions: np.ndarray) -> list[Candidate]:
        columns = self._table.take(pa.array(positions, pa.int64())).columns
        return [Candidate(*row) for row in zip(*(c.to_pylist() for c in columns), strict=True)]

    def row_ids(self, positions: np.ndarray) -> list[str]:
        ids: list[str] = self._table["row_id"].take(pa.array(positions, pa.int64())).to_pylist()
        return ids

    def in_rows(self, query: str) -> np.ndarray:
        """The mentions of the rows whose ids a query gives."""
        return self._seen(among(self._table["row_id"], self.rows.column(query)))

    def one_of_each_row(self, chosen: np.ndarray) -> list[Candidate]:
        positions = np.flatnonzero(self._seen(chosen))
        return self.candidates(positions[np.unique(self.row[positions], return_index=True)[1]])

    def _seen(self, chosen: np.ndarray) -> np.ndarray:
        seen: np.ndarray = chosen & self.visible
        return seen

    def values_of(self, fact: Candidate) -> list[Candidate]:
        """Every value that the fact's attribute has had."""
        same = pc.fill_null(pc.equal(self._table["thread"], fact.thread), False)
        return self.one_of_each_row(same.to_numpy())


def best_of_each_row(scores: np.ndarray, rows: np.ndarray, limit: int) -> np.ndarray:
    if not (reach := min(len(scores), 4 * limit)):
        return np.zeros(0, int)
    top = np.argpartition(-scores, reach - 1)[:reach]
    top = top[np.lexsort((top, -scores[top]))]
    top = top[np.isfinite(scores[top])]
    best: np.ndarray = top[np.sort(np.unique(rows[top], return_index=True)[1])][:limit]
    return best


def among(column: pa.ChunkedArray, values: pa.ChunkedArray) -> np.ndarray:
    return np.asarray(pc.is_in(column, values), bool)


def codes(column: pa.ChunkedArray) -> tuple[np.ndarray, list[str]]:
    encoded = pc.dictionary_encode(column.combine_chunks())
    return encoded.indices.to_numpy(), encoded.dictionary.to_pylist()


def days(column: pa.ChunkedArray) -> np.ndarray:
    """As datetime64, in which an open end compares false with everything."""
    found: np.ndarray = column.to_numpy().astype("datetime64[D]")
    return found
