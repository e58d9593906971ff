from datetime import date

import pytest

from yester.dates import read_phrase, read_recurrence
from yester.records.spans import Span

WEDNESDAY = date(2024, 5, 15)
MAY = Span.of(date(2024, 5, 1), date(2024, 5, 31))
OPEN = "undated"

# The phrase, its tense, its limits, and its days in May 2024.
RECURRENCES = [
    ("every Tuesday", "past", OPEN, [7, 14, 21, 28]),
    ("every Tuesday evening at 7", "past", OPEN, [7, 14, 21, 28]),
    ("Tuesday nights", "past", OPEN, [7, 14, 21, 28]),
    ("weekly on Tuesdays", "past", OPEN, [7, 14, 21, 28]),
    ("on Tuesday every week", "past", OPEN, [7, 14, 21, 28]),
    ("on Mondays and Thursdays", "past", OPEN, [2, 6, 9, 13, 16, 20, 23, 27, 30]),
    ("Monday and Thursday mornings", "past", OPEN, [2, 6, 9, 13, 16, 20, 23, 27, 30]),
    ("twice a week, on Mon and Thu", "past", OPEN, [2, 6, 9, 13, 16, 20, 23, 27, 30]),
    ("every Mon, Wed and Fri last week", "past", "2024-05-06 to 2024-05-12", [6, 8, 10]),
    ("every Mon/Tue/Thu/Fri last week", "past", "2024-05-06 to 2024-05-12", [6, 7, 9, 10]),
    ("every Mon-Wed last week", "past", "2024-05-06 to 2024-05-12", [6, 7, 8]),
    ("every weekday last week", "past", "2024-05-06 to 2024-05-12", [6, 7, 8, 9, 10]),
    ("each working day this week", "past", "2024-05-13 to 2024-05-15", [13, 14, 15]),
    ("on weekdays this week", "past", "2024-05-13 to 2024-05-15", [13, 14, 15]),
    ("daily last week", "past", "2024-05-06 to 2024-05-12", [6, 7, 8, 9, 10, 11, 12]),
    ("twice daily for 3 days", "future", "2024-05-15 to 2024-05-17", [15, 16, 17]),
    ("every morning for the past 3 days", "past", "2024-05-13 to 2024-05-15", [13, 14, 15]),
    ("on weekends for the past week", "past", "2024-05-09 to 2024-05-15", [11, 12]),
    ("every weekend through May 20", "future", "2024-05-15 to 2024-05-20", [18, 19]),
    ("every Friday until June", "future", "2024-05-15 to 2024-06-30", [17, 24, 31]),
    ("every Monday in February", "past", "2024-02-01 to 2024-02-29", []),
    ("every other Friday since March 2", "past", "from 2024-03-02", [3, 17, 31]),
    ("alternate Fridays as of May 10", "past", "from 2024-05-10", [10, 24]),
    ("weekly starting May 20", "future", "from 2024-05-20", [20, 27]),
    ("every 3 days from May 1 to May 8", "past", "2024-05-01 to 2024-05-08", [1, 4, 7]),
    ("on the 1st of each month", "past", OPEN, [1]),
    ("monthly on the 9th", "past", OPEN, [9]),
    ("the last day of every month", "past", OPEN, [31]),
    ("every second Tuesday of the month", "past", OPEN, [14]),
    ("every year on May 4", "past", OPEN, [4]),
    ("annually on 4 May", "past", OPEN, [4]),
    ("on May 4 every year", "past", OPEN, [4]),
    ("every February 30", "past", OPEN, []),
    ("every other Friday since March", "past", "from 2024-03-01", None),
    ("every other Friday", "past", OPEN, None),
    ("weekly in April", "past", "2024-04-01 to 2024-04-30", None),
    ("twice a week", "past", OPEN, None),
    ("3 times a month", "past", OPEN, None),
    ("once or twice a week", "past", OPEN, None),
    ("every few days", "past", OPEN, None),
    ("every 0 days", "past", OPEN, None),
    ("every summer", "past", OPEN, None),
    ("every year at Easter", "past", OPEN, None),
    ("most days", "past", OPEN, None),
    ("biweekly", "past", OPEN, None),
    ("almost every day", "past", OPEN, None),
    ("daily except Sundays", "past", OPEN, None),
    ("every day during the trip", "past", OPEN, None),
]


def read(phrase, tense="past"):
    return read_recurrence(phrase, said_on=WEDNESDAY, tense=tense, date_order="MDY")


@pytest.mark.parametrize(("phrase", "tense", "span", "days"), RECURRENCES)
def test_recurrences(phrase, tense, span, days):
    recurrence = read(phrase, tense)
    assert str(recurrence.span) == span
    assert recurrence.days(MAY) == (days and [date(2024, 5, day) for day in days])


@pytest.mark.parametrize(
    "phrase", ["on Monday", "three Sundays ago", "the last two weekends", "last week", ""]
)
def test_what_does_not_repeat(phrase):
    assert read(phrase) is None


def test_days_need_two_ends_and_are_bounded():
    assert len(read("every Monday in February").days(Span())) == 4
    assert read("every Monday since March").days(Span()) is None
    assert read("daily").days(Span.of(date.min, date.max)) is None


@pytest.mark.parametrize(
    ("phrase", "after", "expected"),
    [
        ("every Wednesday", WEDNESDAY, date(2024, 5, 22)),
        ("every other Friday since March 1", WEDNESDAY, date(2024, 5, 24)),
        ("every Monday in February", date(2020, 1, 1), date(2024, 2, 5)),
        ("every Monday in February", WEDNESDAY, None),
        ("twice a week", WEDNESDAY, None),
        ("daily", date.max, None),
        ("every Monday", date(9999, 12, 30), None),
        ("every Sunday", date(9999, 12, 30), None),
    ],
)
def test_next(phrase, after, expected):
    assert read(phrase).next(after) == expected


@pytest.mark.parametrize(
    ("phrase", "span"),
    [
        ("every Monday in February", "2024-02-01 to 2024-02-29"),
        ("every Tuesday at 4pm", None),
        ("every morning", None),
        ("on the 1st of each month", None),
        ("twice a week", None),
    ],
)
def test_read_phrase_gives_only_the_limits(phrase, span):
    reading = read_phrase(phrase, said_on=WEDNESDAY, tense="past")
    assert (reading and str(reading.span)) == span
