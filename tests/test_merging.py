from dataclasses import replace
from datetime import date

import pytest
from tellings import merged, stated, told

from yester.records.spans import Span
from yester.store.rows import read_events, read_facts


def timeline(*mentions):
    events = read_events(merged(mentions))
    return [(str(e.span).replace("2024-", ""), e.status, len(e.receipts)) for e in events]


def values(*mentions, **filters):
    facts = read_facts(merged(mentions), **filters)
    return [(fact.value, str(fact.span).replace("2024-", "")) for fact in facts]


@pytest.mark.parametrize(
    ("first", "second", "span"),
    [
        (("05-05", "got a bike"), ("06-20", "got that bike", "on 3 May"), "05-03"),
        (
            ("05-05", "bought a kayak", "yesterday"),
            ("06-20", "got my kayak", "last month"),
            "05-04",
        ),
        (
            ("05-05", "just adopted Miso"),
            ("05-25", "adopted Miso", "three weeks ago"),
            "05-01 to 05-05",
        ),
        (("05-20", "saw Hamlet", "in April"), ("05-21", "saw Hamlet", "on April 9"), "04-09"),
        (
            ("08-04", "got the fibre installed", "on August 1"),
            ("09-01", "got the fibre installed"),
            "08-01",
        ),
    ],
)
def test_retellings_merge_with_every_receipt_and_the_tightest_span(first, second, span):
    assert timeline(told(*first), told(*second)) == [(span, "happened", 2)]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (
            ("05-05", "went to the dentist", "yesterday"),
            ("05-12", "went to the dentist", "yesterday"),
        ),
        (("05-05", "went for a run"), ("09-05", "went for a run")),
        (("05-05", "baked bread"), ("05-09", "baked bread again")),
        (("05-05", "baked bread"), ("05-09", "baked bread", "yesterday")),
        (("05-05", "ran the load test", "today"), ("05-05", "ran the pen test", "today")),
        (("05-05", "bought a red bike", "today"), ("05-06", "bought a blue bike", "yesterday")),
        (("05-05", "bought a phone", "today"), ("05-06", "bought a phone case", "yesterday")),
        (("05-05", "bought a phone", "today"), ("05-06", "bought a tablet", "yesterday")),
        (("05-05", "shipped api 3.12", "today"), ("05-06", "shipped api 3.13", "this week")),
        (("05-05", "met Ilka for lunch", "today"), ("05-06", "met Jory for lunch", "yesterday")),
        (("05-05", "bought the piano", "in April"), ("05-06", "sold the piano", "in April")),
        (("05-05", "started Dune", "in April"), ("05-06", "finished Dune", "in April")),
        (("05-05", "ordered the desk", "last week"), ("05-06", "received the desk", "last week")),
        (("05-05", "flew to Oslo", "last week"), ("05-06", "flew from Oslo", "last week")),
        (
            ("05-05", "had my first lesson", "in April"),
            ("05-06", "had my second lesson", "in April"),
        ),
    ],
)
def test_two_occurrences_and_near_twins_stay_two(first, second):
    assert len(timeline(told(*first), told(*second))) == 2


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (("08-28", "took my kids to a park", "yesterday"), ("09-13", "camped with the kids")),
        (("05-05", "booked the flight", "last week"), ("05-06", "had the flight", "last week")),
        (("07-09", "leave", "on Thursday", "planned"), ("07-22", "left class early")),
        (("05-01", "visit Disneyland", None, "planned"), ("05-01", "visited Disneyland")),
        (
            ("05-01", "run a shelter raffle", "in May", "planned"),
            ("07-01", "had fun at the shelter"),
        ),
    ],
)
def test_a_shared_word_is_not_a_shared_event(first, second):
    assert len(timeline(told(*first), told(*second))) == 2


@pytest.mark.parametrize("said", ["03-01", "03-05"])
def test_not_yet_does_not_end_a_plan(said):
    not_yet = told(said, "had the dentist appointment", None, "denied", position=1)
    assert ("03-12", "planned", 1) in timeline(told(*PLAN), not_yet)


def test_a_verb_is_retold_as_its_noun():
    laid_off = told("03-05", "got laid off from Brindlecore", "on February 12")
    layoff = told("04-13", "happened", "two months ago", subject="layoff")
    assert timeline(laid_off, layoff) == [("02-12", "happened", 2)]


def test_two_people_do_not_share_an_event():
    mine = told("05-05", "graduated", "yesterday")
    assert len(timeline(mine, told("05-05", "graduated", "yesterday", subject="Ilka"))) == 2


def test_two_stated_dates_far_apart_in_one_telling_are_two_events():
    lesson = told("06-08", "happened", "last thurs", subject="2nd physio")
    assert len(timeline(lesson, told("06-08", "wrecked 2nd physio", "a month or so ago"))) == 2


def test_a_bare_retelling_does_not_join_two_events():
    red, blue = (told("05-05", f"bought a {hue} bike", "today") for hue in ("red", "blue"))
    assert len(timeline(red, told("05-06", "bought a bike", "yesterday"), blue)) == 2


def test_a_later_correction_wins_even_over_a_repeat_of_the_mistake():
    assert timeline(
        told("04-14", "retired the jenkins box", "on the 10th"),
        told("05-16", "retired the jenkins box", "the 9th", revises=True),
        told("05-20", "retired the jenkins box", "on April 10"),
    ) == [("04-09", "happened", 3)]


def test_a_bare_correction_is_of_the_last_thing_dated():
    assert timeline(
        told("04-14", "sold the van", "on April 2"),
        told("04-14", "signed the lease", "on the 10th", position=1),
        told("04-14", "was", "the 9th", revises=True, position=2, quote="sorry, it was the 9th"),
    ) == [("04-02", "happened", 1), ("04-09", "happened", 2)]


PLAN = ("03-01", "have the dentist appointment", "on March 12", "planned")


@pytest.mark.parametrize(
    ("news", "revises", "expected"),
    [
        (
            ("03-05", "moved the dentist appointment", "to the 19th", "planned"),
            True,
            ("03-19", "planned"),
        ),
        (("03-05", "cancelled the dentist", None, "cancelled"), False, ("03-12", "cancelled")),
        (("03-20", "had the dentist appointment"), False, ("03-12", "happened")),
        (("03-14", "had the dentist appointment", "yesterday"), False, ("03-13", "happened")),
        (("03-20", "go to the dentist appointment", None, "denied"), False, ("03-12", "denied")),
    ],
)
def test_a_plan_is_moved_confirmed_or_cancelled(news, revises, expected):
    assert timeline(told(*PLAN), told(*news, revises=revises)) == [(*expected, 2)]


def test_a_plan_that_is_put_off_loses_its_date():
    said = "I postponed the dentist appointment"
    news = told(
        "03-05", "postponed the dentist appointment", None, "planned", revises=True, quote=said
    )
    assert timeline(told(*PLAN), news) == [("from 03-05", "planned", 2)]


def test_a_plan_does_not_happen_because_its_date_passed():
    assert timeline(told(*PLAN), told("09-01", "sold the van"))[0] == ("03-12", "planned", 1)


def test_what_happened_before_a_plan_was_made_does_not_confirm_it():
    earlier = told("03-05", "had the dentist appointment", "in January")
    assert timeline(told(*PLAN), earlier)[1] == ("03-12", "planned", 1)


@pytest.mark.parametrize("said", ["04-03", "04-20"])
def test_an_event_is_dated_against_one_told_earlier_or_later(said):
    assert timeline(
        told(said, "renewed the cert", "two days before the offsite"),
        told("04-08", "attended the team offsite", "on April 2"),
        told("04-25", "bought a lamp", "the day before I renewed the cert"),
    )[:2] == [("03-30", "happened", 1), ("03-31", "happened", 1)]


def test_a_corrected_anchor_moves_what_is_dated_against_it():
    assert timeline(
        told("04-08", "attended the offsite", "on April 2"),
        told("04-09", "renewed the cert", "the day after the offsite"),
        told("04-10", "attended the offsite", "on April 4", revises=True),
    ) == [("04-04", "happened", 2), ("04-05", "happened", 1)]


def test_events_dated_against_each_other_or_nothing_stay_open():
    assert timeline(
        told("04-08", "attended the offsite", "two days after the launch"),
        told("04-09", "did the launch", "two days before the offsite"),
        told("04-10", "bought a lamp", "a week after the wedding"),
    ) == [(f"by 04-{day}", "happened", 1) for day in ("08", "09", "10")]


def test_a_pinned_date_stands_against_every_telling():
    pinned = replace(
        told("05-05", "got a kayak", "yesterday"), pinned=True, span=Span.day(date(2024, 4, 1))
    )
    assert timeline(pinned, told("05-09", "got the kayak", "on May 4")) == [
        ("04-01", "happened", 2)
    ]


def test_a_changed_fact_keeps_its_earlier_values():
    homes = [stated("01-10", "home", "Graz"), stated("06-10", "home", "Porto", "on June 1")]
    assert values(*homes) == [("Porto", "from 06-01"), ("Graz", "01-10 to 05-31")]
    assert values(*homes, as_of=date(2024, 3, 1)) == [("Graz", "01-10 to 05-31")]
    assert [value for value, _ in values(*homes, stated("09-01", "home", "Graz"))] == [
        "Graz",
        "Porto",
        "Graz",
    ]


def test_an_old_value_told_late_does_not_retire_the_current_one():
    homes = stated("01-10", "home", "Porto"), stated("06-10", "home", "Graz", "in 2015")
    assert values(*homes)[0] == ("Porto", "from 01-10")


@pytest.mark.parametrize(
    "later",
    [
        stated("06-10", "hobby", "choir"),
        stated("06-10", "employer", "a school", subject="Ilka"),
        stated("06-10", "employer", "a school", kind="goal"),
        stated("06-10", "employer", "the bank"),
    ],
)
def test_unrelated_or_repeated_facts_retire_nothing(later):
    facts = read_facts(merged([stated("01-10", "employer", "a bank"), later]))
    assert {fact.superseded for fact in facts} == {False}


def test_events_are_read_by_period_words_and_status():
    connection = merged([told(*PLAN), told("05-05", "bought two bikes", "yesterday")])
    for filters in (
        {"since": date(2024, 4, 1)},
        {"about": "the bike"},
        {"status": "happened"},
        {"offset": 1},
    ):
        assert [e.predicate for e in read_events(connection, **filters)] == ["bought two bikes"]
    assert read_events(connection, about="'; DROP TABLE events; --") == []
