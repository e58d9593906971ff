"""Calendar arithmetic: the stretch of days that a rule means, and how to choose among repeats."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, timedelta
from typing import NamedTuple

from dateutil.relativedelta import relativedelta

from yester.records.spans import DateOrder, Precision, Span, Tense

DAY = timedelta(days=1)
SATURDAY = 5
MONTHS_IN = {"month": 1, "quarter": 3, "year": 12, "decade": 120, "century": 1200}
DAYS_IN = {"minute": 1 / 1440, "hour": 1 / 24, "day": 1, "week": 7, "fortnight": 14}
DAYS_IN_MONTH = 365.25 / 12
_PRECISIONS: dict[str, Precision] = {"month": "month", "quarter": "quarter", "year": "year"}


class NoSuchDateError(ValueError):
    """The words name no day of the calendar."""


@dataclass(frozen=True, slots=True)
class Period:
    """Inclusive days. `date.min` and `date.max` stand for open ends."""

    first: date
    last: date
    precision: Precision
    likeliest: date | None = None
    stated: bool = True
    ongoing: bool = False
    order_assumed: bool = False
    # Both ends were told, so it is no guess at one day among these.
    lasts: bool = False

    @property
    def best(self) -> date:
        middle = self.first + (self.last - self.first) // 2
        return min(max(self.likeliest or middle, self.first), self.last)

    @property
    def days(self) -> int:
        return (self.last - self.first).days + 1

    @property
    def span(self) -> Span:
        first = None if self.first == date.min else self.first
        return Span.of(first, None if self.last == date.max else self.last, self.best)

    def shared_days(self, other: "Period") -> int:
        return max(0, (min(self.last, other.last) - max(self.first, other.first)).days + 1)


class Amount(NamedTuple):
    """A length of time. `slack` is how many days it may be off, beyond its unit's roundness."""

    months: float
    days: float
    unit: str
    slack: float = 0

    @classmethod
    def of(cls, count: float, unit: str, doubt: float = 0) -> "Amount":
        months, days = MONTHS_IN.get(unit, 0), DAYS_IN.get(unit, 0)
        return cls(count * months, count * days, unit, doubt * (days + months * DAYS_IN_MONTH))

    @property
    def total_days(self) -> float:
        return self.months * DAYS_IN_MONTH + self.days

    @property
    def margin(self) -> int:
        """Days either side of the best guess: "three weeks" is true for about a week."""
        roundness = 3 if self.unit == "fortnight" else Amount.of(0.5, self.unit).total_days
        return int(max(self.slack, roundness))

    def moved(self, day: date, sign: int) -> date:
        months, fraction = divmod(self.months, 1)
        days = round(self.days + fraction * DAYS_IN_MONTH)
        return day + relativedelta(months=sign * int(months), days=sign * days)


@dataclass(frozen=True, slots=True)
class Vantage:
    """What a phrase is read against."""

    today: date
    tense: Tense | None
    date_order: DateOrder
    hour: float = 12
    near: date | None = None
    # The period that must hold the phrase: "next week" in "Tuesday next week".
    within: Period | None = None
    # The day that tense counts from, when it is the other end of a range.
    pivot: date | None = None
    # The time that a story has reached, for "two days later".
    story: Period | None = None
    # Reports call the day of writing "Tuesday"; people who talk call it "today".
    report: bool = False
    southern: bool = False
    country: str | None = None

    @property
    def centre(self) -> date:
        return self.within.best if self.within else self.pivot or self.near or self.today

    def pick(self, repeat: Callable[[int], Period], reach: int = 1) -> Period:
        """Choose among `repeat(n)`, the nth repeat from the centre, by scope, nearness or tense."""
        return self.choose(_existing(repeat, range(-reach, reach + 1)))

    def choose(self, in_order: Iterable[Period]) -> Period:
        repeats, centre = list(in_order), self.centre
        if scope := self.within:
            repeats = [each for each in repeats if each.shared_days(scope)]
            repeats.sort(key=scope.shared_days, reverse=True)
        elif self.tense is None or (self.near and not self.pivot):
            repeats.sort(key=lambda each: abs(each.best - centre))
        elif self.tense == "past":
            repeats = [each for each in reversed(repeats) if each.first <= centre]
        else:
            repeats = [each for each in repeats if each.last >= centre]
        if not repeats:
            raise NoSuchDateError
        return repeats[0]

    def counting_from(self, day: date, tense: Tense) -> "Vantage":
        return replace(self, pivot=day, tense=tense, within=None)


Meaning = Callable[[Vantage], Period]


def _existing(repeat: Callable[[int], Period], steps: range) -> Iterable[Period]:
    for step in steps:
        with suppress(ValueError):
            yield repeat(step)


def one_day(day: date) -> Period:
    return Period(day, day, "day")


def around(day: date, margin: int) -> Period:
    return Period(day - margin * DAY, day + margin * DAY, "about" if margin else "day", day)


def months_from(year: int, month: int, count: int, precision: Precision) -> Period:
    first = date(year, month, 1)
    return Period(first, first + relativedelta(months=count, days=-1), precision)


def calendar_unit(day: date, unit: str, shift: int = 0) -> Period:
    """The day's week (from Monday), month, quarter, year, decade or century, moved by `shift`."""
    if unit == "week":
        monday = day + (7 * shift - day.weekday()) * DAY
        return Period(monday, monday + 6 * DAY, "week")
    size = MONTHS_IN[unit]
    year, month = divmod(((day.year * 12 + day.month - 1) // size + shift) * size, 12)
    return months_from(year, month + 1, size, _PRECISIONS.get(unit, "range"))


def weekday_of(day: date, weekday: int, weeks: int = 0) -> date:
    return day + (weekday - day.weekday() + 7 * weeks) * DAY


def weekend_of(day: date, weeks: int = 0) -> Period:
    saturday = weekday_of(day, SATURDAY, weeks)
    return Period(saturday, saturday + DAY, "weekend")


def shifted(base: Period, amount: Amount, sign: int) -> Period:
    """The period so long before or after another, and no more exact than either."""
    best = amount.moved(base.best, sign)
    if base.days == 1 or 2 * amount.margin + 1 > base.days:
        return replace(around(best, amount.margin), order_assumed=base.order_assumed)
    first, last = amount.moved(base.first, sign), amount.moved(base.last, sign)
    precision = base.precision if amount.unit == base.precision else "about"
    return replace(base, first=first, last=last, likeliest=best, precision=precision)


def beside(base: Period, repeating: Meaning, context: Vantage, sign: int) -> Period:
    """The nearest repeat that lies wholly before or after the base."""
    tense: Tense = "past" if sign < 0 else "future"
    found = repeating(context.counting_from(base.first if sign < 0 else base.last, tense))
    if not found.shared_days(base):
        return found
    edge = found.first - DAY if sign < 0 else found.last + DAY
    return repeating(context.counting_from(edge, tense))
