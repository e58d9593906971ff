"""Ended facts, decisions and English time words, once they are merged."""

import pytest
from scripted import event, fact
from tellings import mention, merged, stated, told

from yester.records.rows import EventRow, FactRow
from yester.store.rows import read_events, read_facts


def said(day, attribute, value, **more):
    return mention(day, FactRow(**fact(f"{attribute} {value}", attribute, value, **more)))


def values(*mentions):
    facts = read_facts(merged(mentions))
    return sorted((f.value, str(f.span).replace("2024-", ""), f.superseded) for f in facts)


@pytest.mark.parametrize(
    ("kind", "named"), [("current", "Orbit Labs"), ("current", "Orbit"), ("lasting", "Orbit Labs")]
)
def test_an_ended_fact_retires_its_value(kind, named):
    ending = said("05-15", "employer", named, kind=kind, ended=True, time_phrase="on Monday")
    held = stated("01-10", "employer", "Orbit Labs", kind=kind)
    assert values(held, ending) == [("Orbit Labs", "01-10 to 05-12", True)]


def test_an_ended_fact_leaves_the_value_of_today_alone():
    found = values(stated("01-10", "home", "York"), said("05-15", "home", "Leeds", ended=True))
    assert found == [("Leeds", "by 05-14", True), ("York", "from 01-10", False)]


def test_a_decision_keeps_its_reason_and_replaces_the_last_on_its_matter():
    first = said("01-10", "job queue", "Redis", kind="decision", reason="we run it already")
    second = said("03-01", "job queue", "SQS", kind="decision", reason="no one has to run it")
    assert [(f.value, f.reason, f.superseded) for f in read_facts(merged([first, second]))] == [
        ("SQS", "no one has to run it", False),
        ("Redis", "we run it already", True),
    ]


def test_a_time_in_another_language_counts_from_the_event_named():
    more = {"time_english": "two days later", "counts_from": "the Oslo offsite"}
    later = mention("05-20", EventRow(**event("заболела", "заболела", "через два дня", **more)))
    events = read_events(merged([told("05-10", "went to the Oslo offsite", "on May 6"), later]))
    assert (str(events[1].span), events[1].time_phrase) == ("2024-05-08", "через два дня")


@pytest.mark.parametrize(
    ("stay", "words", "day"),
    [
        ("from May 6 to May 12", "on the second day of the cruise", "2024-05-07"),
        ("from May 6 to May 12", "on the last night of the cruise", "2024-05-12"),
        ("from May 6 to May 12", "on the second last day of the cruise", "2024-05-11"),
        ("on May 6", "on the last night of the cruise", "by 2024-05-20"),
    ],
)
def test_a_day_inside_an_event_needs_its_told_days(stay, words, day):
    tellings = [told("05-14", "went on the cruise", stay), told("05-20", "lost my hat", words)]
    spans = {each.predicate: str(each.span) for each in read_events(merged(tellings))}
    assert spans["lost my hat"] == day
