"""Finds time phrases and durations in running text."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date, datetime
from zoneinfo import ZoneInfo

from yester.dates.anchors import UnanchoredError
from yester.dates.periods import DAY, Meaning, NoSuchDateError, Period, Vantage, one_day
from yester.dates.scanning import RuleHit, scan
from yester.dates.tense import is_report, tense_at
from yester.dates.zones import country_of, date_order_in, is_southern, zone_named
from yester.records.spans import DateOrder, Precision, Span

_VAGUEST_STORY_DAYS = 7


@dataclass(frozen=True, slots=True)
class Phrase:
    """Time words at text[start:end]. With `onset` ("since May"), the span is when it began."""

    text: str
    start: int
    end: int
    span: Span
    precision: Precision
    order_assumed: bool
    onset: bool


@dataclass(frozen=True, slots=True)
class Duration:
    """A length of time at text[start:end]."""

    text: str
    start: int
    end: int
    days: float


def find_dates(
    text: str,
    *,
    said_at: datetime | date,
    date_order: DateOrder | None = None,
    timezone: str | ZoneInfo | None = None,
) -> list[Phrase]:
    """Every phrase that names days, resolved against the local time at which it was said.

    `timezone` sets the seasons and holidays, the date order unless one is given, and the local
    time of a `said_at` that has a zone. Without it, seasons are northern and the order is MDY.
    """
    southern, country = False, None
    if timezone is not None:
        date_order, southern = date_order or date_order_in(timezone), is_southern(timezone)
        country = country_of(timezone)
        if isinstance(said_at, datetime) and said_at.tzinfo:
            said_at = said_at.astimezone(zone_named(timezone))
    context = Vantage(said_at, None, date_order or "MDY", southern=southern, country=country)
    if isinstance(said_at, datetime):
        context = replace(context, today=said_at.date(), hour=said_at.hour + said_at.minute / 60)
    return [
        Phrase(text[start:end], start, end, p.span, p.precision, p.order_assumed, p.ongoing)
        for (start, end), p in _resolved(text, context)
    ]


def _resolved(text: str, context: Vantage) -> Iterator[tuple[tuple[int, int], Period]]:
    story = None
    for match in scan(text, "LISTED", "listing"):
        try:
            story = _in_story(match.meaning, _context_at(match, context), story)
        except (ValueError, OverflowError, UnanchoredError):
            continue
        yield match.offsets, story


def _in_story(meaning: Meaning, context: Vantage, story: Period | None) -> Period:
    """ "The next day" counts from the date told before it, and is no date if that is unknown."""
    today = one_day(context.today)
    period = meaning(replace(context, story=story or today))
    try:
        meaning(context)
    except UnanchoredError as waiting:
        moved, tomorrow = waiting.anchor.move(today), one_day(context.today + DAY)
        counts_days = moved.days == 1 and waiting.anchor.move(tomorrow).first == moved.first + DAY
    else:
        return period
    if context.tense == "past" and (period.first > context.today or (counts_days and not story)):
        raise NoSuchDateError
    if counts_days and story and story.days > _VAGUEST_STORY_DAYS:
        raise NoSuchDateError
    return period


def _context_at(match: RuleHit, context: Vantage) -> Vantage:
    place = match.tokens, match.start, match.end
    return replace(context, tense=tense_at(*place), report=is_report(*place))


def spot_phrases(text: str) -> list[tuple[int, int]]:
    """The offsets of the phrases that can date an event, each with the word that governs it."""
    return [match.offsets for match in scan(text, "SPOTTED", "dating")]


def find_durations(text: str) -> list[Duration]:
    """Every length of time, such as "three weeks", "a year and a half" or "5-day"."""
    found = ((match.offsets, match.meaning) for match in scan(text, "LENGTHS", "listing"))
    return [Duration(text[a:b], a, b, amount.total_days) for (a, b), amount in found]
