"""Time phrases: where they are in a text, and which days they mean."""

from yester.dates.anchors import Anchor
from yester.dates.clocks import Clock, read_clock, read_lag
from yester.dates.finding import Duration, Phrase, find_dates, find_durations, spot_phrases
from yester.dates.reading import TimeReading, is_bare_weekday, read_period, read_phrase
from yester.dates.recurrence import Recurrence, read_recurrence
from yester.dates.zones import country_of, date_order_in, is_southern

__all__ = [
    "Anchor",
    "Clock",
    "Duration",
    "Phrase",
    "Recurrence",
    "TimeReading",
    "country_of",
    "date_order_in",
    "find_dates",
    "find_durations",
    "is_bare_weekday",
    "is_southern",
    "read_clock",
    "read_lag",
    "read_period",
    "read_phrase",
    "read_recurrence",
    "spot_phrases",
]
