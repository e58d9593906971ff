"""Resolves time words that an extractor copied out of their sentence."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date
from functools import partial

from yester.dates import phrases  # noqa: F401 - importing adds the rules
from yester.dates.anchors import Anchor, UnanchoredError
from yester.dates.clocks import clock_times, is_past_midnight, parts_of_day
from yester.dates.foreign import read_foreign
from yester.dates.periods import DAY, Meaning, Period, Vantage, one_day
from yester.dates.scanning import (
    LONGEST_PHRASE_CHARS,
    RuleHit,
    says_nothing,
    scan,
    scan_short,
    whole_match,
    without,
)
from yester.dates.words import head_words, listed
from yester.errors import InputError
from yester.records.spans import DateOrder, Precision, Span, Tense

# A phrase that means the same on both days does not depend on when it was said.
_FAR_APART_DAYS = date(1975, 3, 4), date(2085, 9, 20)
_DENIED = re.compile(
    r"^not .+? but |[ ,(]+(?:and )?(?:not|instead of|rather than) .+", re.IGNORECASE
)
"""The date that a correction takes back: "the 9th, not the 8th"."""


@dataclass(frozen=True, slots=True)
class TimeReading:
    """What time words mean. With `ongoing` the span is the onset; with an anchor it is open."""

    span: Span
    precision: Precision
    stated: bool = True
    ongoing: bool = False
    order_assumed: bool = False
    anchor: Anchor | None = None
    lasts: bool = False
    """Both ends of a range were told."""


def read_phrase(
    phrase: str,
    *,
    said_on: date | None,
    tense: Tense,
    date_order: DateOrder = "MDY",
    near: date | None = None,
    southern: bool = False,
    country: str | None = None,
) -> TimeReading | None:
    """Resolve the words, or return None if they are no time phrase or name no real day.

    A phrase that repeats gives its limits, if it has any.

    `near` is a day that "the 9th" or "Thursday" should fall close to, and that "two days later"
    counts from. With no `said_on`, only a date that has its year gets a span.
    """
    if len(phrase) > LONGEST_PHRASE_CHARS:
        return None
    phrase = _DENIED.sub("", phrase) or phrase
    match = _best_match(phrase)
    meaning: Meaning = match.meaning if match else lambda context: read_foreign(phrase, context)
    if match and not match.meaning:
        return None
    story = one_day(near) if near else None
    context = Vantage(
        said_on or _FAR_APART_DAYS[0],
        tense,
        date_order,
        near=near,
        story=story,
        southern=southern,
        country=country,
    )
    try:
        return _dated(meaning, context) if said_on else _undated(meaning, context)
    except UnanchoredError as waiting:
        event = _last_words(phrase, match, waiting.event_words)
        return TimeReading(Span(), "open", anchor=replace(waiting.anchor, event=event))
    except (ValueError, OverflowError):
        return None


def read_period(
    phrase: str,
    *,
    today: date,
    date_order: DateOrder,
    tense: Tense = "past",
    southern: bool = False,
    country: str | None = None,
) -> Span:
    """The days that a caller means by some words; "since May" runs to today."""
    reading = read_phrase(
        phrase,
        said_on=today,
        tense=tense,
        date_order=date_order,
        southern=southern,
        country=country,
    )
    if reading is None or reading.span == Span():
        raise InputError(
            f"{phrase[:80]!r} is not a date or a period, such as 2024-03-09 or last May."
        )
    return Span.of(reading.span.first, today) if reading.ongoing else reading.span


def is_bare_weekday(phrase: str) -> bool:
    """ "On Friday" is within a week of the day said, and "on the Friday" need not be."""
    return whole_match(phrase, "BARE_WEEKDAY") is not None and "the" not in phrase.lower().split()


def _best_match(phrase: str) -> RuleHit | None:
    """The words as one phrase, with or without their time of day; else the phrases among them."""
    if (whole := whole_match(phrase, "COPIED")) and whole.meaning:
        return whole
    cycles, rest = split_cycles(phrase)
    if cycles:
        return whole_match(rest, "LIMIT") or _among(rest) or cycles[0]._replace(meaning=None)
    if whole:
        return whole
    if (lag := whole_match(phrase, "LAG")) is not None:
        return lag._replace(meaning=lambda context: one_day(context.today))
    times = clock_times(phrase)
    if match := whole_match(rest, "COPIED") or _among(rest):
        late = match.meaning and is_past_midnight(phrase)
        return match._replace(meaning=partial(_day_after, match.meaning)) if late else match
    parts = parts_of_day(rest)
    left = without(rest, parts)
    ongoing = left.lower().split() == ["since"]
    if (times or parts) and (ongoing or says_nothing(left)):
        return (times or parts)[0]._replace(meaning=partial(_day_said, bool(times), ongoing))
    return whole_match(phrase, "SAME_DAY") or next(scan_short(phrase, "HINTED"), None)


def split_cycles(phrase: str) -> tuple[list[RuleHit], str]:
    """The words that say how something repeats, and the others, less any clock time."""
    cycles = list(scan_short(phrase, "CYCLE"))
    rest = without(phrase, cycles)
    return cycles, without(rest, clock_times(rest))


def _day_said(stated: bool, ongoing: bool, context: Vantage) -> Period:
    return replace(one_day(context.near or context.today), stated=stated, ongoing=ongoing)


def _day_after(night: Meaning, context: Vantage) -> Period:
    period = night(context)
    if period.days > 1:
        return period
    return replace(period, first=period.first + DAY, last=period.last + DAY)


def _among(phrase: str) -> RuleHit | None:
    hits = list(scan(phrase, "SPOTTED", "listing"))
    if not hits or (not hits[1:] and _is_qualified(hits[0])):
        return None
    # Countries keep a holiday on different days, so another date beside it is the surer.
    hits.sort(key=lambda hit: bool(whole_match(phrase[slice(*hit.offsets)], "HOLIDAY_NAME")))
    return hits[0]._replace(meaning=partial(_narrowest, [hit.meaning for hit in hits]))


def _is_qualified(hit: RuleHit) -> bool:
    """The Friday of "the second Friday of term" is not the one that "Friday" means."""
    before, after = hit.tokens[: hit.start][-1:], hit.tokens[hit.end :][:1]
    is_shifted = any(token.word in listed("shifts_a_day") for token in before)
    is_tied = any(token.word in listed("ties_a_day") for token in after)
    return hit.tokens[hit.end - 1].word in head_words("WEEKDAY") and (is_shifted or is_tied)


def _narrowest(meanings: list[Meaning], context: Vantage) -> Period:
    """The first, as far as the others narrow it: "a while ago, in March, on the 5th"."""
    period = meanings[0](context)
    for meaning in meanings[1:]:
        scope = None if period.precision == "open" else period
        with suppress(ValueError, UnanchoredError):
            inner = meaning(replace(context, within=scope))
            if inner.shared_days(period) and inner.days < period.days:
                period = replace(inner, ongoing=period.ongoing or inner.ongoing)
    return period


def _last_words(phrase: str, match: RuleHit | None, count: int) -> str:
    if match is None or count == 0:
        return ""
    return phrase[match.tokens[match.end - count].start : match.offsets[1]]


def _reading(period: Period) -> TimeReading:
    return TimeReading(
        period.span,
        period.precision,
        period.stated,
        period.ongoing,
        period.order_assumed,
        lasts=period.lasts,
    )


def _dated(meaning: Meaning, context: Vantage) -> TimeReading:
    period = meaning(context)
    if context.tense == "past" and period.first <= context.today < period.last:
        period = replace(period, last=context.today)
    return _reading(period)


def _undated(meaning: Meaning, context: Vantage) -> TimeReading:
    early, late = (meaning(replace(context, today=day, tense=None)) for day in _FAR_APART_DAYS)
    if early == late:
        return _reading(early)
    return TimeReading(Span(), "open", early.stated, early.ongoing)
