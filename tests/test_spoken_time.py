"""Time as people speak it: clocks, routines, quantities, and what is going on now."""

from datetime import date, datetime

import pytest
from chats import session, write

from yester import Memory, Span

NOW = "2024-06-20T18:00:00"
HISTORY = [
    (
        "2024-03-02T20:00:00",
        "I went climbing every Saturday in February. I have choir every Tuesday.",
    ),
    ("2024-03-09T21:00:00", "I saw the notary at 3pm today. I collected the van at 10am today."),
    (
        "2024-03-16T12:00:00",
        "I bought four chairs yesterday. I taught my third grade class to knit today.",
    ),
    ("2024-04-02T12:00:00", "I bought two chairs today. I never sold the canoe."),
    ("2024-04-09T12:00:00", "I'm at the airport right now."),
    ("2024-04-20T12:00:00", "We arrived in Bergen on April 10. The next day we went kayaking."),
    ("2024-05-06T12:00:00", "I had dinner with Will on Friday. The order arrived today."),
    ("2024-06-10T12:00:00", "I start my new job on July 8. I visited a few museums last week."),
]


@pytest.fixture(scope="module")
def told(tmp_path_factory):
    folder = tmp_path_factory.mktemp("spoken")
    memory = Memory(folder, timezone="UTC", model="builtin")
    memory.consolidate(write(folder / "a.jsonl", *(session(at, at, text) for at, text in HISTORY)))
    return memory


def day(month, number):
    return Span.day(date(2024, month, number))


@pytest.mark.parametrize(
    ("question", "value"),
    [
        ("Which came first, seeing the notary or collecting the van?", "collecting the van"),
        ("How many hours passed between collecting the van and seeing the notary?", 5),
        ("How many times did I go climbing in February?", 4),
        ("How many times did I go climbing between February 1 and February 12?", 2),
        ("When is my next choir?", day(6, 25)),
        ("How many chairs did I buy?", 6),
        ("How many times did I buy chairs?", 2),
        ("How many times did I teach knitting?", 1),
        ("When was I at the airport?", day(4, 9)),
        ("When did I mention the canoe?", day(4, 2)),
        ("When did we go kayaking?", day(4, 11)),
        ("Who did I have dinner with on May 3?", "Will"),
        ("When did the order arrive?", day(5, 6)),
        ("Did I collect the van?", "yes"),
        ("Did I sell the canoe?", "no"),
        ("How many days until I start my new job?", 18),
        ("What's coming up in July?", "start my new job"),
    ],
)
def test_answers_and_their_sql(told, question, value):
    answer = told.ask(question, now=NOW)
    assert answer.value == value, answer.text
    [row] = told.sql(answer.sql).rows
    assert row == (list(dict(value).values()) if isinstance(value, Span) else [value])


@pytest.mark.parametrize(
    ("question", "now", "status"),
    [
        ("Did I sell the van?", NOW, "unknown"),
        ("How many days until I start my new job?", "2024-08-01", "unknown"),
        ("How many museums did I visit?", NOW, "undecided"),
        (
            "How many hours passed between the order arriving and dinner with Will?",
            NOW,
            "undecided",
        ),
    ],
)
def test_what_the_words_leave_open(told, question, now, status):
    assert told.ask(question, now=now).status == status


def test_work_is_timed_by_its_turn(memory):
    for hour, text in ((9, "I migrated the orders table."), (14, "I restarted the gateway.")):
        memory.add([{"role": "assistant", "content": text}], said_at=f"2024-03-04T{hour:02}:30:00")
    assert [event.at.hour for event in memory.timeline()] == [9, 14]
    assert (
        memory.order(["the gateway restart", "the migration"], pick="first").value
        == "the migration"
    )


def test_a_stamps_own_offset_is_the_speakers_clock(memory):
    said = [{"role": "user", "content": "I ran a 10k yesterday at 7am."}]
    memory.add(said, said_at="2024-03-10T08:00:00+11:00")
    memory.rebuild()
    assert memory.timeline()[0].at == datetime.fromisoformat("2024-03-09T07:00:00+11:00")


def test_a_space_in_the_south_has_its_own_summer():
    memory = Memory(timezone="Australia/Sydney")
    memory.add(
        [{"role": "user", "content": "I painted the shed last summer."}], said_at="2024-06-10"
    )
    assert str(memory.timeline()[0].span) == "2023-12-01 to 2024-02-29"
