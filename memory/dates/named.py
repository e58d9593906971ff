"""Rules for times that have a name on the calendar: "3 May", "Friday", "Q3", "2019", "Easter".

A REPEATING time comes round again, so tense or a scope must choose one; a FIXED time does not.
"""

import re
from dataclasses import replace
from datetime import date

from yester.dates import guards
from yester.dates.feasts import Holiday, holiday_in, holiday_mondays
from yester.dates.grammar import alias, rule, value
from yester.dates.periods import (
    DAY,
    Meaning,
    Period,
    Vantage,
    calendar_unit,
    months_from,
    one_day,
    weekday_of,
    weekend_of,
)
from yester.records.spans import Precision

_YEARS = range(1000, 2200)
_LAST_SHORT_YEAR_OF_THIS_CENTURY = 40
_YEARS_BETWEEN_LEAP_DAYS = 4


@value("YEAR", "THOUSANDS")
def long_year(digits: str) -> int | None:
    return int(digits) if int(digits) in _YEARS else None


@value("SHORT_YEAR", "SMALL")
def short_year(digits: str) -> int | None:
    century = 2000 if int(digits) <= _LAST_SHORT_YEAR_OF_THIS_CENTURY else 1900
    return century + int(digits) if len(digits) == 2 else None


@value("SPOKEN_YEAR", "TEENS|TENS -? SPELLED", "TEENS hundred and? SPELLED")
def spoken_year(century: int, rest: int) -> int | None:
    return century * 100 + rest if century in (18, 19, 20) and rest >= 10 else None


@value("SPOKEN_YEAR", "two thousand and? SPELLED")
def spoken_thousands(rest: int) -> int:
    return 2000 + rest


alias("YEAR", "' SHORT_YEAR", "SPOKEN_YEAR")


@value("DAY_NUMBER", "ORDINAL|NUMBER")
def day_number(number: int) -> int | None:
    return number if 1 <= number <= 31 else None


@rule("WHOLE_YEAR", "the? calendar|fiscal? year of? YEAR", "fy|cy|fiscal YEAR", "fy|cy SHORT_YEAR")
@rule("WHOLE_YEAR", "YEAR", guard=guards.is_year)
def whole_year(_: Vantage, year: int) -> Period:
    return months_from(year, 1, 12, "year")


@rule("FIXED", "the? '? DECADE", "the DECADE_WORD", guard=guards.is_decade)
@rule("FIXED", "DECADE_WORD", guard=guards.is_cued_by_in)
def decade(_: Vantage, written: str | int) -> Period:
    year = int(str(written).rstrip("'s"))
    return months_from(
        year if year > 100 else year + (1900 if year > 20 else 2000), 1, 120, "range"
    )


@rule("FIXED", "the ORDINAL century")
@rule("FIXED", "ORDINAL century", guard=guards.is_cued_by_in)
def century(_: Vantage, number: int) -> Period:
    return months_from(100 * (number - 1), 1, 1200, "range")


def _yearly(context: Vantage, month: int, count: int, precision: Precision) -> Period:
    year = context.centre.year
    return context.pick(lambda step: months_from(year + step, month, count, precision), reach=2)


@rule("MONTH_NAME", "MONTH")
@rule("REPEATING", "MONTH", guard=guards.is_month)
@rule("REPEATING", "the month of MONTH")
def month_name(context: Vantage, month: int) -> Period:
    return _yearly(context, month, 1, "month")


@rule("SEASON_NAME", "SEASON")
@rule("REPEATING", "the? SEASON", guard=guards.is_season)
def season(context: Vantage, month: int) -> Period:
    return _yearly(context, (month + 5) % 12 + 1 if context.southern else month, 3, "season")


@rule("YEAR_PART", "q NUMBER", "the? ORDINAL -? fiscal? quarter|qtr")
@rule("REPEATING", "q NUMBER", "the? ORDINAL -? fiscal? quarter|qtr", guard=guards.is_quarter)
def quarter(context: Vantage, number: int) -> Period:
    return _yearly(context, 3 * number - 2, 3, "quarter")


@rule("YEAR_PART", "h NUMBER")
def half_year(context: Vantage, number: int) -> Period:
    return _yearly(context, 6 * number - 5, 6, "range")


@rule("YEAR_PART", "week NUMBER")
@rule("REPEATING", "week NUMBER", guard=lambda site: site.purpose == "listing")
def week_number(context: Vantage, number: int) -> Period:
    year = context.centre.year
    return context.pick(lambda n: calendar_unit(date.fromisocalendar(year + n, number, 1), "week"))


@rule("MONTH_DAY", "MONTH -|/? the? DAY_NUMBER", guard=guards.is_month_with_day)
@rule("MONTH_DAY", "MONTH , ORDINAL", guard=guards.is_day_ending)
def month_and_day(context: Vantage, month: int, day: int) -> Period:
    year = context.centre.year
    return context.pick(lambda n: one_day(date(year + n, month, day)), _YEARS_BETWEEN_LEAP_DAYS)


@rule("MONTH_DAY", "the? DAY_NUMBER day? of|-|/|.? MONTH", guard=guards.is_month_with_day)
def day_and_month(context: Vantage, day: int, month: int) -> Period:
    return month_and_day(context, month, day)


@rule("DAY_OF_MONTH", "the? DAY_NUMBER")
@rule("REPEATING", "the ORDINAL of the month")
@rule("REPEATING", "the? ORDINAL", guard=guards.is_day_of_month)
def day_of_month(context: Vantage, day: int) -> Period:
    def repeat(step: int) -> Period:
        return one_day(calendar_unit(context.centre, "month", step).first.replace(day=day))

    return context.pick(repeat, reach=2)


@rule("WEEKDAY_NAME", "WEEKDAY")
@rule("REPEATING", "WEEKDAY", guard=guards.is_weekday)
def weekday_name(context: Vantage, weekday: int) -> Period:
    found = context.pick(lambda step: one_day(weekday_of(context.centre, weekday, step)))
    chosen_by_tense = context.tense and not (context.within or context.pivot or context.near)
    if found.first == context.today and chosen_by_tense and not context.report:
        return one_day(found.first + (-7 if context.tense == "past" else 7) * DAY)
    return found


@rule("REPEATING", "WEEKDAY ,? the? ORDINAL", guard=guards.is_day_ending)
@rule("REPEATING", "WEEKDAY the? DAY_NUMBER", guard=guards.is_weekday_and_number)
def weekday_and_day(context: Vantage, weekday: int, day: int) -> Period:
    """The weekday picks the month if one close by fits; else the number is trusted."""
    months = (calendar_unit(context.centre, "month", step) for step in (0, -1, 1))
    days = (month.first.replace(day=day) for month in months if 1 <= day <= month.days)
    fitting = next((each for each in days if each.weekday() == weekday), None)
    return one_day(fitting) if fitting and not context.within else day_of_month(context, day)


@rule("WEEKEND", "weekend|wknd")
@rule("REPEATING", "the weekend|wknd", guard=guards.is_weekend)
def weekend(context: Vantage) -> Period:
    return context.pick(lambda step: weekend_of(context.centre, step))


@rule("HOLIDAY_NAME", "HOLIDAY")
@rule("REPEATING", "HOLIDAY", guard=guards.is_holiday)
def holiday(context: Vantage, entry: Holiday) -> Period:
    year, country = context.centre.year, context.country
    return context.pick(lambda step: one_day(holiday_in(entry, year + step, country)))


@rule("HOLIDAY_NAME", "the? MONTH? bank holiday monday?")
@rule("REPEATING", "the? MONTH? bank holiday monday?", guard=guards.is_holiday)
def bank_holiday(context: Vantage, month: int | None) -> Period:
    year = context.centre.year
    days = [day for step in (-1, 0, 1) for day in holiday_mondays(context.country, year + step)]
    days = [day for day in days if month in (None, day.month)]
    return context.choose(map(one_day, days))


def _month_first(context: Vantage, left: int, right: int) -> tuple[int, int, bool]:
    """The month, the day, and whether only the date order told them apart."""
    month_first = right > 12 or (left <= 12 and context.date_order == "MDY")
    month, day = (left, right) if month_first else (right, left)
    return month, day, day <= 12 and day != month


def _could_be_day_and_month(left: int, right: int) -> bool:
    return 1 <= min(left, right) <= 12 and max(left, right) <= 31


@value("MONTH_DAY", "PAIR", guard=guards.is_number_date)
def number_pair(written: str) -> Meaning | None:
    left, right = map(int, written.split("/"))

    def meaning(context: Vantage) -> Period:
        month, day, assumed = _month_first(context, left, right)
        return replace(month_and_day(context, month, day), order_assumed=assumed)

    return meaning if _could_be_day_and_month(left, right) else None


@value("FULL_DATE", "TRIPLE", guard=guards.is_full_date)
def number_triple(written: str) -> Meaning | None:
    parts = re.split("[-/.]", written)
    year_first = len(parts[0]) == 4
    digits, left, right = parts if year_first else (parts[2], *parts[:2])
    year = long_year(digits) or short_year(digits)
    if year is None or not _could_be_day_and_month(int(left), int(right)):
        return None

    def meaning(context: Vantage) -> Period:
        order = replace(context, date_order="MDY") if year_first else context
        month, day, assumed = _month_first(order, int(left), int(right))
        return replace(one_day(date(year, month, day)), order_assumed=assumed and not year_first)

    return meaning


@value("FULL_DATE", "EIGHT_DIGITS", guard=guards.is_stamp)
def compact_date(digits: str) -> Meaning | None:
    plausible = digits[:2] in ("19", "20") and int(digits[4:6]) <= 12
    return number_triple(f"{digits[:4]}-{digits[4:6]}-{digits[6:]}") if plausible else None


@rule("FULL_DATE", "YEAR -|/ MONTH -|/ DAY_NUMBER", "YEAR MONTH DAY_NUMBER")
def year_month_day(_: Vantage, year: int, month: int, day: int) -> Period:
    return one_day(date(year, month, day))


@rule("FULL_DATE", "DAY_NUMBER -|/ MONTH -|/ SHORT_YEAR")
def day_month_short_year(_: Vantage, day: int, month: int, year: int) -> Period:
    return one_day(date(year, month, day))


@value("FIXED", "PAIR", guard=guards.is_stamp)
@value("FIXED", "THOUSANDS - SMALL", "SMALL - THOUSANDS", guard=guards.is_year_and_month)
def number_month(*written: str) -> Meaning | None:
    month, year = sorted(map(int, "/".join(written).split("/")))
    plausible = 1 <= month <= 12 and 1900 <= year < 2100
    return (lambda _: months_from(year, month, 1, "month")) if plausible else None


@rule("REPEATING", "WEEKDAY ,? MONTH_DAY")
def weekday_and_date(context: Vantage, weekday: int, day: Meaning) -> Period:
    """A weekday that fits the nearest such date says more about the year than tense does."""
    nearest = day(replace(context, tense=None))
    return nearest if nearest.first.weekday() == weekday else day(context)


alias("REPEATING", "MONTH_DAY")
alias("FIXED", "_WEEKDAY? FULL_DATE", "_WEEKDAY , FULL_DATE", "FULL_DATE :? _CLOCK", "WHOLE_YEAR")
