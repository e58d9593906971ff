"""The exact checks on two tellings: statuses, dates, speakers, names and numbers."""

from datetime import date

from yester.ingest.merging.tellings import Telling
from yester.ingest.resolving import Dating
from yester.language.particulars import conflict, names
from yester.records.rows import Status

_PLAN_SLACK = 7
_SLIP = 14
_RECENT_SLACK = 45
_CLOSE_DATING = 10
_FRESH_DAYS = 60
_LONGEST_WAIT = 120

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


def may_retell(earlier: Telling, later: Telling) -> bool:
    """Whether nothing exact stands against their being one event, as they are dated."""
    datings = [earlier.dating, earlier.pin[1]] if earlier.pin else [earlier.dating]
    return (
        may_follow(earlier.status, later)
        and (
            later.amends
            or any(dates_fit(earlier.status, d, earlier.said_on, later) for d in datings)
        )
        and (later.amends or not _is_long_after(earlier, later))
        and _may_be_alike(earlier, later)
    )


def may_revise(earlier: Telling, later: Telling) -> bool:
    """Whether the later one could be a correction that its extractor did not notice."""
    if later.dating.dated != "stated" or not _may_be_alike(earlier, later):
        return False
    if earlier.status == "planned":
        is_due = earlier.dating.span.gap(later.dating.span) <= _RECENT_SLACK
        return later.status == "planned" or (
            later.status == "happened"
            and is_due
            and _settles_plan(later.dating, earlier.said_on, later)
        )
    is_near = earlier.dating.span.gap(later.dating.span) <= _SLIP
    is_past = (later.dating.span.first or date.min) <= (earlier.said_on or date.max)
    return earlier.status == later.status == "happened" and is_near and is_past


def is_close_in_time(earlier: Telling, later: Telling) -> bool:
    """People misdate a thing by days."""
    spans = earlier.dating.span, later.dating.span
    return all(span.days for span in spans) and spans[0].gap(spans[1]) <= _SLIP


def may_replace(earlier: Telling, later: Telling) -> bool:
    """Only the one who gave an instruction can take it back."""
    if earlier.kind == "instruction" and earlier.speaker != later.speaker:
        return False
    return later.status != "planned" and not _are_two_people(earlier, later)


def _may_be_alike(earlier: Telling, later: Telling) -> bool:
    return not _are_two_people(earlier, later) and not conflict(earlier.claim, later.claim)


def _are_two_people(one: Telling, other: Telling) -> bool:
    """Each tells of themself. An assistant's work is its user's too."""
    own = all(each.subject == each.speaker != "assistant" for each in (one, other))
    return own and one.speaker != other.speaker


def _is_long_after(earlier: Telling, later: Telling) -> bool:
    """With no date and no name, "went for a run" said months later is another run."""
    is_vague = later.dating.dated != "stated" and not names(later.predicate)
    is_late = _days_between(earlier.said_on, later.said_on) > _FRESH_DAYS
    return is_vague and is_late and earlier.status == "happened"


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
