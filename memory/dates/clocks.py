"""Rules for the time of day: "4pm", "half past three", "after lunch", "five minutes ago"."""

import re
from dataclasses import dataclass
from datetime import time, timedelta
from typing import NamedTuple

from yester.dates import guards
from yester.dates.amounts import Count
from yester.dates.grammar import alias, constant, value
from yester.dates.periods import Amount
from yester.dates.scanning import LONGEST_PHRASE_CHARS, RuleHit, scan_short, whole_match

_HOUR = 3600
_NOON = 12 * _HOUR
_DAY = 24 * _HOUR
_EARLIEST_BARE_HOUR = 8 * _HOUR
_DAWN = 6 * _HOUR
_ROUGHNESS = _HOUR // 2
_DIGITAL = re.compile(r"t?(\d\d?)[:.]?(\d\d)(?::(\d\d)(?:[.,]\d+)?)?(z|[+-].*)?")


@dataclass(frozen=True, slots=True)
class Clock:
    """The earliest and latest time of day that some words allow. If `exact`, they are the same."""

    first: time
    last: time
    exact: bool


class Dial(NamedTuple):
    """Seconds on a clock's face. Unless `settled`, they could as well be twelve hours on."""

    seconds: int
    settled: bool = False
    zoned: bool = False


class Told(NamedTuple):
    """A time, or two that bound one, and how many seconds earlier or later it may be."""

    start: Dial
    end: Dial
    earlier: int = 0
    later: int = 0


@value("DIGITAL", "CLOCK")
@value("SHORT_DIGITAL", "DECIMAL|HUNDREDS|THOUSANDS")
def digital(written: str) -> Dial | None:
    if not (found := _DIGITAL.fullmatch(written)):
        return None
    hour, minute, second = (int(part or 0) for part in found.groups()[:3])
    if hour > 23 or minute > 59 or second > 59:
        return None
    settled = hour > 12 or found[1].startswith("0") or found[3] is not None
    return Dial(hour * _HOUR + minute * 60 + second, settled, found[4] is not None)


@value("HOUR", "NUMBER")
def hour_alone(hour: int) -> Dial | None:
    return Dial(hour * _HOUR) if 1 <= hour <= 12 else None


@value("NAMED_DIAL", "NAMED_HOUR")
def named_hour(hour: int) -> Dial:
    return Dial(hour * _HOUR, settled=True)


@value("MINUTES", "NUMBER minute|minutes|min|mins")
@value("MINUTES", "SPELLED", guard=guards.is_round_minutes)
def minutes_off(minutes: int) -> int | None:
    return minutes if minutes < 60 else None


constant("MINUTES", 15, "a? quarter")


@value("FACE", "MINUTES past|after HOUR|NAMED_DIAL", "NUMBER past HOUR|NAMED_DIAL")
def past_the_hour(minutes: int, hour: Dial) -> Dial | None:
    return hour._replace(seconds=hour.seconds + 60 * minutes) if minutes < 60 else None


@value("FACE", "MINUTES to HOUR|NAMED_DIAL", guard=guards.is_not_a_range_start)
def to_the_hour(minutes: int, hour: Dial) -> Dial:
    return hour._replace(seconds=(hour.seconds - 60 * minutes) % _DAY)


@value("FACE", "half -? past HOUR|NAMED_DIAL")
@value("BARE_FACE", "half HOUR")
def half_past(hour: Dial) -> Dial | None:
    return past_the_hour(30, hour)


@value("BARE_FACE", "HOUR -? SPELLED")
def hour_and_minutes(hour: Dial, minutes: int) -> Dial | None:
    return past_the_hour(minutes, hour) if minutes >= 10 else None


alias("FACE", "DIGITAL|NAMED_DIAL", "HOUR o '? clock", "HOUR oclock")
alias("BARE_FACE", "HOUR")


@value("DIAL", "FACE|BARE_FACE|SHORT_DIGITAL MERIDIEM")
def with_meridiem(dial: Dial, hours: int) -> Dial:
    seconds = (
        dial.seconds if dial.seconds >= _NOON + _HOUR else dial.seconds % _NOON + hours * _HOUR
    )
    return dial._replace(seconds=seconds, settled=True)


alias("DIAL", "FACE")
alias("DIAL", "BARE_FACE|SHORT_DIGITAL", guard=guards.is_bare_hour)


@value("TOLD", "around|about|roughly|approx|~ DIAL", "DIAL -? ish", "HOUR -? ish")
def about_time(dial: Dial) -> Told:
    return Told(dial, dial, _ROUGHNESS, _ROUGHNESS)


@value("TOLD", "before DIAL")
@value("TOLD", "DIAL", guard=guards.is_deadline)
def before_time(dial: Dial) -> Told:
    return Told(dial, dial, earlier=_DAY)


@value("TOLD", "DIAL sharp?")
def at_time(dial: Dial) -> Told:
    return Told(dial, dial)


@value("TOLD", "after DIAL")
def after_time(dial: Dial) -> Told:
    return Told(dial, dial, later=_DAY)


@value("TOLD", "from? DIAL|HOUR _UNTIL DIAL", "between DIAL|HOUR and DIAL|HOUR")
@value("TOLD", "from DIAL|HOUR _UNTIL HOUR", guard=guards.ends_a_time)
def between_times(start: Dial, end: Dial) -> Told:
    return Told(start, end)


@value("CLOCK_TIME", "at|@? TOLD _ZONE")
def in_a_zone(told: Told) -> Told:
    return told._replace(end=told.end._replace(zoned=True))


alias("CLOCK_TIME", "at|@? TOLD")
alias("PART_OF_DAY", "HOURS")


@value("LAG", "AMOUNT _AGO")
def lag(amount: Amount) -> float | None:
    return amount.total_days * _DAY if amount.unit in ("hour", "minute") else None


@value("LAG", "COUNT second|seconds|sec|secs _AGO")
def lag_in_seconds(count: Count) -> float:
    return count[0]


@value("LAG", "NUMBER m _AGO")
def lag_in_minutes(minutes: int) -> float:
    return 60 * minutes


constant("LAG", 0, "just|right? now", "rn|atm", "a? moment|moments|seconds ago")


def read_lag(phrase: str) -> timedelta | None:
    """How long before the words were said, if they count it in hours or less."""
    match = whole_match(phrase, "LAG") if len(phrase) <= LONGEST_PHRASE_CHARS else None
    return timedelta(seconds=round(match.meaning)) if match else None


def read_clock(phrase: str) -> Clock | None:
    """The time of day in the words. None if they give none, or give it in a zone of their own."""
    if len(phrase) > LONGEST_PHRASE_CHARS:
        return None
    hours = next((hit.meaning for hit in parts_of_day(phrase)), None)
    told: Told | None = next((hit.meaning for hit in clock_times(phrase)), None)
    if told is None:
        return _clock(hours[0] * _HOUR, hours[1] * _HOUR) if hours else None
    if told.end.zoned:
        return None
    first, last = _bounds(told, hours)
    return _clock(first - told.earlier, last + told.later)


def clock_times(phrase: str) -> list[RuleHit]:
    return list(scan_short(phrase, "CLOCK_TIME"))


def parts_of_day(phrase: str) -> list[RuleHit]:
    return list(scan_short(phrase, "PART_OF_DAY"))


def is_past_midnight(phrase: str) -> bool:
    """Whether it is like "last night at 1am", which is on the day after the one that it names."""
    nights = [hit.meaning for hit in parts_of_day(phrase) if hit.meaning[1] == 24]
    times = clock_times(phrase)
    return bool(nights and times) and _bounds(times[0].meaning, nights[0])[0] < _DAWN


def _bounds(told: Told, hours: list[int] | None) -> tuple[int, int]:
    """The end that says am or pm places the other; a stretch stops at midnight."""
    start, end = told.start, told.end
    if end.settled and not start.settled:
        return (end.seconds - (end.seconds - start.seconds) % _NOON), end.seconds
    first = _settle(start, hours)
    last = end.seconds if end.settled else first + (end.seconds - first) % _NOON
    return first, last if last >= first else _DAY


def _settle(dial: Dial, hours: list[int] | None) -> int:
    """Of the two times on a face, the nearer to the part of the day, else the waking one."""
    if dial.settled:
        return dial.seconds
    early = dial.seconds % _NOON
    if hours is None:
        return early if early >= _EARLIEST_BARE_HOUR else early + _NOON
    # A night goes on past midnight, and a morning starts there.
    middle = 23 * _HOUR if hours[1] == 24 else _DAWN if hours[1] <= 12 else sum(hours) * _HOUR // 2
    return min(early, early + _NOON, key=lambda s: min((s - middle) % _DAY, (middle - s) % _DAY))


def _clock(first: int, last: int) -> Clock:
    start, end = (min(max(seconds, 0), _DAY - 1) for seconds in (first, last))
    return Clock(_time(start), _time(end), start == end)


def _time(seconds: int) -> time:
    return time(seconds // _HOUR, seconds // 60 % 60, seconds % 60)
