"""Rules that build a time out of others: scopes, parts, offsets and ranges."""

from dataclasses import replace
from datetime import date
from functools import partial

from yester.dates import guards
from yester.dates.grammar import alias, rule, value
from yester.dates.named import day_of_month, month_and_day, weekday_name, weekend, whole_year
from yester.dates.periods import (
    DAY,
    Amount,
    Meaning,
    NoSuchDateError,
    Period,
    Vantage,
    beside,
    calendar_unit,
    one_day,
    shifted,
    weekday_of,
    weekend_of,
)

# Where a part starts, is likeliest and ends, as shares of the whole.
_SHARES = {
    "start": (0, 0.05, 0.25),
    "early": (0, 1 / 6, 1 / 3),
    "mid": (1 / 3, 0.48, 2 / 3),
    "late": (2 / 3, 5 / 6, 1),
    "end": (0.75, 0.95, 1),
    "first half": (0, 0.25, 0.5),
    "second half": (0.5, 0.75, 1),
}
_THURSDAY = 3
_DAYS_IN_YEAR = 365
_FURTHEST_OPENING_DAYS = 270

rule("YEAR_SCOPE", "YEAR", guard=guards.is_not_counted)(whole_year)
alias("YEAR_SCOPE", "WHOLE_YEAR")
alias("SCOPE", "SHIFTED_UNIT|STORY_UNIT")
alias("IN_YEAR", "MONTH_DAY|MONTH_NAME|HOLIDAY_NAME|YEAR_PART", "the? SEASON_NAME")
alias("IN_YEAR", "_WEEKDAY ,? MONTH_DAY", "the month of MONTH_NAME")


@rule("SCOPED", "IN_YEAR ,|of|in|-|/? YEAR_SCOPE", "IN_YEAR ,|of|in? SCOPE")
@rule("SCOPED", "_WEEKDAY? MONTH_DAY _CLOCK utc|gmt? YEAR_SCOPE")
@rule("SCOPED", "WEEKDAY_NAME _DAY_PART? ,|of|in? SCOPE", "DAY_OF_MONTH day? of|in SCOPE")
def scoped(context: Vantage, inner: Meaning, outer: Meaning) -> Period:
    """ "March 2019", "Tuesday next week"."""
    return inner(replace(context, within=outer(context)))


@rule("SCOPED", "SCOPE ,|on|in|'s? the? WEEKDAY_NAME|MONTH_DAY|YEAR_PART", "SCOPE in MONTH_NAME")
@rule("SCOPED", "YEAR_SCOPE -? YEAR_PART")
@rule("SCOPED", "YEAR_SCOPE MONTH_NAME", guard=guards.is_year_then_month)
def scope_first(context: Vantage, outer: Meaning, inner: Meaning) -> Period:
    return scoped(context, inner, outer)


@rule(
    "SCOPED",
    "MONTH_NAME|MONTH_DAY of SHORT_YEAR",
    "the? SEASON_NAME of SHORT_YEAR",
    guard=guards.is_day_ending,
)
def in_short_year(context: Vantage, inner: Meaning, year: int) -> Period:
    return inner(replace(context, within=whole_year(context, year)))


# DAY_STEP comes before RELATIVE, to which "the next day" is a stretch from today.
alias("SIMPLE", "SCOPED|DAY_STEP|RELATIVE|FIXED|REPEATING|STORY")
alias("WHOLE", "SCOPED|SHIFTED_UNIT|RELATIVE|FIXED|MONTH_NAME|REPEATING|STORY", "the? SEASON_NAME")


def _part(whole: Period, name: str) -> Period:
    if whole.days <= 2:
        return whole
    start, best, end = (round(share * whole.days) for share in _SHARES[name])
    first, last = whole.first + start * DAY, whole.first + (end - 1) * DAY
    return Period(first, last, "range", whole.first + best * DAY)


@rule("PARTIAL", "PART -? WHOLE", "PART THE_UNIT", guard=guards.is_part)
def part_of(context: Vantage, name: str, whole: Meaning) -> Period:
    part = _part(whole(context), name)
    # "Late March", said of the past on 5 March, is last year's.
    if context.tense == "past" and part.first > context.centre:
        return _part(whole(context.counting_from(whole(context).first - DAY, "past")), name)
    return part


@rule("PARTIAL", "PART -? to|or -? PART -? WHOLE")
def parts_of(context: Vantage, start: str, end: str, whole: Meaning) -> Period:
    return _joined(part_of(context, start, whole), part_of(context, end, whole))


@rule("PARTIAL", "the? CALENDAR_UNIT -|'s? end", guard=guards.is_year_end)
def unit_end(context: Vantage, unit: str) -> Period:
    return _part(calendar_unit(context.today, unit, -1 if context.tense == "past" else 0), "end")


@rule("PARTIAL", "SIDE WHOLE|THE_UNIT", guard=guards.is_part)
def side_of(context: Vantage, sign: int, whole: Meaning) -> Period:
    """ "Earlier this week" is the part of it before today."""
    period, today = whole(context), context.today
    if not period.first <= today <= period.last:
        return period
    if sign < 0:
        return replace(period, last=max(period.first, today - DAY))
    return replace(period, first=min(period.last, today + DAY))


@rule("PARTIAL", "the? PLACE WEEKDAY of|in WHOLE|THE_UNIT")
def nth_weekday(context: Vantage, place: int, weekday: int, whole: Meaning) -> Period:
    return one_day(_nth(whole(context), place, weekday))


def _nth(whole: Period, place: int, weekday: int) -> date:
    if place < 0:
        return whole.last - (whole.last.weekday() - weekday) % 7 * DAY
    return whole.first + ((weekday - whole.first.weekday()) % 7 + 7 * (place - 1)) * DAY


@rule("PARTIAL", "the? PLACE weekend of|in WHOLE|THE_UNIT")
def nth_weekend(context: Vantage, place: int, whole: Meaning) -> Period:
    return weekend_of(_nth(whole(context), place, 5))


@rule("PARTIAL", "the? PLACE UNIT of|in WHOLE|THE_UNIT", guard=guards.is_part)
def nth_unit(context: Vantage, place: int, unit: str, whole: Meaning) -> Period:
    period = whole(context)
    if unit == "year" and place < 0 and period.days < _DAYS_IN_YEAR:
        # "Last year in June" only looks like "the last week in June".
        return whole(replace(context, within=calendar_unit(context.today, "year", -1)))
    if unit == "week":
        # A week belongs to the month that holds most of it, and so its Thursday.
        return calendar_unit(_nth(period, place, _THURSDAY), "week")
    edge, shift = (period.last, 0) if place < 0 else (period.first, place - 1)
    if unit in ("month", "quarter", "year", "decade"):
        return calendar_unit(edge, unit, shift)
    return one_day(edge + shift * DAY if unit == "day" else edge)


@rule("PARTIAL", "the? PLACE LENGTH of WHOLE|THE_UNIT", guard=guards.is_part)
def end_stretch(context: Vantage, place: int, amount: Amount, whole: Meaning) -> Period:
    period = whole(context)
    if place < 0:
        return Period(amount.moved(period.last + DAY, -1), period.last, "range")
    return Period(period.first, amount.moved(period.first, 1) - DAY, "range")


@rule("PARTIAL", "the? week of|beginning|starting|commencing|ending|ended on? SIMPLE")
@rule("PARTIAL", "w / c SIMPLE")
def week_of(context: Vantage, day: Meaning) -> Period:
    period = day(context)
    return calendar_unit(period.first, "week") if period.days <= 7 else period


@rule("PARTIAL", "the? weekend of SIMPLE", "HOLIDAY_NAME|SCOPED weekend")
def weekend_at(context: Vantage, day: Meaning) -> Period:
    """The nearest weekend, with a holiday on its Friday or Monday."""
    named = day(context)
    days = weekend(Vantage(named.first, None, context.date_order))
    return replace(days, first=min(days.first, named.first), last=max(days.last, named.first))


@rule("PARTIAL", "HOLIDAY_NAME weekend of? YEAR_SCOPE")
def weekend_in_year(context: Vantage, day: Meaning, year: Meaning) -> Period:
    return weekend_at(replace(context, within=year(context)), day)


@rule("PARTIAL", "WEEKDAY ,? RELATIVE", guard=guards.is_weekday_counted)
def weekday_then(context: Vantage, weekday: int, then: Meaning) -> Period:
    """ "On Tuesday two weeks ago"."""
    return one_day(weekday_of(then(context).best, weekday))


alias("POINT", "PARTIAL|SIMPLE", "SIMPLE _DAY_PART", "the _DAY_PART of SIMPLE")
alias("POINT", "_NEAR_DAY , MONTH_DAY|FULL_DATE")


@rule("POINT", "_SHIFT _WEEKDAY ,|-? DAY_AND_MORE", "_SHIFT? _WEEKDAY ( DAY_AND_MORE )")
def spelled_out(context: Vantage, day: Meaning) -> Period:
    """ "This Friday, 17 May" is close by, whatever the tense."""
    return day(replace(context, tense=None))


# First, so that "Dec-2018" is one date and not a range.
alias("DATE", "POINT")


@rule("DATE", "AMOUNT DIRECTION POINT")
def offset(context: Vantage, amount: Amount, sign: int, base: Meaning) -> Period:
    period = base(context)
    if period.days == 1 and amount.unit in ("week", "fortnight") and not amount.slack:
        return replace(
            one_day(amount.moved(period.first, sign)), order_assumed=period.order_assumed
        )
    return shifted(period, amount, sign)


@rule("DATE", "AMOUNT from POINT", guard=guards.is_not_for)
def offset_from(context: Vantage, amount: Amount, base: Meaning) -> Period:
    period = base(context)
    return (
        one_day(amount.moved(period.first, 1)) if period.days == 1 else shifted(period, amount, 1)
    )


@rule("DATE", "AMOUNT ago on? WEEKDAY_NAME")
def ago_on(context: Vantage, amount: Amount, weekday: Meaning) -> Period:
    return weekday(replace(context, near=amount.moved(context.today, -1)))


@rule("DATE", "the? ADJACENT DIRECTION POINT", guard=guards.is_adjacent)
def next_to(context: Vantage, repeating: Meaning, sign: int, base: Meaning) -> Period:
    """ "The Friday before Easter", "the week after 3 May"."""
    return beside(base(context), repeating, context, sign)


@rule("DATE", "the eve of POINT")
def eve_of(context: Vantage, day: Meaning) -> Period:
    return one_day(day(context).first - DAY)


def _joined(start: Period, end: Period) -> Period:
    if start.first > end.last:
        raise NoSuchDateError
    assumed = start.order_assumed or end.order_assumed
    return Period(start.first, end.last, "range", order_assumed=assumed, lasts=True)


alias("END", "POINT|HINTED")


@rule("DATE", "from POINT _UNTIL END", "between POINT and|- END")
@rule("DATE", "POINT _UNTIL POINT", guard=guards.is_range)
def between(context: Vantage, start: Meaning, end: Meaning) -> Period:
    """Tense places one end, and each end then places the other."""
    if context.tense == "past":
        opening = start(context.counting_from(end(context).last, "past"))
    else:
        opening = start(context)
        if (opening.first - context.today).days > _FURTHEST_OPENING_DAYS:
            # "I'm away from August to October", said in September, is under way.
            earlier = start(context.counting_from(end(context).first, "past"))
            opening = earlier if earlier.first <= context.today else opening
    closing = end(context.counting_from(opening.first, "future"))
    return _joined(start(context.counting_from(closing.first, "past")), closing)


@value("TWO_DAYS", "WEEKDAY and|& WEEKDAY")
def two_weekdays(first: int, second: int) -> Meaning | None:
    """ "Saturday and Sunday" is one stretch, and "Monday and Thursday" is not."""
    start, end = (partial(weekday_name, weekday=each) for each in (first, second))
    return partial(between, start=start, end=end) if (first + 1) % 7 == second else None


@rule("DATE", "between now and POINT", "from? now _UNTIL POINT", guard=guards.is_range)
def from_now_until(context: Vantage, end: Meaning) -> Period:
    return _joined(one_day(context.today), end(replace(context, tense="future")))


@rule("DATE", "from|between DAY_OF_MONTH _UNTIL|and DAY_OF_MONTH", guard=guards.is_ordinal_range)
def days_of_a_month(context: Vantage, start: Meaning, end: Meaning) -> Period:
    return between(context, start, end)


@rule("DATE", "DAY_OF_MONTH and|& DAY_AND_MORE", guard=guards.is_next_days)
@rule(
    "DATE",
    "from? DAY_OF_MONTH _UNTIL DAY_AND_MORE",
    "between DAY_OF_MONTH and DAY_AND_MORE",
    guard=guards.is_day_range,
)
def days_then_month(context: Vantage, start: Meaning, end: Meaning) -> Period:
    """ "3-5 May"."""
    closing = end(context)
    return _joined(start(context.counting_from(closing.first, "past")), closing)


alias("DAY_AND_MORE", "MONTH_DAY|SCOPED")


@rule("DAYS", "MONTH the? DAY_NUMBER _UNTIL the? DAY_NUMBER", guard=guards.is_not_counted)
def month_then_days(context: Vantage, month: int, start: int, end: int) -> Period:
    """ "May 3-5"."""
    opening = month_and_day(context, month, start)
    return _joined(opening, day_of_month(context.counting_from(opening.first, "future"), end))


rule("DATE", "between MONTH DAY_NUMBER and the? DAY_NUMBER")(month_then_days)
rule("DATE", "from? DAYS ,? YEAR_SCOPE")(scoped)


@rule("DATE", "for? NUMBER nights from POINT")
def nights_from(context: Vantage, nights: int, start: Meaning) -> Period:
    return length_from(context, Amount.of(nights + 1, "day"), start)


@rule(
    "DATE", "LENGTHS ,? starting|beginning|commencing on|from? POINT", "for LENGTHS ,? from POINT"
)
def length_from(context: Vantage, amount: Amount, start: Meaning) -> Period:
    first = start(context).first
    return Period(first, max(first, amount.moved(first, 1) - DAY), "range", lasts=True)


alias("DATE", "from? DAYS")
