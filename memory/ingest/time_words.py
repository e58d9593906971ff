"""A row's time fields as one English phrase, which is what the date grammar reads."""

import re

from yester.dates import find_durations
from yester.records.rows import EventRow, FactRow

_UP_TO = re.compile(r"^(?:(?:up|until|till|til|to|through|thru|by|on|in)\s+)+", re.IGNORECASE)


def time_words(row: EventRow | FactRow) -> str | None:
    """A time of day alone names no day, so it is left out."""
    when = row.time_english if row.time_phrase and row.time_english else row.time_phrase
    if isinstance(row, FactRow):
        return when
    # A start and an end are two dates, unless they are the limits of a routine.
    until = f"until {bare_end(row)}" if row.end_phrase and (row.repeats or not when) else None
    if until and is_length(row):
        until = row.end_phrase if row.repeats else None
    clock = row.time_of_day if when or row.repeats else None
    words = when or ""
    if row.repeats and row.repeats.lower() not in words.lower():
        words = f"{row.repeats} {words}"
    for more in filter(None, [until, clock]):
        words += "" if more.lower() in words.lower() else f" {more}"
    return words.strip() or None


def is_length(row: EventRow) -> bool:
    """Whether its end is told as "for three nights"."""
    words = (row.end_phrase or "").lower().removeprefix("for ")
    return any(each.text == words for each in find_durations(words))


def bare_end(row: EventRow) -> str:
    """ "Friday", for "until Friday" and for "on Friday"."""
    return _UP_TO.sub("", row.end_phrase or "")
