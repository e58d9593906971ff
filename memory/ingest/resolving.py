"""Give each grounded row its date, from its time words and the day on which they were said."""

import json
import re
from collections.abc import Iterable
from dataclasses import replace
from datetime import date, datetime, time, timedelta
from functools import partial
from typing import NamedTuple

from yester.dates import TimeReading, find_durations, read_clock, read_lag, read_phrase
from yester.ingest.counting import extent_of
from yester.ingest.time_words import bare_end, is_length, time_words
from yester.models.verifier.scenes import BEFORE_A_TELLING
from yester.records.digests import digest
from yester.records.mentions import Grounded, Mention
from yester.records.results import Dated, Receipt
from yester.records.rows import EventRow, FactRow
from yester.records.spans import Hours, Locale, Precision, Span, Tense

# "I just went" implies a date; "it was just a scratch" and "just because" do not.
_RECENCY = re.compile(
    r"(?<!\bwas )(?<!\bwere )(?<!\bis )(?<!\bnot )(?<!['’]s )"
    r"\bjust\b(?! (?:an?|the|so|as|to|for|in|like|because|about|one|two|\d+)\b)|\brecently\b",
    re.IGNORECASE,
)
_STARTING = re.compile(r"(?:from|starting|beginning|effective)\b", re.IGNORECASE)
_AHEAD_WEIGHT = 2
"""A change is told after it more often than before."""
_FAR = timedelta(60)
_HALF_CYCLES = (timedelta(4), timedelta(15), timedelta(182))
"""Of a week, a month and a year: the day nearest to so far on is the next of its name."""


class Dating(NamedTuple):
    """The date that one telling gives."""

    span: Span
    precision: Precision
    dated: Dated
    ongoing: bool = False
    order_assumed: bool = False
    anchor: str | None = None
    hours: Hours | None = None

    @classmethod
    def of(cls, reading: TimeReading) -> "Dating":
        dated: Dated = "stated" if reading.stated else "implied"
        return cls(reading.span, reading.precision, dated, reading.ongoing, reading.order_assumed)


def resolve(
    kept: Iterable[Grounded[EventRow] | Grounded[FactRow]],
    *,
    extractor: str,
    version: str,
    locale: Locale,
) -> list[Mention]:
    """One mention for each distinct row."""
    mentions = (_mention(grounded, extractor, version, locale) for grounded in kept)
    return list({mention.id: mention for mention in mentions}.values())


def date_row(
    row: EventRow | FactRow,
    receipt: Receipt,
    *,
    said_on: date | None,
    tense: Tense,
    locale: Locale,
) -> Dating:
    """The date that a row's words state, else the one that they imply."""
    dating = _days(row, receipt, said_on, tense, locale)
    if not isinstance(row, EventRow):
        return dating
    if row.end_phrase and not row.repeats:
        dating = _up_to_its_end(dating, row, said_on, tense, locale)
    if dating.span.days != 1:
        return dating
    return dating._replace(hours=_hours(row, receipt, dating.span))


def counted_from(
    base: Dating,
    phrase: str,
    said_on: date | None,
    tense: Tense,
    locale: Locale,
    *,
    lasts: bool = False,
) -> Dating | None:
    """The date that "two days later" or "on the Friday" gives, beside another event's."""
    read = partial(read_phrase, phrase, said_on=said_on, tense=tense, **locale._asdict())
    if not (base.span.days and (reading := read())):
        return None
    if reading.anchor:
        span, precision = reading.anchor.apply(base.span, lasts=lasts)
    elif near := read(near=base.span.best):
        span, precision = near.span, near.precision
    else:
        return None
    # What was told as past cannot follow from an event that is still to come.
    bound = Span(last=said_on) if tense == "past" else Span()
    if not (span.days and span.overlaps(bound)):
        return None
    return Dating(intersect(span, bound), precision, base.dated, reading.ongoing)


def is_told_range(dating: Dating, phrase: str | None, said_on: date | None, locale: Locale) -> bool:
    """ "Mid May" is a range too, but of the days on which it may have been."""
    if dating.precision != "range":
        return False
    told = read_phrase(phrase or "", said_on=said_on, tense="past", **locale._asdict())
    return not told or told.lasts or told.precision != "range"


def intersect(span: Span, bound: Span) -> Span:
    first = max(filter(None, (span.first, bound.first)), default=None)
    last = min(filter(None, (span.last, bound.last)), default=None)
    return Span.of(first, last, span.best)


def _up_to_its_end(
    start: Dating, row: EventRow, said_on: date | None, tense: Tense, locale: Locale
) -> Dating:
    """An end that is no date, or that falls before the start, leaves the start as it is."""
    first = start.span.best if start.precision == "about" else start.span.first
    if first is None or not start.span.days:
        return start
    if is_length(row):
        return _for_its_length(start, first, bare_end(row))
    read = partial(read_phrase, bare_end(row), said_on=said_on, tense=tense, **locale._asdict())
    # "The 17th" and "Friday" are the first such day from the start on.
    ends = (read(near=first + half) for half in _HALF_CYCLES if first < date.max - half)
    lasts = [end.span.last for end in ends if end and end.span.days]
    last = min((each for each in lasts if each and each >= first), default=None)
    if last is None or last == first:
        return start
    return Dating(Span.of(first, last), "range", start.dated, order_assumed=start.order_assumed)


def _for_its_length(start: Dating, first: date, words: str) -> Dating:
    """Three nights end on the fourth day, and three days on the third."""
    days = round(find_durations(words)[0].days) - ("night" not in words)
    if start.precision != "day" or not 0 < days < (date.max - first).days:
        return start
    return start._replace(span=Span.of(first, first + timedelta(days)), precision="range")


def _hours(row: EventRow, receipt: Receipt, span: Span) -> Hours | None:
    """From the words, else from the turn. A stamp of midnight is a date with no time."""
    phrase = time_words(row)
    if clock := read_clock(phrase or row.time_of_day or ""):
        return Hours(clock.first, clock.last)
    said_at: datetime | None = receipt.said_at
    if not said_at or said_at.time() == time.min or not _has_happened(row):
        return None
    lag = read_lag(phrase) if phrase else None
    if lag is not None or (not phrase and _is_own_work(row, receipt)):
        moment = said_at - lag if lag else said_at
        return Hours(moment.time(), moment.time()) if moment.date() == span.first else None
    return Hours(time.min, said_at.time()) if said_at.date() == span.first else None


def _days(
    row: EventRow | FactRow,
    receipt: Receipt,
    said_on: date | None,
    tense: Tense,
    locale: Locale,
) -> Dating:
    phrase = time_words(row) or _recency_word(row, receipt.quote)
    read = partial(read_phrase, phrase or "", said_on=said_on, tense=tense, **locale._asdict())
    reading = read() if phrase else None
    if reading and isinstance(row, FactRow) and _STARTING.match(phrase or ""):
        reading = _nearer(reading, read(tense="future"), said_on)
    is_today = isinstance(row, EventRow) and row.is_today
    if said_on and is_today and not (reading and reading.stated):
        return Dating(Span.day(said_on), "day", "implied")
    named = row.counts_from if isinstance(row, EventRow) else None
    if reading and reading.span != Span():
        # "On the Friday" is the latest Friday, until the event that it counts from is found.
        is_leaning = (
            named and said_on and said_on > date.min + _FAR and read(near=said_on - _FAR) != reading
        )
        return Dating.of(reading)._replace(anchor=named if is_leaning else None)
    if reading and reading.anchor:
        unresolved = _unstated(said_on, tense)
        return unresolved._replace(ongoing=reading.ongoing, anchor=named or reading.anchor.event)
    if said_on and not phrase and _is_own_work(row, receipt):
        return Dating(Span.day(said_on), "day", "implied")
    return _unstated(said_on, tense)


def _nearer(past: TimeReading, ahead: TimeReading | None, said_on: date | None) -> TimeReading:
    """A fact has no tense, and "from June", said in May, announces it."""
    if not (said_on and ahead and ahead.span.first and past.span.first):
        return past
    return (
        ahead if _AHEAD_WEIGHT * (ahead.span.first - said_on) < said_on - past.span.first else past
    )


def _mention(
    grounded: Grounded[EventRow] | Grounded[FactRow],
    extractor: str,
    version: str,
    locale: Locale,
) -> Mention:
    row, turn = grounded.row, grounded.turn
    receipt = Receipt.of(turn, grounded.start, grounded.end, extractor, version)
    said_on = turn.said_at.date() if turn.said_at else None
    tense = _tense(row)
    dating = date_row(row, receipt, said_on=said_on, tense=tense, locale=locale)
    mention = Mention(_identity(row, receipt), row, receipt, turn.position, said_on, tense, *dating)
    lead_in = turn.text[max(0, grounded.start - 2 * BEFORE_A_TELLING) : grounded.start]
    mention = replace(mention, lead_in=lead_in)
    if isinstance(row, FactRow):
        return mention
    return replace(mention, extent=extent_of(row, said_on, tense, locale))


def _identity(row: EventRow | FactRow, receipt: Receipt) -> str:
    # The row's turn is an index into an excerpt, which depends on how the session was batched.
    words = row.model_dump(exclude={"turn", "quote", "verdict"}, exclude_defaults=True)
    return digest(receipt.turn_id, receipt.start, receipt.end, json.dumps(words))


def _tense(row: EventRow | FactRow) -> Tense:
    """A cancellation's time words are usually the date of the plan that is off."""
    ahead = isinstance(row, EventRow) and row.status in ("planned", "cancelled")
    return "future" if ahead else "past"


def _has_happened(row: EventRow | FactRow) -> bool:
    return isinstance(row, EventRow) and row.status == "happened"


def _recency_word(row: EventRow | FactRow, quote: str) -> str | None:
    found = _RECENCY.search(quote) if _has_happened(row) else None
    return found.group().lower() if found else None


def _is_own_work(row: EventRow | FactRow, receipt: Receipt) -> bool:
    """An assistant reports work as it does it. A named speaker in that role is a person."""
    return _has_happened(row) and receipt.speaker == row.subject == "assistant"


def _unstated(said_on: date | None, tense: Tense) -> Dating:
    if said_on is None:
        return Dating(Span(), "open", "undated")
    span = Span(first=said_on) if tense == "future" else Span(last=said_on)
    return Dating(span, "open", "implied")
