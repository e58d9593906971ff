"""Rules for how something repeats: "every other Friday", "on the 1st of each month", "daily"."""

from dataclasses import dataclass, replace
from typing import Any

from dateutil import rrule

from yester.dates import guards
from yester.dates.amounts import Count
from yester.dates.grammar import alias, constant, value

Weekdays = tuple[int, ...]

_FREQUENCIES: dict[str, tuple[Any, int]] = {
    "day": (rrule.DAILY, 1),
    "week": (rrule.WEEKLY, 1),
    "fortnight": (rrule.WEEKLY, 2),
    "month": (rrule.MONTHLY, 1),
    "quarter": (rrule.MONTHLY, 3),
    "year": (rrule.YEARLY, 1),
}
_MOST_IN_A_MONTH = 5


@dataclass(frozen=True, slots=True)
class Cycle:
    """The parts of an rrule. If `loose`, the words do not say on which days it falls."""

    frequency: Any
    interval: int = 1
    weekdays: tuple[rrule.weekday, ...] = ()
    day: int | None = None
    month: int | None = None
    loose: bool = False

    @property
    def names_its_days(self) -> bool:
        return self.frequency == rrule.DAILY or bool(self.weekdays or self.day)


_LOOSE = Cycle(rrule.DAILY, loose=True)


@value("ONE_DAY", "WEEKDAY|WEEKDAYS _HOURS?")
@value("PLURAL_DAY", "WEEKDAYS", "WEEKDAY mornings|afternoons|evenings|nights")
def single_day(weekday: int) -> Weekdays:
    return (weekday,)


@value("DAY_RUN", "WEEKDAY|WEEKDAYS _UNTIL WEEKDAY|WEEKDAYS")
def run_of_days(first: int, last: int) -> Weekdays:
    return tuple((first + step) % 7 for step in range((last - first) % 7 + 1))


constant("PLURAL_DAY", (0, 1, 2, 3, 4), "weekdays|workdays|weeknights")
constant("PLURAL_DAY", (5, 6), "weekends")
constant("DAY_RUN", (0, 1, 2, 3, 4), "weekday|workday _HOURS?", "working|business|work day")
constant("DAY_RUN", (5, 6), "weekend")
alias("MORE_DAYS", ",|/? and|&? ONE_DAY")


@value("DAY_LIST", *("ONE_DAY|DAY_RUN" + " MORE_DAYS" * more for more in (0, 1, 2)))
@value("DAY_LIST", "ONE_DAY MORE_DAYS MORE_DAYS MORE_DAYS MORE_DAYS? MORE_DAYS?")
@value("PLURAL_DAYS", "PLURAL_DAY MORE_DAYS? MORE_DAYS? MORE_DAYS? MORE_DAYS?")
@value("PLURAL_DAYS", "ONE_DAY MORE_DAYS? ,? and|& PLURAL_DAY")
def listed_days(*groups: Weekdays | None) -> Weekdays:
    return tuple(sorted({day for group in groups for day in group or ()}))


constant("EVERY", 1, "every|each single?")
constant("EVERY", 2, "every other|second|2nd", "alternate|alternating")


@value("BEAT", "EVERY UNIT")
def every_unit(interval: int, unit: str) -> Cycle:
    if unit not in _FREQUENCIES:
        return _LOOSE
    frequency, size = _FREQUENCIES[unit]
    return Cycle(frequency, interval * size)


@value("BEAT", "every COUNT UNIT")
def every_so_many(count: Count, unit: str) -> Cycle:
    number, doubt = count
    return _LOOSE if doubt or number % 1 or number < 1 else every_unit(int(number), unit)


@value("BEAT", "REGULARLY")
def regularly(unit: str) -> Cycle:
    return every_unit(1, unit)


@value("BEAT", "EVERY morning|afternoon|evening")
def every_day(interval: int) -> Cycle:
    return every_unit(interval, "day")


@value("BEAT", "_TIMES a|an|per|each|every UNIT", "_TIMES REGULARLY")
def so_often(unit: str) -> Cycle:
    """Twice a day is every day, but twice a week names no day."""
    return replace(every_unit(1, unit), loose=unit != "day")


constant("TIMES", True, "once|twice|thrice", "once or twice", "_COUNT times|x|days|nights")


@value("CYCLE", "EVERY DAY_LIST")
def every_weekday(interval: int, days: Weekdays) -> Cycle:
    return Cycle(rrule.WEEKLY, interval, tuple(map(rrule.weekday, days)))


@value("CYCLE", "on? PLURAL_DAYS", guard=guards.is_habit)
def on_weekdays(days: Weekdays) -> Cycle:
    return every_weekday(1, days)


@value("CYCLE", "BEAT ,? on? DAY_LIST|PLURAL_DAYS")
def beat_on_weekdays(beat: Cycle, days: Weekdays) -> Cycle | None:
    if beat.frequency == rrule.WEEKLY:
        return every_weekday(beat.interval, days)
    is_daily = beat == Cycle(rrule.DAILY) and len(days) > 1
    return every_weekday(1, days) if is_daily else None


@value("CYCLE", "on? DAY_LIST ,|of? BEAT")
def weekdays_of_beat(days: Weekdays, beat: Cycle) -> Cycle | None:
    return beat_on_weekdays(beat, days)


@value("IN_MONTH", "the? PLACE WEEKDAY")
def nth_weekday(place: int, weekday: int) -> Cycle | None:
    days = (rrule.weekday(weekday, place or None),)
    return Cycle(rrule.MONTHLY, weekdays=days) if 0 < abs(place) <= _MOST_IN_A_MONTH else None


@value("IN_MONTH", "the? PLACE day?")
def nth_day(place: int) -> Cycle | None:
    return Cycle(rrule.MONTHLY, day=place) if 0 < abs(place) <= 31 else None


@value("CYCLE", "on? IN_MONTH of|in? BEAT")
def day_of_beat(day: Cycle, beat: Cycle) -> Cycle | None:
    is_monthly = beat.frequency == rrule.MONTHLY
    return replace(day, interval=beat.interval) if is_monthly else None


@value("CYCLE", "BEAT ,? on IN_MONTH")
def beat_on_day(beat: Cycle, day: Cycle) -> Cycle | None:
    return day_of_beat(day, beat)


alias("CYCLE", "every|each IN_MONTH of the|each|every month")


@value("IN_EACH_YEAR", "MONTH the? DAY_NUMBER")
def month_and_day(month: int, day: int) -> Cycle:
    return Cycle(rrule.YEARLY, day=day, month=month)


@value("IN_EACH_YEAR", "the? DAY_NUMBER of? MONTH")
def day_and_month(day: int, month: int) -> Cycle:
    return month_and_day(month, day)


alias("CYCLE", "every|each year? on? IN_EACH_YEAR", "yearly|annually on IN_EACH_YEAR")
alias("CYCLE", "on? IN_EACH_YEAR every|each year", "BEAT")
constant(
    "CYCLE",
    _LOOSE,
    "_EVERY _MONTH|SEASON|HOLIDAY",
    "every|each year in|at _MONTH|SEASON|HOLIDAY",
    "most days|mornings|evenings|nights|weeks|months",
    "biweekly|bimonthly",
)
