"""Give each grounded row its date, from its time words and the day on which they were said."""

import json
import re
from collections.abc import Iterable
from dataclasses import replace
from datetime import date, datetime, time
from typing import NamedTuple

from yester.dates import TimeReading, read_clock, read_lag, read_phrase
from yester.ingest.counting import extent_of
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
    if dating.span.days != 1 or not isinstance(row, EventRow):
        return dating
    return dating._replace(hours=_hours(row, receipt, dating.span))


def _hours(row: EventRow, receipt: Receipt, span: Span) -> Hours | None:
    """From the words, else from the turn. A stamp of midnight is a date with no time."""
    if clock := row.time_phrase and read_clock(row.time_phrase):
        return Hours(clock.first, clock.last)
    said_at: datetime | None = receipt.said_at
    if not said_at or said_at.time() == time.min or not _has_happened(row):
        return None
    lag = read_lag(row.time_phrase) if row.time_phrase else None
    if lag is not None or (not row.time_phrase and _is_own_work(row, receipt)):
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
    phrase = row.time_phrase or _recency_word(row, receipt.quote)
    reading = phrase and read_phrase(phrase, said_on=said_on, tense=tense, **locale._asdict())
    is_today = isinstance(row, EventRow) and row.is_today
    if said_on and is_today and not (reading and reading.stated):
        return Dating(Span.day(said_on), "day", "implied")
    if reading and reading.span != Span():
        return Dating.of(reading)
    if reading and reading.anchor:
        unresolved = _unstated(said_on, tense)
        return unresolved._replace(ongoing=reading.ongoing, anchor=reading.anchor.event)
    if said_on and not phrase and _is_own_work(row, receipt):
        return Dating(Span.day(said_on), "day", "implied")
    return _unstated(said_on, tense)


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
    if isinstance(row, FactRow):
        return mention
    return replace(mention, extent=extent_of(row, said_on, tense, locale))


def _identity(row: EventRow | FactRow, receipt: Receipt) -> str:
    # The row's turn is an index into an excerpt, which depends on how the session was batched.
    words = row.model_dump(exclude={"turn", "quote"}, exclude_defaults=True)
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
