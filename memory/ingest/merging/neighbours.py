"""The few other tellings that each telling is weighed against.

They are chosen by what is stored and not by when it was, so the order of import does not matter.
"""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np
import pyarrow.compute as pc

from yester.language.terms import terms
from yester.store.columns import codes, is_in
from yester.store.vectors import STEPS, products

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
_CELLS = 2**22


class Neighbours(NamedTuple):
    alike: list[str]
    """Earlier ones, the most alike first."""
    reach: int
    just_before: list[str]
    """In its session, the latest first; only for a telling that may point back at one."""
    anchors: list[str]
    """Those with the words of the event that it is dated against."""


def affected_neighbours(
    outline: Any,
    vectors: Callable[[list[str]], np.ndarray],
    added: set[str],
    outgoing: set[str],
) -> dict[str, Neighbours]:
    """The new neighbours of each telling that is added, or that may gain or lose one.

    They hold where it does, so nothing of one project bears on another's.
    """
    outline = outline.filter(pc.less_equal(outline["nth_of_turn"], MOST_OF_A_TURN))
    realms = outline["realm"].filter(is_in(outline["id"], added | outgoing)).unique()
    if not len(realms):
        return {}
    found: dict[str, Neighbours] = {}
    for realm in realms.to_pylist():
        inside = outline.filter(is_in(outline["realm"], {realm}))
        found |= _affected(inside, vectors(inside["id"].to_pylist()), added, outgoing)
    return found


def _affected(
    outline: Any, rounded: np.ndarray, added: set[str], outgoing: set[str]
) -> dict[str, Neighbours]:
    is_added, is_gone = (is_in(outline["id"], each) for each in (added, outgoing))
    changed = is_added | is_gone
    affected = is_added | _reached(outline, rounded, changed) | _pointing_at(outline, changed)
    staying = _Outline(outline.filter(~is_gone), rounded[~is_gone])
    return dict(staying.neighbours(np.flatnonzero(affected[~is_gone])))


class _Outline:
    def __init__(self, table: Any, vectors: np.ndarray) -> None:
        self._table, self._vectors = table, vectors
        self._ids = table["id"].to_numpy()
        self._sessions = codes(table["session_id"])
        self._points_back = _points_back(table)

    def neighbours(self, places: np.ndarray) -> Iterator[tuple[str, Neighbours]]:
        anchors = self._anchors(places)
        lead, least = _leads(self._table), _least(self._table)
        for place, cosines in _cosines(self._vectors, places, self._vectors):
            cosines += lead
            near = np.flatnonzero(cosines[:place] >= least[place])
            near = near[np.lexsort((-near, -cosines[near]))][:MOST_ALIKE]
            reach = int(cosines[near[-1]]) if len(near) == MOST_ALIKE else int(least[place])
            found = (
                self._ids[each].tolist() for each in (near, self._before(place), anchors[place])
            )
            yield self._ids[place], Neighbours(next(found), reach, *found)

    def _before(self, place: int) -> list[int]:
        if not self._points_back[place]:
            return []
        earlier = np.flatnonzero(self._sessions[:place] == self._sessions[place])
        return list(earlier[::-1][:_JUST_BEFORE])

    def _anchors(self, places: np.ndarray) -> dict[int, list[int]]:
        named = self._table["anchor"].take(places).to_pylist()
        sought = {at: set(terms(each)) for at, each in zip(places, named, strict=True) if each}
        holding = _holding(self._table["stems"], set().union(*sought.values()))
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


def _reached(outline: Any, vectors: np.ndarray, changed: np.ndarray) -> np.ndarray:
    """The tellings to which an earlier one that changed is near enough to be a neighbour."""
    reached = np.zeros(len(changed), bool)
    others = np.flatnonzero(~changed & (np.cumsum(changed) > 0))
    lead = _leads(outline)
    reach = np.maximum(outline["reach"].to_numpy()[others], _least(outline)[others])
    for place, cosines in _cosines(vectors, np.flatnonzero(changed), vectors[others]):
        reached[others[(cosines + lead[place] >= reach) & (others > place)]] = True
    return reached


def _leads(outline: Any) -> np.ndarray:
    leads: np.ndarray = np.asarray(outline["is_fact"], bool) * np.float32(
        round(FACTS_LEAD * STEPS**2)
    )
    return leads


def _least(outline: Any) -> np.ndarray:
    """How alike an earlier telling must be to each."""
    amends = np.asarray(outline["amends"].fill_null(False), bool)
    return np.where(amends, _LEAST - round(AMENDS_LEAD * STEPS**2), _LEAST)


def _pointing_at(outline: Any, changed: np.ndarray) -> np.ndarray:
    """The tellings that point back within a changed session, or are dated against another."""
    sessions = set(outline["session_id"].filter(changed).to_pylist())
    pointing: np.ndarray = _points_back(outline) & is_in(outline["session_id"], sessions)
    stems = {stem for each in outline["stems"].filter(changed).to_pylist() for stem in each.split()}
    for place in np.flatnonzero(outline["anchor"].is_valid()):
        pointing[place] |= not stems.isdisjoint(terms(outline["anchor"][place].as_py()))
    return pointing


def _points_back(outline: Any) -> np.ndarray:
    """ "It was the 9th", "called it off", "the day after"."""
    found: np.ndarray = (
        pc.or_kleene(outline["amends"], outline["anchor"].is_valid()).fill_null(False).to_numpy()
    )
    return found


def _cosines(
    vectors: np.ndarray, places: np.ndarray, others: np.ndarray
) -> Iterator[tuple[int, np.ndarray]]:
    step = max(1, _CELLS // max(1, len(others)))
    for start in range(0, len(places), step):
        some = places[start : start + step]
        yield from zip(some.tolist(), products(vectors[some], others), strict=True)


def _holding(stems: Any, words: set[str]) -> dict[str, list[int]]:
    """For each word, the places of the tellings that have it."""
    places: dict[str, list[int]] = defaultdict(list)
    if words:
        lists = pc.split_pattern(stems.combine_chunks(), " ")
        flat, parents = pc.list_flatten(lists), pc.list_parent_indices(lists)
        wanted = is_in(flat, words)
        for word, place in zip(
            *(c.filter(wanted).to_pylist() for c in (flat, parents)), strict=True
        ):
            places[word].append(place)
    return places
