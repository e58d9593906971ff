"""When something happened, how long ago, how long it took, and the time between two events."""

import re
from collections.abc import Sequence
from datetime import date
from math import sqrt

from yester.dates import find_durations, read_recurrence, spot_phrases
from yester.query.asking.finding import AS_LIKELY, UnansweredError, scope_of
from yester.query.asking.inquiry import Inquiry
from yester.query.asking.plans import Plan, TimeUnit
from yester.query.asking.sentences import on_day
from yester.query.asking.wording import counted, span_of, told
from yester.query.search.ledger import Candidate
from yester.records.results import Answer
from yester.records.spans import Span

DAYS_IN: dict[TimeUnit, float] = {
    "minutes": 1 / 1440,
    "hours": 1 / 24,
    "days": 1,
    "weeks": 7,
    "months": 30.44,
    "years": 365.25,
}
_LONGEST_END = 31
_NO_LENGTH = re.compile(
    r"[ -](?:old|older|younger|late|later|early|earlier|behind|ahead|after|before)\b"
)


def when(inquiry: Inquiry, plan: Plan) -> Answer:
    return _dated(inquiry, _found(inquiry, plan))


def said(inquiry: Inquiry, plan: Plan) -> Answer:
    return _dated(inquiry, inquiry.finder.mention(plan.events[0]))


def _found(inquiry: Inquiry, plan: Plan) -> Candidate:
    """Of a routine, what is asked for ahead is its next day."""
    event = inquiry.matches(plan.events[0], period=plan.period, planned=plan.planned)[0].candidate
    if (
        not (plan.planned and event.time_phrase and event.said_on)
        or event.times == 1
        or event.found
    ):
        return event
    recurrence = read_recurrence(
        event.time_phrase,
        said_on=event.said_on,
        tense="future",
        **inquiry.ledger.locale._asdict(),
    )
    day = recurrence and recurrence.next(inquiry.today)
    return on_day(inquiry.matcher.archive, event, day, "planned") if day else event


def _dated(inquiry: Inquiry, event: Candidate) -> Answer:
    if not (event.first_day or event.last_day):
        raise UnansweredError(f"{told(event)} was told with no date.", [event])
    sql = scope_of([event]).days()
    [(first, last, best)] = inquiry.ledger.rows.query(sql)
    span = Span(first=first, last=last, best=best)
    return inquiry.answer([event], value=span, text=f"{told(event)}.", sql=sql)


def ago(inquiry: Inquiry, plan: Plan) -> Answer:
    ends: list[Candidate | date] = [_found(inquiry, plan), inquiry.matcher.now]
    return _subtracted(inquiry, ends[::-1] if plan.planned else ends, plan.unit)


def between(inquiry: Inquiry, plan: Plan) -> Answer:
    return _subtracted(
        inquiry,
        inquiry.find_each(plan.events, plan.period, planned=plan.planned),
        plan.unit,
        either_way=True,
    )


def duration(inquiry: Inquiry, plan: Plan) -> Answer:
    """From its start to another event or a day, else the length that was told, else to its end."""
    event = plan.events[0]
    if plan.before:
        ends = inquiry.find_each([event, plan.before], phases=("start of ", ""))
        return _subtracted(inquiry, ends, plan.unit)
    period = inquiry.matcher.span_of(plan.period)
    # "Last year" says which one is meant, and "by May" where to stop.
    is_limit = (
        period.days and period.days > _LONGEST_END and period.last and period.last < inquiry.today
    )
    if plan.period and not is_limit:
        end = period.last or inquiry.today
        return _subtracted(inquiry, [inquiry.find(event, phase="start of "), end], plan.unit)
    if answer := _as_told(inquiry, event, plan.unit or "days"):
        return answer
    ends = inquiry.find_each([event, event], phases=("start of ", "end of "))
    if (
        ends[0].best_day
        and ends[0].best_day == ends[1].best_day
        and DAYS_IN[plan.unit or "days"] > 1
    ):
        raise UnansweredError(f'I found no end for "{event}".', ends)
    return _subtracted(inquiry, ends, plan.unit)


def _subtracted(
    inquiry: Inquiry,
    ends: Sequence[Candidate | date],
    asked: TimeUnit | None,
    *,
    either_way: bool = False,
) -> Answer:
    """The time from one event or day to another."""
    unit, events = asked or "days", [each for each in ends if isinstance(each, Candidate)]
    for event in events:
        if not event.best_day:
            raise UnansweredError(f"{told(event)} has no date to count from.", events)
    start, end = (each if isinstance(each, date) else each.row_id for each in ends)
    scope = scope_of(events)
    sql = scope.gap(DAYS_IN[unit]) if either_way else scope.elapsed(start, end, DAYS_IN[unit])
    first, last = (f"{each:%Y-%m-%d}" if isinstance(each, date) else told(each) for each in ends)
    if (number := inquiry.computed(sql)) is None:
        raise UnansweredError(
            f"The times of day are not known: {first} and {last}.", events, "undecided"
        )
    value = _plain(number)
    if value < 0:
        raise UnansweredError(f"{first} is after {last}.", events)
    doubt = sqrt(sum(map(_doubt, events)))
    if doubt > max(value, 1) * DAYS_IN[unit]:
        text = f"The dates are too vague to subtract: {first} and {last}."
        raise UnansweredError(text, events, "undecided")
    text = f"{'About ' if doubt else ''}{counted(value, unit)} between {first} and {last}."
    return inquiry.answer(events, value=value, unit=unit, text=text, sql=sql)


def _doubt(event: Candidate) -> float:
    """The square of the days by which its best guess may well be off."""
    half = ((span_of(event).days or 1) - 1) / 2
    return (half / 2 if event.precision == "about" else half) ** 2


def _as_told(inquiry: Inquiry, text: str, unit: TimeUnit) -> Answer | None:
    """ "It took me three weeks", or "from the 3rd to the 9th"."""
    try:
        matches = inquiry.matches(text, phase="length of ")
    except UnansweredError:
        return None
    least = min(1, DAYS_IN[unit])
    for event in (m.candidate for m in matches if matches[0].chance - m.chance <= AS_LIKELY):
        said = (inquiry.finder.chosen_words(event) or "", event.predicate, event.quote)
        days = next(filter(None, (_told_days(words, least) for words in said)), None)
        if days or (event.precision == "range" and event.dated == "stated"):
            sql = scope_of([event]).length(days, DAYS_IN[unit])
            value = _plain(inquiry.computed(sql))
            shown = f"{counted(value, unit)}: {told(event)}."
            return inquiry.answer([event], value=value, unit=unit, text=shown, sql=sql)
    return None


def _told_days(text: str, least: float) -> float | None:
    """ "Two weeks ago", "two years old" and "late by a week" are no lengths."""
    dates = spot_phrases(text)
    lengths = (
        each.days
        for each in find_durations(text)
        if each.days >= least
        and not (text[: each.start].endswith("by ") or _NO_LENGTH.match(text, each.end))
        and not any(start < each.end and each.start < end for start, end in dates)
    )
    return next(lengths, None)


def _plain(number: float) -> int | float:
    return int(number) if number == int(number) else float(number)
