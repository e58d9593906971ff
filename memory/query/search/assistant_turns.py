"""An assistant's turns, which are most of the text, and are found by their words alone."""

from collections.abc import Mapping
from contextlib import suppress
from copy import copy
from typing import TYPE_CHECKING, Self

import numpy as np
from duckdb import DuckDBPyConnection as Connection

from yester.errors import StoreError
from yester.query.search.postings import Postings
from yester.store import Space
from yester.store.backlog import waiting_ids

if TYPE_CHECKING:
    from yester.query.search.archive import Archive

Words = Mapping[str, frozenset[str]]
"""Each with the stems of its forms."""

_HITS = 60


class AssistantTurns:
    """LanceDB searches them, but for the latest few, which still wait for it."""

    def __init__(self, space: Space) -> None:
        self._space, self._versions = space, ""

    def grown(self, record: Connection, archive: "Archive") -> Self:
        grown = copy(self)
        grown._take_in(record, archive, self._space.meta["index"])
        return grown

    def _take_in(self, record: Connection, archive: "Archive", versions: str) -> None:
        if not versions or versions != self._versions:
            with self._space.index.opened("turns") as self._table:
                self._versions, self._words, self._waiting = versions, Postings(), set[int]()
        places = map(archive.place_of, waiting_ids(record, "turns"))
        waiting = {at for at in places if at is not None and not archive.is_persons[at]}
        new = np.array(sorted(waiting - self._waiting), int)
        self._words, self._waiting = self._words.grown(archive.column("text", new), new), waiting

    def scores(self, archive: "Archive", words: Words) -> np.ndarray:
        """The BM25 score of the best matches, and 0 for other turns.

        The index knows of no project, so a narrowed search reads on until it has enough.
        """
        reach = _HITS * archive.size // max(1, int(np.count_nonzero(archive.visible)))
        scores = np.zeros(archive.size, np.float32)
        while True:
            found = self._matches(" ".join(words), reach)
            for id_, score in found.items():
                place = archive.place_of(id_)
                # A later version of the table may hold those that were waiting.
                if place is not None and archive.visible[place] and place not in self._waiting:
                    scores[place] = score
            if len(found) < reach or np.count_nonzero(scores) >= _HITS:
                break
            reach *= 4
        for stems in words.values() if self._waiting else ():
            turns, strength, rarity = self._words.weights(stems, beside=archive.turn_words)
            scores[turns] += rarity * strength * archive.visible[turns]
        return scores

    def _matches(self, words: str, limit: int) -> dict[str, float]:
        index = self._space.index
        with suppress(StoreError):
            return index.search(self._table, words, limit)
        # A writer may have cleared away the version that was open, and may be at it still.
        with suppress(StoreError), index.opened("turns") as self._table:
            return index.search(self._table, words, limit)
        with self._space.unchanging(), index.opened("turns") as self._table:
            return index.search(self._table, words, limit)
