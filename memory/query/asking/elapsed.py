"""When something happened, how long ago, how long it took, and the time between two events."""

from collections.abc import Sequence
from datetime import date
from math import sqrt

from yester.dates import find_durations
from yester.query.asking.inquiry import Inquiry, UnansweredError
from yester.query.asking.ledger import Telling
from yester.query.asking.matching import Match
from yester.query.asking.plans import Plan, TimeUnit
from yester.query.asking.wording import counted, span_of, sql_ids, told
from yester.records.results import Answer

DAYS_IN: dict[TimeUnit, float] = {"days": 1, "weeks": 7, "months": 30.44, "years": 365.25}
AS_LIKELY = 0.15
"""A row within this score of the best may be the one that tells the length."""


def when(inquiry: Inquiry, plan: Plan) -> Answer:
    telling = inquiry.find(plan.events[0], planned=plan.planned).telling
    if not (telling.first_day or telling.last_day):
        raise UnansweredError(f"{told(telling)} was told with no date.", [telling])
    sql = f"SELECT first_day, last_day, best_day FROM events WHERE id = {sql_ids([telling])}"
    [(first, last, best)] = inquiry.ledger.rows.query(sql)
    span = span_of(telling._replace(first_day=first, last_day=last, best_day=best))
    return inquiry.answer([telling], value=span, text=f"{told(telling)}.", sql=sql)


def ago(inquiry: Inquiry, plan: Plan) -> Answer:
    tellings = [inquiry.find(plan.events[0], planned=plan.planned).telling]
    return _subtracted(inquiry, tellings, plan.unit, inquiry.today)


def between(inquiry: Inquiry, plan: Plan) -> Answer:
    return _subtracted(inquiry, [m.telling for m in inquiry.find_each(plan.events)], plan.unit)


def duration(inquiry: Inquiry, plan: Plan) -> Answer:
    """From its start to another event or a day, else the length that was told, else to its end."""
    event = plan.events[0]
    if plan.before:
        matches = inquiry.find_each([event, plan.before], phases=("starting", None))
        return _subtracted(inquiry, [match.telling for match in matches], plan.unit)
    if plan.period:
        end = inquiry.span_of(plan.period).last or inquiry.today
        start = [inquiry.find(event, phase="starting").telling]
        return _subtracted(inquiry, start, plan.unit, end)
    candidates = inquiry.candidates(event)
    if answer := _as_told(inquiry, candidates, plan.unit or "days"):
        return answer
    matches = inquiry.find_each([event, event], phases=("starting", "finishing"))
    if not any(match.phase for match in matches):
        raise UnansweredError(f'Nothing says how long "{event}" took.', [candidates[0].telling])
    return _subtracted(inquiry, [match.telling for match in matches], plan.unit)


def _subtracted(
    inquiry: Inquiry, tellings: Sequence[Telling], asked: TimeUnit | None, day: date | None = None
) -> Answer:
    """The time between two events, or between one and `day`."""
    unit = asked or "days"
    for telling in tellings:
        if not telling.best_day:
            raise UnansweredError(f"{told(telling)} has no date to count from.", tellings)
    days = f"any_value(best_day) - DATE '{day}'" if day else "max(best_day) - min(best_day)"
    sql = (
        f"SELECT round(abs({days}) / {DAYS_IN[unit]}, 1) FROM events "
        f"WHERE id IN ({sql_ids(tellings)})"
    )
    value = _plain(inquiry.ledger.rows.query(sql)[0][0])
    ends = " and ".join([*map(told, tellings), *([str(day)] if day else [])])
    doubt = sqrt(sum(map(_doubt, tellings)))
    if doubt > max(value, 1) * DAYS_IN[unit]:
        raise UnansweredError(
            f"The dates are too vague to subtract: {ends}.", tellings, "undecided"
        )
    text = f"{'About ' if doubt else ''}{counted(value, unit)} between {ends}."
    return inquiry.answer(tellings, value=value, unit=unit, text=text, sql=sql)


def _doubt(telling: Telling) -> float:
    """The square of the days by which its best guess may well be off."""
    half = ((span_of(telling).days or 1) - 1) / 2
    return (half / 2 if telling.precision == "about" else half) ** 2


def _as_told(inquiry: Inquiry, candidates: Sequence[Match], unit: TimeUnit) -> Answer | None:
    """ "It took me three weeks", or "from the 3rd to the 9th"."""
    for match in candidates:
        telling = match.telling
        if candidates[0].score - match.score > AS_LIKELY:
            break
        stated = [each for each in find_durations(telling.predicate) if each.days >= 1]
        is_range = telling.precision == "range" and telling.dated == "stated"
        if stated or is_range:
            days = f"{stated[0].days:g}" if stated else "last_day - first_day"
            sql = (
                f"SELECT round(({days}) / {DAYS_IN[unit]}, 1) FROM events "
                f"WHERE id = {sql_ids([telling])}"
            )
            value = _plain(inquiry.ledger.rows.query(sql)[0][0])
            text = f"{counted(value, unit)}: {told(telling)}."
            return inquiry.answer([telling], value=value, unit=unit, text=text, sql=sql)
    return None


def _plain(number: float) -> int | float:
    return int(number) if number == int(number) else float(number)
