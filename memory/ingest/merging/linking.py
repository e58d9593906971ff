"""Asks the verifier what each telling retells, replaces and is dated against."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import islice

from yester.ingest.merging.neighbours import Neighbours
from yester.ingest.merging.pairing import is_close_in_time, may_replace, may_retell, may_revise
from yester.ingest.merging.tellings import Bearing, Links, Telling, value_terms
from yester.language.english import is_english
from yester.models.verifier import Relation, Verifier
from yester.records.digests import digest

MOST_WEIGHED = 2
"""Of a telling's neighbours, how many events and how many facts the verifier reads."""
LIKELY = 0.6
SURE = 0.8
"""It takes more to overrule a date, or to retire a fact, since a mistake hides the truth."""
ENDED = 0.7
EXPECTED = 0.3
"""It takes less where the words say that they correct something, and the dates are close."""
_SAME_WORDS = Relation(1, 0, 0, 0, 0, 0, 0)
_OTHER_WORDS = Relation(0, 0, 0, 0, 0, 0, 1)


@dataclass(slots=True)
class _Case:
    """A telling, with those of its neighbours that pass the exact checks."""

    telling: Telling
    events: list[Telling]
    facts: list[Telling]
    anchors: list[Telling]
    reach: int

    @property
    def weighed(self) -> str:
        others = self.events + self.facts + self.anchors
        return digest([(each.id, each.dating, each.pin) for each in others])


def link(
    neighbours: Mapping[str, Neighbours], tellings: Mapping[str, Telling], verifier: Verifier
) -> dict[str, Links]:
    """The links that change."""
    cases = [_case(tellings[id_], near, tellings) for id_, near in neighbours.items()]
    links = {case.telling.id: case.telling.links._replace(reach=case.reach) for case in cases}
    cases = [case for case in cases if case.weighed != case.telling.links.weighed]
    pairs = [(other, case.telling) for case in cases for other in case.events + case.facts]
    relations = iter(_relations(pairs, verifier))
    for case in cases:
        events, facts = ([(each, next(relations)) for each in s] for s in (case.events, case.facts))
        telling = case.telling
        anchor_id = _anchor(case, verifier)
        events = [each for each in events if each[0].id != anchor_id or telling.amends]
        retold = _same_fact(facts) if telling.kind else _same_event(telling, events, verifier)
        links[telling.id] = Links(
            parent_id=retold and retold[0],
            bearing=retold and retold[1],
            anchor_id=anchor_id,
            replaced_id=_replaced(facts),
            unlike_ids=" ".join(each.id for each, relation in events if relation.another >= SURE),
            reach=case.reach,
            weighed=case.weighed,
        )
    return {id_: each for id_, each in links.items() if each != tellings[id_].links}


def _case(telling: Telling, near: Neighbours, tellings: Mapping[str, Telling]) -> _Case:
    alike, just_before, anchors = (
        [tellings[id_] for id_ in ids] for ids in (near.alike, near.just_before, near.anchors)
    )
    facts = _first(each for each in alike if each.kind and may_replace(each, telling))
    if telling.kind:
        return _Case(telling, [], facts, [], near.reach)
    if telling.revises:
        alike = sorted(alike, key=lambda each: not is_close_in_time(each, telling))
    events = [
        each
        for some in (alike, just_before if telling.amends else [])
        for each in _first(
            each
            for each in some
            if not each.kind and (may_retell(each, telling) or may_revise(each, telling))
        )
    ]
    anchors = [
        each
        for each in {each.id: each for each in anchors + just_before}.values()
        if telling.dating.anchor is not None and _may_anchor(each, telling)
    ]
    return _Case(
        telling, list({each.id: each for each in events}.values()), facts, anchors, near.reach
    )


def _first(tellings: Iterable[Telling]) -> list[Telling]:
    return list(islice(tellings, MOST_WEIGHED))


def _may_anchor(target: Telling, telling: Telling) -> bool:
    anchor = target.dating.anchor
    is_dated = target.dating.span.days or target.pin or anchor is not None
    is_twin = bool(anchor) and anchor == telling.dating.anchor
    return bool(is_dated) and not (
        target.kind or is_twin or target.status in ("denied", "cancelled")
    )


def _relations(pairs: list[tuple[Telling, Telling]], verifier: Verifier) -> list[Relation]:
    known = [_exactly(*pair) for pair in pairs]
    scenes = [(a.scene, b.scene) for (a, b), exact in zip(pairs, known, strict=True) if not exact]
    verified = iter(verifier.relate(scenes))
    return [exact or next(verified) for exact in known]


def _exactly(earlier: Telling, later: Telling) -> Relation | None:
    """The same words on days that fit tell the same thing. In another language, only they do."""
    is_alike = value_terms(earlier.claim) == value_terms(later.claim)
    if is_alike and (earlier.kind or may_retell(earlier, later)):
        return _SAME_WORDS
    return None if is_english(earlier.quote) and is_english(later.quote) else _OTHER_WORDS


def _same_fact(facts: list[tuple[Telling, Relation]]) -> tuple[str, Bearing] | None:
    same = _best((relation.same - SURE, fact) for fact, relation in facts)
    return (same.id, "retells") if same else None


def _replaced(facts: list[tuple[Telling, Relation]]) -> str | None:
    replaced = _best((each.new_value + each.end - ENDED, fact) for fact, each in facts)
    return replaced.id if replaced else None


def _same_event(
    telling: Telling, events: list[tuple[Telling, Relation]], verifier: Verifier
) -> tuple[str, Bearing] | None:
    parent = _best((_margin(each, telling, relation), each) for each, relation in events)
    if parent is None:
        return None
    if parent.status == "planned" and telling.status == "happened" and is_english(telling.quote):
        # "I cancelled the flights" has happened, and the trip has not.
        [support] = verifier.support([(telling.scene, parent.claim)])
        if support.denied >= LIKELY:
            return parent.id, "calls off"
        # "They rescheduled it" has happened too, and must not take the plan's date.
        if telling.dating.dated != "stated" and support.told + support.told_in_part < EXPECTED:
            return None
    relation = next(relation for each, relation in events if each is parent)
    is_plain = relation.correction < LIKELY and may_retell(parent, telling)
    return parent.id, "retells" if is_plain else "revises"


def _margin(earlier: Telling, later: Telling, relation: Relation) -> float:
    """By how much the chance of their being one event exceeds what it takes."""
    settles = earlier.status == "planned" and later.status != "planned"
    news = relation.correction + relation.outcome * (settles or later.revises)
    if not may_retell(earlier, later):
        return news - SURE
    least = EXPECTED if later.revises and is_close_in_time(earlier, later) else LIKELY
    return relation.same + news + relation.end * (later.status == "cancelled") - least


def _anchor(case: _Case, verifier: Verifier) -> str | None:
    """ "The day after" counts from the last thing dated before it."""
    words, anchors = case.telling.dating.anchor, case.anchors
    if not words or not is_english(words):
        return anchors[0].id if anchors else None
    supports = verifier.support([(each.scene, words) for each in anchors])
    fitting = (each for each, s in zip(anchors, supports, strict=True) if s.untold < 1 - LIKELY)
    best = min(fitting, key=lambda each: each.dating.precision != "day", default=None)
    return best.id if best else None


def _best(margins: Iterable[tuple[float, Telling]]) -> Telling | None:
    """Among those about as likely, the latest."""
    passing = [(round(margin, 1), each.order, each) for margin, each in margins if margin >= 0]
    return max(passing, key=lambda each: each[:2])[2] if passing else None
