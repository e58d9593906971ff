"""Phrases that repeat, and the days on which they fall."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import date, datetime, time
from itertools import islice, takewhile

from dateutil.rrule import rrule

from yester.dates.clocks import parts_of_day
from yester.dates.cycles import Cycle
from yester.dates.periods import DAY
from yester.dates.reading import read_phrase, split_cycles
from yester.dates.scanning import (
    LONGEST_PHRASE_CHARS,
    says_nothing,
    scan_short,
    whole_match,
    without,
)
from yester.records.spans import DateOrder, Span, Tense

_MOST_DAYS = 10_000


@dataclass(frozen=True, slots=True)
class Recurrence:
    """Something that repeats within `span`, which is open where the words set no limit."""

    span: Span
    # None when the words do not fix the days.
    _cycle: Cycle | None = field(repr=False)

    def days(self, within: Span) -> list[date] | None:
        """Its days in both spans. None if they are unknown, endless or more than 10,000."""
        first = max(filter(None, (self.span.first, within.first)), default=None)
        last = min(filter(None, (self.span.last, within.last)), default=None)
        if self._cycle is None or first is None or last is None:
            return None
        wanted = takewhile(lambda day: day <= last, self._from(self._cycle, first))
        days = list(islice(wanted, _MOST_DAYS + 1))
        return days if len(days) <= _MOST_DAYS else None

    def next(self, after: date) -> date | None:
        """Its first day after this one. None if that is unknown, or it has ended."""
        if self._cycle is None or after == date.max:
            return None
        day = next(self._from(self._cycle, max(after + DAY, self.span.first or date.min)), None)
        return day if day and day <= (self.span.last or date.max) else None

    def _from(self, cycle: Cycle, first: date) -> Iterator[date]:
        start = first
        if self.span.first and _needs_a_start(cycle):
            # The count begins at the first day that fits: "every other Friday from 2 March".
            start = next(_repeats(replace(cycle, interval=1), self.span.first), self.span.first)
        return (day for day in _repeats(cycle, start) if day >= first)


def _repeats(cycle: Cycle, start: date) -> Iterator[date]:
    moments = rrule(
        cycle.frequency,
        datetime.combine(start, time()),
        cycle.interval,
        wkst=0,
        byweekday=cycle.weekdays or None,
        bymonthday=cycle.day,
        bymonth=cycle.month,
    )
    # rrule raises this in the week that runs past the year 9999.
    with suppress(ValueError):
        yield from (moment.date() for moment in moments)


def _needs_a_start(cycle: Cycle) -> bool:
    return cycle.interval > 1 or not cycle.names_its_days


def read_recurrence(
    phrase: str,
    *,
    said_on: date | None,
    tense: Tense,
    date_order: DateOrder = "MDY",
    southern: bool = False,
    country: str | None = None,
) -> Recurrence | None:
    """How and between which days the words repeat, or None if they do not."""
    if len(phrase) > LONGEST_PHRASE_CHARS:
        return None
    hits, limits = split_cycles(phrase)
    if not hits:
        return None
    match = whole_match(limits, "LIMIT")
    reading = read_phrase(
        phrase,
        said_on=said_on,
        tense=tense,
        date_order=date_order,
        southern=southern,
        country=country,
    )
    span = reading.span if reading else Span()
    starts_on_a_day = bool(reading and span.days == 1)
    if reading and reading.ongoing:
        span = Span(first=span.best if reading.precision == "about" else span.first)
    elif reading and reading.precision == "range" and match:
        starts_on_a_day = _opens_with_a_day(limits)
    # Words left unread may take days away: "except Fridays", "almost", "during the trip".
    understood = (match and span != Span()) or says_nothing(without(limits, parts_of_day(limits)))
    cycle: Cycle = hits[0].meaning
    known = understood and len(hits) == 1 and not cycle.loose
    known = known and (starts_on_a_day or not _needs_a_start(cycle))
    return Recurrence(span, cycle if known else None)


def _opens_with_a_day(limits: str) -> bool:
    return next(scan_short(limits, "OPENING_DAY"), None) is not None
