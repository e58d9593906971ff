"""Rules for times counted from the day said: "yesterday", "last spring", "two weeks ago"."""

from dataclasses import replace
from datetime import date
from math import floor

from yester.dates import guards
from yester.dates.amounts import Count
from yester.dates.anchors import any_unit, story_step
from yester.dates.grammar import alias, constant, rule, value
from yester.dates.named import season, weekday_name, weekend
from yester.dates.periods import (
    DAY,
    MONTHS_IN,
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

_MOST_REPEATS = 60

alias("NAME", "MONTH_NAME|SEASON_NAME|HOLIDAY_NAME|MONTH_DAY|WEEKDAY_NAME|WEEKEND")
alias("YEARLY_NAME", "MONTH_NAME|SEASON_NAME|HOLIDAY_NAME|MONTH_DAY")
constant("PLURAL_NAME", weekend, "weekends")
rule("PLURAL_NAME", "WEEKDAYS")(weekday_name)
rule("PLURAL_NAME", "SEASONS")(season)


@rule("RELATIVE", "NEAR_DAY", guard=guards.is_near_day)
def near_day(context: Vantage, days: int) -> Period:
    return one_day(context.today + days * DAY)


@rule("SHIFTED_UNIT", "SHIFT CALENDAR_UNIT", guard=guards.is_unowned)
def shifted_unit(context: Vantage, shift: int, unit: str) -> Period:
    return calendar_unit(context.today, unit, shift)


@rule("SHIFTED_UNIT", "the current|present CALENDAR_UNIT")
@rule("THE_UNIT", "the? CALENDAR_UNIT")
def current_unit(context: Vantage, unit: str) -> Period:
    return calendar_unit(context.today, unit)


@rule("SHIFTED_UNIT", "_COMING CALENDAR_UNIT")
def coming_unit(context: Vantage, unit: str) -> Period:
    return calendar_unit(context.today, unit, 1)


@rule("RELATIVE", "SHIFTED_UNIT")
def unit_so_far(context: Vantage, unit: Meaning) -> Period:
    """What has already happened this month did so by today."""
    period = unit(context)
    under_way = context.tense == "past" and period.first <= context.today < period.last
    return replace(period, last=context.today) if under_way and not context.pivot else period


@rule("RELATIVE", "SHIFT WEEKDAY", guard=guards.is_shifted_name)
def shifted_weekday(context: Vantage, shift: int, weekday: int) -> Period:
    if shift < 0:
        return _neighbour(context, lambda inner: weekday_name(inner, weekday), shift)
    if shift == 0 and context.tense:
        return weekday_name(replace(context, report=True, near=None), weekday)
    return one_day(weekday_of(context.today, weekday, shift))


@rule("RELATIVE", "SHIFT weekend|wknd", guard=guards.is_shifted_name)
def shifted_weekend(context: Vantage, shift: int) -> Period:
    if shift == 0 and context.tense == "past":
        return weekend(context.counting_from(context.today, "past"))
    return weekend_of(context.today, shift)


@rule("RELATIVE", "SHIFT YEARLY_NAME", guard=guards.is_shifted_name)
def shifted_name(context: Vantage, shift: int, name: Meaning) -> Period:
    if shift:
        return _neighbour(context, name, shift)
    by_tense = name(replace(context, near=None))
    close = (
        by_tense.first.year == context.today.year or abs(by_tense.best - context.today).days < 200
    )
    return (
        by_tense if close else name(replace(context, within=calendar_unit(context.today, "year")))
    )


@rule("RELATIVE", "_COMING NAME")
def coming_name(context: Vantage, name: Meaning) -> Period:
    return _neighbour(context, name, 1)


def _neighbour(context: Vantage, name: Meaning, sign: int, count: int = 1) -> Period:
    period = one_day(context.today)
    for _ in range(count):
        period = beside(period, name, context, sign)
    return period


@rule("RELATIVE", "COUNT PLURAL_NAME _AGO")
def repeats_ago(context: Vantage, count: Count, name: Meaning) -> Period:
    if not 1 <= count[0] <= _MOST_REPEATS:
        raise NoSuchDateError
    return _neighbour(context, name, -1, round(count[0]))


constant("BEYOND", -1, "before last")
constant("BEYOND", 1, "after next")


@rule("RELATIVE", "last to last NAME")
def name_before_last(context: Vantage, name: Meaning) -> Period:
    return _neighbour(context, name, -1, 2)


@rule("RELATIVE", "last to last CALENDAR_UNIT")
def unit_before_last(context: Vantage, unit: str) -> Period:
    return calendar_unit(context.today, unit, -2)


@rule("RELATIVE", "the? NAME BEYOND", guard=guards.is_day_ending)
def name_beyond(context: Vantage, name: Meaning, sign: int) -> Period:
    return _neighbour(context, name, sign, 2)


@rule("RELATIVE", "the? CALENDAR_UNIT BEYOND", guard=guards.is_day_ending)
def unit_beyond(context: Vantage, unit: str, sign: int) -> Period:
    return calendar_unit(context.today, unit, 2 * sign)


def _from_now(context: Vantage, amount: Amount, sign: int) -> Period:
    if amount.unit in ("hour", "minute"):
        return one_day(context.today + floor(context.hour / 24 + sign * amount.total_days) * DAY)
    period = shifted(one_day(context.today), amount, sign)
    if sign < 0:
        return replace(period, last=min(period.last, context.today))
    return replace(period, first=max(period.first, context.today))


@rule("RELATIVE", "AMOUNT _AGO", guard=guards.is_ago)
def ago(context: Vantage, amount: Amount) -> Period:
    return _from_now(context, amount, -1)


@rule("RELATIVE", "AMOUNT ago today|tonight", "today AMOUNT ago")
def ago_to_the_day(context: Vantage, amount: Amount) -> Period:
    return one_day(amount.moved(context.today, -1))


@rule("LAST_DAY", "last WEEKDAY")
def last_weekday(context: Vantage, weekday: int) -> Period:
    return shifted_weekday(context, -1, weekday)


@rule("LAST_DAY", "yesterday")
def yesterday(context: Vantage) -> Period:
    return near_day(context, -1)


@rule("LAST_DAY", "tomorrow")
def tomorrow(context: Vantage) -> Period:
    return near_day(context, 1)


@rule("RELATIVE", "AMOUNT ago LAST_DAY")
def ago_from(context: Vantage, amount: Amount, day: Meaning) -> Period:
    """ "A week ago last Friday"."""
    return one_day(amount.moved(day(context).first, -1))


@value("WEEKS", "LENGTH")
def whole_weeks(amount: Amount) -> Amount | None:
    return amount if amount.unit in ("week", "fortnight") and not amount.slack else None


@rule("RELATIVE", "WEEKS on WEEKDAY", guard=guards.is_weeks_on)
def weeks_on(context: Vantage, amount: Amount, weekday: int) -> Period:
    """ "A week on Friday" is a week beyond the nearest Friday that way."""
    sign = -1 if context.tense == "past" else 1
    nearest = _neighbour(context, lambda inner: weekday_name(inner, weekday), sign)
    return one_day(amount.moved(nearest.first, sign))


@rule("LEANING", "WEEKS SHIFT WEEKDAY")
def weeks_beyond(context: Vantage, amount: Amount, shift: int, weekday: int) -> Period:
    """ "A week last Friday", "three weeks this Saturday"."""
    day = shifted_weekday(replace(context, tense="future"), shift, weekday)
    return one_day(amount.moved(day.first, -1 if context.tense == "past" else 1))


@rule("RELATIVE", "WEEKS NEAR_DAY", guard=guards.is_weeks_on)
def weeks_from(context: Vantage, amount: Amount, days: int) -> Period:
    """ "A week tomorrow"."""
    return one_day(amount.moved(context.today + days * DAY, -1 if context.tense == "past" else 1))


@rule("RELATIVE", "CALENDAR_UNIT -? ago", guard=guards.is_uncounted_unit)
@rule("RELATIVE", "this time last CALENDAR_UNIT")
def one_unit_ago(context: Vantage, unit: str) -> Period:
    return _from_now(context, Amount.of(1, unit), -1)


@rule("RELATIVE", "AMOUNT from now", "AMOUNT hence", "in AMOUNT '|'s? time", "in AMOUNT from now")
@rule("RELATIVE", "in another? AMOUNT", guard=guards.is_ahead)
def ahead(context: Vantage, amount: Amount) -> Period:
    return _from_now(context, amount, 1)


@rule("RELATIVE", "within AMOUNT", guard=guards.is_ahead)
def within(context: Vantage, amount: Amount) -> Period:
    return Period(context.today, amount.moved(context.today, 1), "range")


@rule("STRETCH", "the|these? WINDOW LENGTHS", guard=guards.is_stretch)
def stretch(context: Vantage, sign: int, amount: Amount) -> Period:
    far = amount.moved(context.today, sign)
    if sign < 0:
        return Period(far, context.today, "range")
    return Period(min(context.today + DAY, far), far, "range")


@rule("STRETCH", "the COUNT WINDOW UNIT", guard=guards.is_stretch)
def count_first_stretch(context: Vantage, count: Count, sign: int, unit: str) -> Period:
    return stretch(context, sign, Amount.of(count[0], unit))


@rule("STRETCH", "the WINDOW UNIT", guard=guards.is_unit_stretch)
def unit_stretch(context: Vantage, sign: int, unit: str) -> Period:
    if sign > 0 and context.tense == "past" and (unit == "week" or unit in MONTHS_IN):
        # In a past story, "the next week" follows what was told, not today.
        return story_step(context, sign, lambda inner: any_unit(inner, unit))
    return stretch(context, sign, Amount.of(1, unit))


@rule("STRETCH", "past CALENDAR_UNIT", guard=guards.is_past_unit)
def past_unit(context: Vantage, unit: str) -> Period:
    return unit_stretch(context, -1, unit)


@rule("RELATIVE", "so far this CALENDAR_UNIT", "CALENDAR_UNIT -? to -? date")
def to_date(context: Vantage, unit: str) -> Period:
    return Period(calendar_unit(context.today, unit).first, context.today, "range")


@rule("RELATIVE", "OTHER_DAY")
def other_day(context: Vantage, offsets: list[int]) -> Period:
    first, best, last = (context.today + days * DAY for days in offsets)
    return Period(first, last, "day" if first == last else "about", best)


@rule("HINTED", "HINT")
def hint(context: Vantage, offsets: list[int]) -> Period:
    return replace(other_day(context, offsets), stated=False)


@rule("VAGUE", "LONG_AGO")
def long_ago(context: Vantage, days: int) -> Period:
    return Period(date.min, context.today - days * DAY, "open", stated=False)


alias("RELATIVE", "STRETCH")
