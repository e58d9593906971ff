"""The few other tellings that each telling is weighed against.

They are chosen by what is stored and not by when it was, so the order of import does not matter.
"""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import pyarrow.compute as pc
from duckdb import DuckDBPyConnection as Connection

from yester.ingest.merging.tellings import PLACE_IN_TURN_BITS
from yester.language.terms import terms
from yester.store.columns import is_in
from yester.store.mentions import holding_stems, read_outline, read_stems
from yester.store.vectors import STEPS, Found, products

MOST_ALIKE = 12
LEAST_COSINE = 0.42
FACTS_LEAD = 0.12
"""A fact is worded as "employer Orbit", so it is less like what ends it than an event would be."""
AMENDS_LEAD = 0.25
"""A correction is often a few words, which are little like what it corrects."""
MOST_OF_A_TURN = 200
"""A turn with more rows is a list or a log, and the rest of them stand alone."""
_JUST_BEFORE = 3
_ANCHORS, _ANCHOR_REACH = 4, 16
_LEAST = round(LEAST_COSINE * STEPS**2)
_CELLS = 2**20
_COST_OF_A_COPY = 8
"""In products of two vectors."""


class Neighbours(NamedTuple):
    alike: list[str]
    """Earlier ones, the most alike first."""
    reach: int
    just_before: list[str]
    """In its session, the latest first; only for a telling that may point back at one."""
    anchors: list[str]
    """Those with the words of the event that it is dated against."""


def affected_neighbours(
    connection: Connection, vectors: Callable[[Any], Found], added: set[str], outgoing: set[str]
) -> dict[str, Neighbours]:
    """The new neighbours of each telling that is added, or that may gain or lose one.

    They hold where it does, so nothing of one project bears on another's.
    """
    table = read_outline(connection)
    is_added, is_gone = (is_in(table["id"], each) for each in (added, outgoing))
    if not (changed := is_added | is_gone).any():
        return {}
    said, realms, every = _in_order_said(table), table["realm"].to_numpy(), vectors(table["id"])
    found: dict[str, Neighbours] = {}
    for realm in np.unique(realms[changed]):
        rows = said[realms[said] == realm]
        affected = is_added[rows] | _Outline(connection, table, every, rows).touched(changed[rows])
        stays = ~is_gone[rows]
        staying = _Outline(connection, table, every, rows[stays])
        found.update(staying.neighbours(np.flatnonzero(affected[stays])))
    return found


def _in_order_said(table: Any) -> np.ndarray:
    """The table's rows, but for those past the most that a turn may have."""
    moments, places = table["moment"].to_numpy(), table["place"].to_numpy()
    rows = np.lexsort((places, moments))
    turns = np.stack([moments[rows], places[rows] >> PLACE_IN_TURN_BITS])
    is_past = np.zeros(len(rows), bool)
    is_past[MOST_OF_A_TURN:] = (turns[:, MOST_OF_A_TURN:] == turns[:, :-MOST_OF_A_TURN]).all(0)
    kept: np.ndarray = rows[~is_past]
    return kept


class _Outline:
    """Some rows of the table, in the order said. A place is a position among these."""

    def __init__(
        self, connection: Connection, table: Any, vectors: Found, rows: np.ndarray
    ) -> None:
        self._connection, self._table, self._rows = connection, table, rows
        self._matrix, self._slots = vectors.matrix, vectors.slots[rows]
        self._sessions, self._reach, is_fact, amends = (
            table[name].to_numpy()[rows] for name in ("session", "reach", "is_fact", "amends")
        )
        self._is_anchored = table["anchor"].is_valid().to_numpy()[rows]
        # "It was the 9th", "called it off", "the day after".
        self._points_back = amends | self._is_anchored
        self._lead = is_fact * np.float32(round(FACTS_LEAD * STEPS**2))
        self._least = _LEAST - amends * round(AMENDS_LEAD * STEPS**2)

    def neighbours(self, places: np.ndarray) -> Iterator[tuple[str, Neighbours]]:
        anchors = self._anchors(places)
        for place, cosines in self._cosines(places):
            cosines += self._lead
            near = np.flatnonzero(cosines[:place] >= self._least[place])
            near = near[np.lexsort((-near, -cosines[near]))][:MOST_ALIKE]
            reach = int(cosines[near[-1]] if len(near) == MOST_ALIKE else self._least[place])
            [id_], alike, *others = (
                self._values("id", each)
                for each in ([place], near, self._before(place), anchors[place])
            )
            yield id_, Neighbours(alike, reach, *others)

    def touched(self, changed: np.ndarray) -> np.ndarray:
        """The tellings whose neighbours those that changed may be among."""
        places, sessions = np.flatnonzero(changed), self._sessions
        touched: np.ndarray = self._points_back & np.isin(sessions, sessions[places])
        reach = np.maximum(self._reach, self._least)
        for place, cosines in self._cosines(places):
            touched[place + 1 :] |= cosines[place + 1 :] + self._lead[place] >= reach[place + 1 :]
        if len(anchored := np.flatnonzero(self._is_anchored)):
            stems = set(read_stems(self._connection, self._values("id", places)))
            anchors = self._values("anchor", anchored)
            touched[anchored] |= [not stems.isdisjoint(terms(each)) for each in anchors]
        return touched

    def _before(self, place: int) -> list[int]:
        if not self._points_back[place]:
            return []
        earlier = np.flatnonzero(self._sessions[:place] == self._sessions[place])
        return list(earlier[::-1][:_JUST_BEFORE])

    def _anchors(self, places: np.ndarray) -> dict[int, list[int]]:
        named = self._values("anchor", places)
        sought = {at: set(terms(each)) for at, each in zip(places, named, strict=True) if each}
        holding = self._holding(set[str]().union(*sought.values()))
        found: dict[int, list[int]] = defaultdict(list)
        for place, words in sought.items():
            shared: Counter[int] = Counter()
            for others in (holding[word] for word in words):
                at = bisect_left(others, place)
                shared.update(others[max(0, at - _ANCHOR_REACH) : at + _ANCHOR_REACH])
            del shared[place]
            ranked = sorted(
                (-count, at > place, abs(at - place), at) for at, count in shared.items()
            )
            found[place] = [at for *_, at in ranked[:_ANCHORS]]
        return found

    def _holding(self, words: set[str]) -> dict[str, list[int]]:
        """For each word, the places of the tellings that have it."""
        holding: dict[str, list[int]] = defaultdict(list)
        if words:
            found = holding_stems(self._connection, words)
            places = pc.index_in(found["id"], self._table["id"].take(self._rows)).fill_null(-1)
            for at, word in sorted(zip(places.to_pylist(), found["stem"].to_pylist(), strict=True)):
                holding[word] += [at] * (at >= 0)
        return holding

    def _cosines(self, places: np.ndarray) -> Iterator[tuple[int, np.ndarray]]:
        """Of each with all. The vectors of a realm are copied only where that saves work."""
        matrix, slots = self._matrix, self._slots
        if len(places) * (len(matrix) - len(slots)) > _COST_OF_A_COPY * len(slots):
            matrix, slots = matrix[slots], np.arange(len(slots))
        step = max(1, _CELLS // max(1, len(matrix)))
        for start in range(0, len(places), step):
            some = places[start : start + step]
            cosines = products(matrix[slots[some]], matrix).take(slots, axis=1)
            yield from zip(some.tolist(), cosines, strict=True)

    def _values(self, column: str, places: Sequence[int] | np.ndarray) -> list[str]:
        values: list[str] = self._table[column].take(self._rows[list(places)]).to_pylist()
        return values
