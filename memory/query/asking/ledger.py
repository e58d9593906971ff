"""A space's rows held in memory, so that a question opens no file."""

from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from yester.language.terms import plain_words
from yester.query.asking.shelves import Shelves
from yester.query.search.postings import Postings
from yester.store import Space
from yester.store.index import load_library

_SENTENCE_REACH = 300
_TURNS = """
    SELECT id, text, name, session_id, row_number() OVER (ORDER BY session_id, position) - 1 AS turn
    FROM turns
    WHERE role = 'user' OR name IS NOT NULL OR id IN (SELECT turn_id FROM mentions)
"""
_TELLINGS = f"""
    WITH told_turns AS ({_TURNS})
    SELECT m.id, m.row_id, m.type, m.speaker,
        -- The words of a plan no longer describe what has since happened.
        CASE WHEN e.status <> m.status THEN e.subject ELSE m.subject END AS subject,
        CASE WHEN e.status <> m.status THEN e.predicate ELSE m.predicate END AS predicate,
        m.attribute, m.text, m.quote,
        m.said_on, t.turn, dense_rank() OVER (ORDER BY m.row_id) - 1 AS row,
        coalesce(e.status, 'fact') AS status, coalesce(e.dated, f.dated) AS dated,
        coalesce(e.first_day, f.first_day) AS first_day,
        coalesce(e.last_day, f.last_day) AS last_day,
        e.best_day, e.precision, coalesce(e.ongoing, false) AS ongoing, f.kind, f.thread,
            f.superseded,
        regexp_extract(t.text[greatest(1, quote_start - {_SENTENCE_REACH}):quote_start],
            '(?s)(?:.*(?:[.!?] |\\n))?(.*)', 1) || m.quote
        || regexp_extract(t.text[quote_end + 1:quote_end + {_SENTENCE_REACH}],
            '(?s)^(.*?)(?:[.!?] |\\n|$)', 1) AS sentence
    FROM mentions m
    JOIN told_turns t ON t.id = m.turn_id
    LEFT JOIN events e ON e.id = m.row_id
    LEFT JOIN facts f ON f.id = m.row_id
    WHERE e.id IS NOT NULL OR f.id IS NOT NULL
    ORDER BY m.row_id, m.id
"""


class Telling(NamedTuple):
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
    said_on: date | None
    turn: int
    row: int
    status: str
    dated: str
    first_day: date | None
    last_day: date | None
    best_day: date | None
    precision: str | None
    ongoing: bool
    kind: str | None
    thread: str | None
    superseded: bool | None
    sentence: str


class Ledger:
    """Arrays have one entry for each telling; tellings of one row stand together."""

    def __init__(self, space: Space) -> None:
        load_library()
        with space.reading() as record:
            self.generation = space.generation
            self.zone, self.date_order = space.timezone, space.date_order
            ids, vectors = space.index.vectors(record, "rows")
            self.embedded_turns, self._turn_vectors = space.index.vectors(record, "turns")
            table = record.sql(_TELLINGS).to_arrow_table().combine_chunks()
            turns = record.sql(f"{_TURNS} ORDER BY turn").to_arrow_table()
            self.rows = Shelves(record)
        self._table, self.turn_ids = table, turns["id"]
        self._vector_of = pc.index_in(table["id"], ids).to_numpy()
        self._vectors = vectors
        # A turn with no vector points past the end, at a cosine of 0.
        embedded = pc.index_in(turns["id"], self.embedded_turns).fill_null(len(self.embedded_turns))
        self._turn_vector_of = embedded.to_numpy()[table["turn"].to_numpy()]
        self.size = len(table)
        self.row, self.turn = table["row"].to_numpy(), table["turn"].to_numpy()
        self.session_of_turn = codes(turns["session_id"])[0]
        self.first_day = days(table["first_day"])
        self.last_day = days(table["last_day"])
        self.said_on = days(table["said_on"])
        self._status, self._statuses = codes(table["status"])
        self._speaker, self.speakers = codes(table["speaker"])
        named = set(turns["name"].drop_null().unique().to_pylist())
        self.people = {name: words[0] for name in sorted(named) if (words := plain_words(name))}
        """Each named speaker, with the word by which a question would name them."""
        self.own_words = Postings(table["text"])
        self.sentence_words = Postings(table["sentence"])
        self.turn_words = Postings(turns["text"])

    def closeness(self, vector: np.ndarray) -> np.ndarray:
        """The cosine of each telling with a unit vector."""
        cosines: np.ndarray = (self._vectors @ vector)[self._vector_of]
        return cosines

    def turn_closeness(self, vector: np.ndarray) -> np.ndarray:
        """The cosine of each of `embedded_turns`."""
        cosines: np.ndarray = self._turn_vectors @ vector
        return cosines

    def setting_closeness(self, vector: np.ndarray) -> np.ndarray:
        """The cosine of each telling's whole turn."""
        cosines: np.ndarray = np.append(self.turn_closeness(vector), np.float32(0))[
            self._turn_vector_of
        ]
        return cosines

    def with_status(self, statuses: Sequence[str]) -> np.ndarray:
        chosen: np.ndarray = np.array([s in statuses for s in self._statuses], bool)[self._status]
        return chosen

    def said_by(self, speaker: str) -> np.ndarray:
        chosen: np.ndarray = np.array([s == speaker for s in self.speakers], bool)[self._speaker]
        return chosen

    def tellings(self, positions: np.ndarray) -> list[Telling]:
        columns = self._table.take(pa.array(positions, pa.int64())).columns
        return list(map(Telling._make, zip(*(c.to_pylist() for c in columns), strict=True)))

    def row_ids(self, positions: np.ndarray) -> list[str]:
        ids: list[str] = self._table["row_id"].take(pa.array(positions, pa.int64())).to_pylist()
        return ids

    def in_rows(self, rows: Sequence[int]) -> np.ndarray:
        return np.isin(self.row, rows)

    def one_of_each_row(self, chosen: np.ndarray) -> list[Telling]:
        positions = np.flatnonzero(chosen)
        return self.tellings(positions[np.unique(self.row[positions], return_index=True)[1]])

    def values_of(self, fact: Telling) -> list[Telling]:
        """Every value that the fact's attribute has had."""
        same = pc.fill_null(pc.equal(self._table["thread"], fact.thread), False)
        return self.one_of_each_row(same.to_numpy())


def codes(column: pa.ChunkedArray) -> tuple[np.ndarray, list[str]]:
    encoded = pc.dictionary_encode(column.combine_chunks())
    return encoded.indices.to_numpy(), encoded.dictionary.to_pylist()


def days(column: pa.ChunkedArray) -> np.ndarray:
    """As datetime64, in which an open end compares false with everything."""
    found: np.ndarray = column.to_numpy().astype("datetime64[D]")
    return found
