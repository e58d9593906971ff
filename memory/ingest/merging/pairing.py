"""Score one telling as another's parent or anchor. A score depends on the two tellings alone."""

from datetime import date

from yester.ingest.merging.gist import Gist, verbs_alike
from yester.ingest.merging.likeness import (
    RETOLD,
    SUPPORTED,
    coverage,
    likeness,
    near_twins,
    shared_weight,
)
from yester.ingest.merging.tellings import Telling
from yester.ingest.resolving import Dating
from yester.records.rows import Status

Score = tuple[float, ...]

_PLAN_SLACK = 7
_SLIP = 3
_RECENT_SLACK = 45
_CLOSE_DATING = 10
_FRESH_DAYS = 14
_LONGEST_WAIT = 120
_UNCOMMON = 0.5
_DISTINCTIVE = 1.2

# The statuses that a telling may follow. A correction may also follow the ones after them.
_FOLLOWS: dict[Status, tuple[Status, ...]] = {
    "happened": ("happened", "planned"),
    "planned": ("planned",),
    "cancelled": ("planned", "cancelled", "denied"),
    "denied": ("planned", "cancelled", "denied"),
}
_REVISES: dict[Status, tuple[Status, ...]] = {
    "happened": (),
    "planned": ("cancelled", "denied"),
    "cancelled": (),
    "denied": ("happened",),
}


def parent_score(earlier: Telling, later: Telling) -> Score | None:
    """How well `later` retells `earlier`; None if it does not."""
    if earlier.order >= later.order or not may_follow(earlier.status, later):
        return None
    datings = [earlier.dating, earlier.pin[1]] if earlier.pin else [earlier.dating]
    fits = any(dates_fit(earlier.status, each, earlier.said_on, later) for each in datings)
    if not (fits or later.amends):
        return None
    close = fits and _closely_dated(earlier, later)
    if later.amends and not later.gist.things and not later.gist.verb:
        return (0.0, *earlier.order) if _may_be_it(earlier, later) else None
    score = likeness(earlier.gist, later.gist, amending=later.amends)
    if not _is_enough(score, earlier, later, close):
        return (SUPPORTED / 2, *earlier.order) if _corrects_in_other_words(earlier, later) else None
    # A correction is of the latest telling; a retelling goes where words and dates agree best.
    return (round(score, 1) + (close and not later.revises), *earlier.order)


def _corrects_in_other_words(earlier: Telling, later: Telling) -> bool:
    """ "The invites went out on Tuesday, not Monday", of "mailed the invites on Monday"."""
    if not (
        later.revises
        and later.status == earlier.status == "happened"
        and _closely_dated(earlier, later)
    ):
        return False
    one, other = earlier.gist, later.gist
    is_akin = shared_weight(other.things, one) >= _UNCOMMON or (
        bool(one.verb) and one.verb == other.verb
    )
    return (
        is_akin
        and not near_twins(one, other)
        and 0 < earlier.dating.span.gap(later.dating.span) <= _SLIP
    )


def may_follow(status: Status, later: Telling) -> bool:
    return status in _FOLLOWS[later.status] or (later.revises and status in _REVISES[later.status])


def dates_fit(status: Status, dating: Dating, said_on: date | None, later: Telling) -> bool:
    """Whether a later telling's date can be that of what was told on `said_on`."""
    gap = dating.span.gap(later.dating.span)
    if status == "planned" and later.status != "planned":
        return _settles_plan(dating, said_on, later)
    if status == "happened" and said_on and (later.dating.span.first or said_on) > said_on:
        return _is_vague(later.dating) and gap <= _slack(later.dating)
    return gap <= max(_slack(dating), _slack(later.dating))


def _settles_plan(plan: Dating, planned_on: date | None, later: Telling) -> bool:
    told = later.dating
    if planned_on and (told.span.last or planned_on) < planned_on:
        return False
    if not later.amends and told.dated != "stated":
        return _is_due(plan, planned_on, later)
    may_slip = later.status == "happened" and (told.span.days or 0) <= _CLOSE_DATING
    return plan.span.gap(told.span) <= (_PLAN_SLACK if may_slip else 0)


def _is_due(plan: Dating, planned_on: date | None, later: Telling) -> bool:
    """Whether undated news can be of a plan. "I have (never) been", said with it, is not."""
    if later.dating.span.days is None and later.said_on == planned_on:
        return False
    waited = _days_between(plan.span.last or planned_on, later.said_on)
    return (plan.span.first or date.min) <= (later.said_on or date.max) and waited <= _LONGEST_WAIT


def _is_vague(dating: Dating) -> bool:
    return _slack(dating) > 0


def _slack(dating: Dating) -> int:
    """How many days outside its span the words still allow."""
    days = dating.span.days
    if days is None or dating.precision == "day":
        return 0
    if dating.dated == "implied":
        return _RECENT_SLACK
    return days // 4 if dating.precision == "about" else 0


def _days_between(first: date | None, second: date | None) -> int:
    return (second - first).days if first and second else 0


def _closely_dated(one: Telling, other: Telling) -> bool:
    return all(
        each.dated == "stated" and (each.span.days or _CLOSE_DATING + 1) <= _CLOSE_DATING
        for each in (one.dating, other.dating)
    )


def _may_be_it(earlier: Telling, later: Telling) -> bool:
    """A bare "it was the 9th" is about the last thing that its speaker dated in the session."""
    dated = earlier.dating.dated == "stated" or earlier.status == "planned"
    return earlier.session_id == later.session_id and dated


def _is_enough(score: float, earlier: Telling, later: Telling, close: bool) -> bool:
    one, other = earlier.gist, later.gist
    settles = earlier.status == "planned" and later.status != "planned"
    if score < (SUPPORTED if close or later.amends else RETOLD) or near_twins(one, other):
        return False
    if later.amends:
        return True
    if earlier.turn_id == later.turn_id and score < 1:
        return False
    if other.repeats and not one.repeats and not settles:
        return close and earlier.dating.span == later.dating.span
    if close or earlier.session_id == later.session_id:
        return True
    return not _is_slight(one, other) and _points_back(earlier, later)


def _is_slight(one: Gist, other: Gist) -> bool:
    """All that they share is a verb, or a common noun: "had a game" and "missed the game"."""
    if bool(one.things) != bool(other.things):
        return True
    same_verb = bool(one.verb) and verbs_alike(one.verb, other.verb)
    return not same_verb and shared_weight(other.things, one) < _UNCOMMON


def _points_back(earlier: Telling, later: Telling) -> bool:
    """Without close dates, "went for a run" said months apart is two runs."""
    fresh = _days_between(earlier.said_on, later.said_on) <= _FRESH_DAYS
    known = later.gist.definite or bool(later.gist.names) or bool(later.gist.actor)
    dated = later.dating.span.days is not None and later.dating.dated == "stated"
    return fresh or known or dated or shared_weight(later.gist.things, earlier.gist) >= _DISTINCTIVE


def anchor_score(target: Telling, telling: Telling) -> Score | None:
    """How well `target` is the event that `telling` is dated against; None if it is not."""
    sought = telling.anchor_terms
    if (
        sought is None
        or target.status in ("denied", "cancelled")
        or target.anchor_terms == sought != {}
    ):
        return None
    if not sought:
        # "The day after" is counted from the last thing dated before it.
        dated = target.dating.span.days or target.anchor_terms is not None
        before = target.session_id == telling.session_id and target.order < telling.order
        return (0.0, *target.order) if dated and before else None
    score = coverage(sought, target.gist)
    if score < RETOLD:
        return None
    dated = target.dating.dated == "stated" or target.anchor_terms is not None or bool(target.pin)
    is_about_it = coverage(target.gist.things, target.gist._replace(things=sought, asides=[]))
    distance = abs(_days_between(target.said_on, telling.said_on))
    return (round(score, 1), dated, is_about_it >= SUPPORTED, -distance, *target.order)
