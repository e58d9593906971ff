from datetime import date, timedelta

import pytest

from yester.dates import read_clock, read_lag, read_phrase

WEDNESDAY = date(2024, 5, 15)

CLOCKS = [
    ("at 4pm", "16:00"),
    ("at 4 p.m.", "16:00"),
    ("12am", "00:00"),
    ("12:15 pm", "12:15"),
    ("4.30pm", "16:30"),
    ("930am", "09:30"),
    ("16:30", "16:30"),
    ("04:30", "04:30"),
    ("at 4:30", "16:30"),
    ("2024-01-13T14:02:11", "14:02"),
    ("noon", "12:00"),
    ("at midnight", "00:00"),
    ("at 4", "16:00"),
    ("at 9 sharp", "09:00"),
    ("at 9 this morning", "09:00"),
    ("4 in the morning", "04:00"),
    ("tonight at 9", "21:00"),
    ("last night at 2", "02:00"),
    ("on May 9 at 4", "16:00"),
    ("half past three in the afternoon", "15:30"),
    ("at half three", "15:30"),
    ("quarter to one", "12:45"),
    ("ten past nine", "09:10"),
    ("12 past nine", "09:12"),
    ("20 minutes to midnight", "23:40"),
    ("at four thirty", "16:30"),
    ("six o'clock", "18:00"),
    ("6 oclock", "18:00"),
    ("this morning", "05:00-12:00"),
    ("May 9 in the morning", "05:00-12:00"),
    ("last night", "18:00-23:59"),
    ("after lunch", "12:00-17:00"),
    ("around 4pm", "15:30-16:30"),
    ("4pm-ish", "15:30-16:30"),
    ("4ish", "15:30-16:30"),
    ("by 5pm", "00:00-17:00"),
    ("before noon", "00:00-12:00"),
    ("after 6pm", "18:00-23:59"),
    ("11-1pm", "11:00-13:00"),
    ("from 9 to 5", "09:00-17:00"),
    ("from ten to four", "10:00-16:00"),
    ("between 2 and 4pm", "14:00-16:00"),
    ("10pm to 2am", "22:00-23:59"),
    ("4pm EST", None),
    ("2024-01-13T14:02:11Z", None),
    ("yesterday", None),
    ("25:61", None),
    ("at 4 shops", None),
    ("by 2019", None),
    ("around 9 May", None),
    ("about 2 or 3 weeks ago", None),
    ("three nights ago", "18:00-23:59"),
    ("from 3 to 5 May", None),
    ("", None),
]
LAGS = [
    ("just now", 0),
    ("rn", 0),
    ("a moment ago", 0),
    ("30 secs ago", 30),
    ("5m ago", 300),
    ("five minutes ago", 300),
    ("a quarter of an hour ago", 900),
    ("like half an hour ago", 1800),
    ("about 2 hours ago", 7200),
    ("2 days ago", None),
    ("two hours from now", None),
    ("at 4pm", None),
]


@pytest.mark.parametrize(("phrase", "expected"), CLOCKS)
def test_clocks(phrase, expected):
    clock = read_clock(phrase)
    assert (
        clock and f"{clock.first:%H:%M}" + f"-{clock.last:%H:%M}" * (not clock.exact)
    ) == expected
    assert not clock or clock.exact == (clock.first == clock.last)


@pytest.mark.parametrize(("phrase", "seconds"), LAGS)
def test_lags(phrase, seconds):
    assert read_lag(phrase) == (None if seconds is None else timedelta(seconds=seconds))


@pytest.mark.parametrize(
    ("phrase", "tense", "span"),
    [
        *((words, "past", "2024-05-15") for words in ("at 4pm", "16:30", "noon", "after lunch")),
        *((words, "past", "2024-05-15") for words in ("tdy", "rn", "right now", "atm", "earlier")),
        ("at 9 this morning", "past", "2024-05-15"),
        ("30 seconds ago", "past", "2024-05-15"),
        ("by 5pm", "future", "2024-05-15"),
        ("on Monday at 4pm", "past", "2024-05-13"),
        ("at 4pm yesterday", "past", "2024-05-14"),
        ("sat 4pm", "future", "2024-05-18"),
        ("at 10 on the 3rd", "past", "2024-05-03"),
        ("Tuesday at 4pm next week", "future", "2024-05-21"),
        ("by 5pm on Friday", "future", "2024-05-15 to 2024-05-17"),
        ("last night at 11", "past", "2024-05-14"),
        ("last night at 1am", "past", "2024-05-15"),
        ("yday", "past", "2024-05-14"),
        ("tmrw", "future", "2024-05-16"),
        ("just yesterday", "past", "2024-05-14"),
        ("recently on February 5th", "past", "2024-02-05"),
        ("a while ago, in March", "past", "2024-03-01 to 2024-03-31"),
        ("last month, on the 5th", "past", "2024-04-05"),
        ("to the 28th", "future", "2024-05-28"),
        ("for the 29th", "future", "2024-05-29"),
        ("a week ago last Friday", "past", "2024-05-03"),
        ("a week on Friday", "future", "2024-05-24"),
        ("at 4pm on my birthday", "past", None),
        ("for two years", "future", None),
        ("for 20 minutes", "past", None),
    ],
)
def test_what_people_type(phrase, tense, span):
    reading = read_phrase(phrase, said_on=WEDNESDAY, tense=tense)
    assert (reading and str(reading.span)) == span


@pytest.mark.parametrize(
    ("phrase", "began"),
    [
        ("for two years", "2022-05-15"),
        ("for about a month", "2024-04-15"),
        ("since 9am", "2024-05-15"),
        ("since 4pm yesterday", "2024-05-14"),
    ],
)
def test_onsets(phrase, began):
    reading = read_phrase(phrase, said_on=WEDNESDAY, tense="past")
    assert (str(reading.span.best), reading.ongoing) == (began, True)
