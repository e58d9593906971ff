"""How many things and times one telling is about, from the words that say so."""

from datetime import date

from yester.dates import read_recurrence
from yester.ingest.time_words import time_words
from yester.language.particulars import numbers
from yester.language.terms import plain_words
from yester.records.mentions import Extent
from yester.records.rows import EventRow
from yester.records.spans import Locale, Span, Tense

_MOST = 2**31 - 1


def extent_of(row: EventRow, said_on: date | None, tense: Tense, locale: Locale) -> Extent:
    extent = Extent()
    if row.quantity:
        whole = [int(each) for each in numbers(row.quantity) if each.isdecimal()]
        number = min(max(whole), _MOST) if whole else None
        following = row.quote.partition(row.quantity)[2]
        said = plain_words(row.quantity) + plain_words(following)[:1]
        is_times = not {"once", "twice", "times", "x"}.isdisjoint(said)
        extent = Extent(times=number) if is_times else Extent(things=number)
    phrase = time_words(row)
    if not (phrase and said_on):
        return extent
    recurrence = read_recurrence(phrase, said_on=said_on, tense=tense, **locale._asdict())
    if recurrence is None:
        return extent
    # A routine with no end said may have gone on since, so its days so far are not all of them.
    is_over = recurrence.span.last and (tense == "future" or recurrence.span.last < said_on)
    days = recurrence.days(Span()) if is_over else None
    return extent._replace(times=len(days) if days else None, days=days or None)
