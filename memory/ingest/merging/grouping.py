"""Groups of mentions that may bear on each other, small enough for one call to a model."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pyarrow.compute as pc

from yester.language.terms import terms

MOST_JUDGED = 50
_NEAREST, _NEAREST_IF_LEANING, _JUST_BEFORE = 3, 6, 2
_LATEST_PLANS = 2
_LEAST_COSINE, _LEAST_FOR_A_PLAN = 0.35, 0.15


class Group(NamedTuple):
    judged: list[str]
    shown: list[str]
    """In the order said. It lacks those of `judged` that are like no other."""


def groups(outline: Any, vectors: np.ndarray) -> Iterator[Group]:
    """`vectors` has a row for each of the outline's."""
    ids, turns, sessions = (outline[name].to_numpy() for name in ("id", "turn_id", "session_id"))
    waits, leans = (np.asarray(outline[name].fill_null(False), bool) for name in ("waits", "leans"))
    realms, anchors = outline["realm"].to_numpy(), outline["anchor"]
    statuses = outline["status"].fill_null("fact").to_numpy()
    is_event, is_plan = statuses != "fact", statuses == "planned"
    waiting = np.flatnonzero(waits)
    for start in range(0, len(waiting), MOST_JUDGED):
        some, shown = waiting[start : start + MOST_JUDGED], set()
        for place, cosines in zip(some, vectors[some] @ vectors.T, strict=True):
            cosines[place] = cosines[realms != realms[place]] = -1
            others = _named(outline, anchors[place].as_py(), cosines, is_event)
            # A later mention that waits too will look back at this one.
            cosines[place:][waits[place:]] = -1
            if leans[place]:
                earlier = np.flatnonzero(sessions[:place] == sessions[place])
                others += [*_nearest(cosines, 0, _NEAREST_IF_LEANING), *earlier[-_JUST_BEFORE:]]
                others += np.flatnonzero(turns == turns[place])[:_NEAREST_IF_LEANING].tolist()
            else:
                cosines[turns == turns[place]] = -1
                others += _nearest(cosines, _LEAST_COSINE, _NEAREST)
            if is_event[place]:
                # An outcome may share no word with its plan: "the party", "the housewarming".
                others += np.flatnonzero(is_plan & (cosines > -1))[-_LATEST_PLANS:].tolist()
                others += _nearest(np.where(is_plan, cosines, -1), _LEAST_FOR_A_PLAN, 1)
            shown.update([place, *others] if {*others} - {place} else [])
        yield Group(ids[some].tolist(), ids[sorted(shown)].tolist())


def _nearest(scores: np.ndarray, least: float, most: int) -> list[int]:
    near = np.flatnonzero(scores >= least)
    places: list[int] = near[np.argsort(-scores[near], kind="stable")[:most]].tolist()
    return places


def _named(
    outline: Any, anchor: str | None, cosines: np.ndarray, is_event: np.ndarray
) -> list[int]:
    """The events that have most of an anchor's words. They need not be like the row itself."""
    shared = np.zeros(len(cosines))
    for word in filter(str.isalnum, set(terms(anchor or ""))):
        pattern = f"(^| ){word}( |$)"
        has = np.asarray(pc.match_substring_regex(outline["stems"], pattern), bool) & is_event
        shared += has / max(1, has.sum())
    return _nearest(np.where((shared > 0) & (cosines > -1), shared, -1), 0, _NEAREST)
