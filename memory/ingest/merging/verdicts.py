"""A named model's verdicts as links. Where it has judged a telling, the verifier is not asked."""

from collections.abc import Mapping, Sequence
from typing import Literal

from yester.ingest.merging.pairing import may_replace, may_retell
from yester.ingest.merging.tellings import Bearing, Links, Side, Telling

Verdict = Literal[
    "same",
    "corrects",
    "outcome",
    "calls off",
    "replaces",
    "ends",
    "counts from",
    "counts from start",
    "counts from end",
]
SIDES: dict[Verdict, Side | None] = {
    "counts from": None,
    "counts from start": "start",
    "counts from end": "end",
}

_JUDGED = "by a model"


def links_of(
    telling: Telling, verdicts: Sequence[tuple[Verdict, str]], tellings: Mapping[str, Telling]
) -> Links:
    """Of the others that a verdict names, the latest that is stored counts."""
    known = [(verdict, tellings[id_]) for verdict, id_ in verdicts if id_ in tellings]
    known = [each for each in known if each[1].realm == telling.realm]
    known.sort(key=lambda each: each[1].order, reverse=True)
    earlier = [(verdict, other) for verdict, other in known if other.order < telling.order]
    parents = ((other.id, _bearing(other, telling, verdict)) for verdict, other in earlier)
    parent_id, bearing = next((each for each in parents if each[1]), (None, None))
    replaced = (
        other.id
        for verdict, other in earlier
        if other.kind and _replaces(telling, verdict) and may_replace(other, telling)
    )
    anchors = ((other.id, SIDES[v]) for v, other in known if v in SIDES and not other.kind)
    anchor_id, side = (None, None) if telling.dating.anchor is None else next(anchors, (None, None))
    return Links(
        parent_id=parent_id,
        bearing=bearing,
        anchor_id=anchor_id,
        anchor_side=side,
        replaced_id=next(replaced, None),
        weighed=_JUDGED,
    )


def _replaces(telling: Telling, verdict: Verdict) -> bool:
    """An event that corrects a fact only mends its date."""
    return verdict in ("replaces", "ends", "calls off") or (
        verdict == "corrects" and bool(telling.kind)
    )


def _bearing(earlier: Telling, later: Telling, verdict: Verdict) -> Bearing | None:
    if earlier.kind or later.kind:
        return "retells" if earlier.kind and later.kind and verdict == "same" else None
    if verdict == "calls off" and later.status == "happened":
        return "calls off"
    if verdict in ("corrects", "outcome", "calls off"):
        is_dated = later.dating.dated == "stated" and not may_retell(earlier, later)
        return "revises" if verdict == "corrects" or is_dated else "retells"
    return "retells" if verdict == "same" else None
