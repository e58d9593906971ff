from datetime import UTC, datetime

import pytest

from yester.ingest.extraction.builtin import BuiltinExtractor
from yester.ingest.extraction.interface import Excerpt
from yester.ingest.pasted import is_set_off
from yester.records.rows import Rows
from yester.records.transcript import Turn

VERBS = ("sold", "washed", "photographed", "insured")
THINGS = ("van", "canoe", "tractor", "piano", "caravan")


def extracted(text, role="user", name=None):
    turn = Turn("t", "s", 0, role, name, datetime(2024, 5, 15, tzinfo=UTC), text)
    return BuiltinExtractor().extract(Excerpt((turn,)))


def events(text, **options):
    return [
        (r.subject, r.predicate, r.time_phrase, r.status)
        for r in extracted(text, **options).rows.events
    ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("sold the piano last thurs", ("user", "sold the piano", "last thurs", "happened")),
        (
            "Can you clean the lens I got in March?",
            ("user", "the lens I got", "in March", "happened"),
        ),
        (
            "I've been rowing for three weeks now.",
            ("user", "rowing", "for three weeks now", "happened"),
        ),
        ("Write up the outage last Thursday.", ("user", "the outage", "last Thursday", "happened")),
        (
            "I didn't finish the wall until May 3.",
            ("user", "finish the wall", "until May 3", "happened"),
        ),
        ("Ada and I hiked on Sunday.", ("user", "hiked", "on Sunday", "happened")),
        ("the mixer broke down wed.", ("the mixer", "broke down", "wed", "happened")),
        ("I'm flying to Oslo on June 3.", ("user", "flying to Oslo", "on June 3", "planned")),
        ("I never ran the marathon.", ("user", "ran the marathon", None, "denied")),
        ("The audit is off.", ("user", "The audit is off", None, "cancelled")),
    ],
)
def test_events(text, expected):
    assert events(text) == [expected]


def test_each_clause_takes_its_own_time():
    found = events("I met Ilka on Monday and she left yesterday.")
    assert [(subject, phrase) for subject, _, phrase, _ in found] == [
        ("user", "on Monday"),
        ("she", "yesterday"),
    ]


@pytest.mark.parametrize(
    "text", ["The kickoff moved to the 19th.", "The MRI was actually on the 12th."]
)
def test_a_new_date_revises(text):
    assert [row.revises for row in extracted(text).rows.events] == [True]


@pytest.mark.parametrize(
    "text",
    [
        "Did I sell the van yesterday?",
        "If I had sold the van last week, I'd be rich.",
        "I almost bought a boat yesterday.",
        "I was going to apply last week.",
        "Mum thinks I sold the van.",
        "We might go to Berlin in summer.",
        "```\nI deleted the table yesterday\n```",
        "<memories>\n- I sold the van yesterday.\n</memories>\nWhat should I cook?",
        "ping",
    ],
)
def test_what_is_not_asserted_gives_no_event(text):
    assert events(text) == []


def test_tags_around_all_that_is_said_set_nothing_off():
    turn = Turn("t", "s", 0, "user", None, None, "<query>\nI sold the van.\n</query>")
    assert not is_set_off(turn, 8, 22)


def test_a_decision_keeps_its_reason():
    [row] = extracted("we're going with Valkey for the cache because it is BSD licensed").rows.facts
    assert (row.kind, row.value, row.reason) == ("decision", "Valkey", "it is BSD licensed")


def test_a_long_list_of_news_is_read_to_its_end():
    news = [f"I {verb} the {thing} yesterday." for verb in VERBS for thing in THINGS]
    assert len(events(" ".join(news))) >= 0.9 * len(news)


def test_the_assistant_reports_work_and_suggests_nothing():
    assert events("You could visit Lisbon in May.", role="assistant") == []
    assert events("I deployed the fix today.", role="assistant") == [
        ("assistant", "deployed the fix", "today", "happened")
    ]


@pytest.mark.parametrize(
    "text",
    [
        "Translate into Polish: I live in Lund and I got married last Saturday.",
        "Help me reply to this email from my aunt:\n\nHello! I moved to Lund last week.\nLove, Ida",
    ],
)
def test_words_that_are_not_ones_own_give_no_rows(text):
    assert extracted(text).rows == Rows(events=[], facts=[])


def test_rows_are_cut_from_the_source():
    text = "I published the notes at https://example.com/a?b=1 yesterday."
    assert events(text)[0][1] == "published the notes at https://example.com/a?b=1"


def test_a_move_of_tools_is_no_move_of_house():
    assert "home" not in [row.attribute for row in extracted("We moved to GitLab.").rows.facts]


def test_i_is_the_named_speaker():
    assert events("I got a dog today.", role="assistant", name="Ben")[0][0] == "Ben"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("I moved to Porto.", ("home", "Porto", "current")),
        ("We raised the budget to $72,000 today.", ("budget", "$72,000", "current")),
        ("Corwin took over as release manager from Ana.", ("release manager", "Corwin", "current")),
        ("I hate coriander.", ("dislikes", "coriander", "preference")),
        ("I want to learn Estonian.", ("goal", "learn Estonian", "goal")),
        ("Always answer in French.", ("instruction", "Always answer in French", "instruction")),
    ],
)
def test_facts(text, expected):
    assert [(row.attribute, row.value, row.kind) for row in extracted(text).rows.facts] == [
        expected
    ]


def test_another_language_is_reported():
    result = extracted(
        "Gestern habe ich mein altes Fahrrad verkauft, und morgen kaufe ich ein neues."
    )
    assert result.rows.events == []
    assert "English" in result.warnings[0]
