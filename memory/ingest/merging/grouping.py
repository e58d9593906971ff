"""Groups of mentions that may bear on each other, small enough for one call to a model."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

MOST_JUDGED = 50
_NEAREST, _NEAREST_IF_LEANING, _JUST_BEFORE = 3, 6, 2
_LEAST_COSINE = 0.35


class Group(NamedTuple):
    judged: list[str]
    shown: list[str]
    """In the order said. It lacks those of `judged` that are like no other."""


def groups(outline: Any, vectors: np.ndarray) -> Iterator[Group]:
    """`vectors` has a row for each of the outline's."""
    ids, turns, sessions = (outline[name].to_numpy() for name in ("id", "turn_id", "session_id"))
    waits, leans = (np.asarray(outline[name].fill_null(False), bool) for name in ("waits", "leans"))
    realms = outline["realm"].to_numpy()
    waiting = np.flatnonzero(waits)
    for start in range(0, len(waiting), MOST_JUDGED):
        some, shown = waiting[start : start + MOST_JUDGED], set()
        for place, cosines in zip(some, vectors[some] @ vectors.T, strict=True):
            # A later mention that waits too will look back at this one.
            cosines[place:][waits[place:]] = -1
            cosines[realms != realms[place]] = -1
            near = np.flatnonzero(cosines >= (0 if leans[place] else _LEAST_COSINE))
            near = near[(turns[near] != turns[place]) | leans[place]]
            most = _NEAREST_IF_LEANING if leans[place] else _NEAREST
            others = near[np.argsort(-cosines[near], kind="stable")[:most]].tolist()
            if leans[place]:
                earlier = np.flatnonzero(sessions[:place] == sessions[place])
                others += earlier[-_JUST_BEFORE:].tolist()
            shown.update([place, *others] if others else [])
        yield Group(ids[some].tolist(), ids[sorted(shown)].tolist())
