from datetime import date, datetime

import pytest

from yester import find_dates
from yester.dates import read_phrase

WEDNESDAY = datetime(2024, 5, 15, 12)


@pytest.mark.parametrize(
    ("text", "span"),
    [
        ("I left yesterday", "2024-05-14"),
        ("I left the day before yesterday", "2024-05-13"),
        ("left last tues", "2024-05-14"),
        ("I left on Friday", "2024-05-10"),
        ("I will leave on Friday", "2024-05-17"),
        ("I left three Sundays ago", "2024-04-28"),
        ("I left last weekend", "2024-05-11 to 2024-05-12"),
        ("I left last week", "2024-05-06 to 2024-05-12"),
        ("left 2 wks ago", "2024-04-28 to 2024-05-04"),
        ("I left last month", "2024-04-01 to 2024-04-30"),
        ("What did we buy in April?", "2024-04-01 to 2024-04-30"),
        ("I left in mid-February", "2024-02-11 to 2024-02-19"),
        ("I left last summer", "2023-06-01 to 2023-08-31"),
        ("We shipped in Q1", "2024-01-01 to 2024-03-31"),
        ("I left in 2019", "2019-01-01 to 2019-12-31"),
        ("I left on Black Friday", "2023-11-24"),
        ("I left on the 20th", "2024-04-20"),
        ("I was away from March 3 to March 9", "2024-03-03 to 2024-03-09"),
        ("I have rowed since January", "2024-01-01 to 2024-01-31"),
        ("I rented the room from 2019 to 2021", "2019-01-01 to 2021-12-31"),
        ("We changed the port in 2022", "2022-01-01 to 2022-12-31"),
        ("The talk is on Friday, May 10", "2024-05-10"),
        ("It is dated 05-Aug-2016", "2016-08-05"),
        ("The plan for Dec-2018", "2018-12-01 to 2018-12-31"),
        ("I booked a flight for June 5", "2024-06-05"),
        ("We pushed the launch to the 28th", "2024-05-28"),
        ("It was booked for Friday", "2024-05-10"),
        ("I am away from April to June", "2024-04-01 to 2024-06-30"),
        ("Find 30 minutes later this week", "2024-05-16 to 2024-05-19"),
        ("2024-01-13T14:02:11Z migrate: applied", "2024-01-13"),
    ],
)
def test_phrases(text, span):
    [phrase] = find_dates(text, said_at=WEDNESDAY)
    assert str(phrase.span) == span
    assert text[phrase.start : phrase.end] == phrase.text


@pytest.mark.parametrize(
    "text",
    [
        "We moved the API to port 8443; see ticket 2019, version 3.10.",
        "I may go to the second show, we sat on a bench",
        "Add 1/2 cup, open 24/7",
        "I changed the SSH port from 2022 to 2024",
        "Changed the port on the gateway from 2022 to 2024.",
        "We listen on ports 2022 and 2024",
        "The port is now 2022",
        "They switched my room from 2019 to 2021",
        "My room number is 2019",
        "Bumped the version from 2019 to 2022",
        "This may or may not work",
        "We offer next day delivery",
        "I swim every Tuesday",
        "It is on the 9th floor",
    ],
)
def test_look_alikes(text):
    assert find_dates(text, said_at=WEDNESDAY) == []


@pytest.mark.parametrize(
    ("text", "spans"),
    [
        ("I flew on May 3. The next day I saw Ann.", ["2024-05-03", "2024-05-04"]),
        ("I flew on May 3 and next day I saw Ann.", ["2024-05-03", "2024-05-04"]),
        ("I fly on Friday and will rest the next day.", ["2024-05-17", "2024-05-18"]),
        ("I flew to Rome. The next day I saw Ann.", []),
        ("I flew to Rome. The day before, I packed.", []),
        ("Today I thought of Rome. The next day we had left.", ["2024-05-15"]),
        ("We met in 2019. The next day I left.", ["2019-01-01 to 2019-12-31"]),
    ],
)
def test_the_next_day_needs_a_day_to_follow(text, spans):
    assert [str(phrase.span) for phrase in find_dates(text, said_at=WEDNESDAY)] == spans


def test_the_date_order_decides_and_says_so():
    [phrase] = find_dates("Signed on 04/03.", said_at=WEDNESDAY, date_order="DMY")
    assert (phrase.span.best, phrase.order_assumed) == (date(2024, 3, 4), True)


@pytest.mark.parametrize("phrase", ["gestern", "hier", "ayer", "昨天"])
def test_other_languages(phrase):
    assert read_phrase(phrase, said_on=WEDNESDAY.date(), tense="past").span.best == date(
        2024, 5, 14
    )


def test_a_day_that_does_not_exist_is_no_date():
    assert read_phrase("February 30, 2023", said_on=WEDNESDAY.date(), tense="past") is None
