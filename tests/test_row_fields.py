"""What a model may say of a row, and what code makes of it."""

import json
from datetime import UTC, datetime, time

import pytest
from chats import tell
from scripted import completion, event, fact, rows
from tellings import mention

from yester import Memory
from yester.errors import SessionFailedError
from yester.ingest.extraction.interface import Excerpt
from yester.ingest.extraction.model import ModelExtractor
from yester.ingest.grounding import ground
from yester.models.verifier import LocalVerifier
from yester.records.digests import digest
from yester.records.rows import EventRow, FactRow, Rows
from yester.records.transcript import Turn

SOLD = "Я продала фургон в мае."


def resolved(phrase=None, **more):
    """As said on Wednesday 15 May 2024."""
    return mention("05-15", EventRow(**event("so it went", "went", phrase, **more)))


def excerpt(*texts, said_at=None):
    return Excerpt(
        tuple(Turn(f"t{i}", "s", i, "user", None, said_at, t) for i, t in enumerate(texts))
    )


def reasons(text, row):
    given = Rows(events=[row] * ("predicate" in row), facts=[row] * ("value" in row))
    return [each.reason for each in ground(given, excerpt(text), LocalVerifier()).rejected]


def verdicts(*found):
    given = [{"row": number, "verdict": each} for number, each in enumerate(found)]
    return completion(json.dumps({"verdicts": given}))


@pytest.mark.parametrize(
    ("phrase", "more", "span"),
    [
        ("в апреле", {"time_english": "in April"}, "04-01 to 04-30"),
        ("上周五", {"time_english": "last Friday"}, "05-10"),
        (None, {"time_english": "last Friday"}, "by 05-15"),
        ("on March 3", {"end_phrase": "the 17th"}, "03-03 to 03-17"),
        ("on March 3", {"end_phrase": "on the 28th"}, "03-03 to 03-28"),
        ("on March 28", {"end_phrase": "until the 2nd"}, "03-28 to 04-02"),
        ("on May 1", {"end_phrase": "yesterday"}, "05-01 to 05-14"),
        ("on Monday", {"end_phrase": "till Friday"}, "05-13 to 05-17"),
        ("on May 20", {"end_phrase": "June 2", "status": "planned"}, "05-20 to 06-02"),
        ("on May 1", {"end_phrase": "when it rained"}, "05-01"),
        ("on May 1", {"end_phrase": "April 2, 2024"}, "05-01"),
        ("on May 1", {"end_phrase": "for three nights"}, "05-01 to 05-04"),
        ("on May 1", {"end_phrase": "three days"}, "05-01 to 05-03"),
        (None, {"end_phrase": "for three days"}, "by 05-15"),
        ("ytd", {"time_english": "yesterday"}, "05-14"),
        (None, {"end_phrase": "Friday"}, "by 05-10"),
        ("last night", {"time_of_day": "at 1am"}, "05-15"),
        (None, {"time_of_day": "at 6am"}, "by 05-15"),
        (None, {"is_today": True}, "05-15"),
    ],
)
def test_the_time_fields_give_one_span(phrase, more, span):
    assert str(resolved(phrase, **more).span).replace("2024-", "") == span


@pytest.mark.parametrize(("month", "first"), [("June", "2024-06-01"), ("January", "2024-01-01")])
def test_a_fact_may_be_announced(month, first):
    row = FactRow(**fact("q", "rent", "900", time_phrase=f"from {month}"))
    assert str(mention("05-15", row).span.first) == first


@pytest.mark.parametrize("more", [{"time_phrase": "on Monday"}, {"is_today": True}])
def test_a_time_of_day_is_kept(more):
    row = EventRow(**event("q", "went", time_of_day="at 9:30am") | more)
    assert mention("05-15", row).hours == (time(9, 30), time(9, 30))


@pytest.mark.parametrize(
    ("phrase", "more", "things", "times"),
    [
        (None, {"quantity": "three"}, 3, 1),
        (None, {"quantity": "twice"}, 1, 2),
        (None, {"repeats": "every Monday"}, 1, None),
        ("in February", {"repeats": "every Monday"}, 1, 4),
        ("every Monday in February", {"repeats": "every Monday"}, 1, 4),
        ("в феврале", {"time_english": "in February", "repeats": "every Thursday"}, 1, 5),
        ("from March 4", {"repeats": "every Monday", "end_phrase": "until April 20"}, 1, 7),
    ],
)
def test_quantities_and_repeats_are_counted_by_code(phrase, more, things, times):
    assert resolved(phrase, **more).extent[:2] == (things, times)


def test_a_relative_time_counts_from_the_event_named():
    assert resolved("two days later", counts_from="the Oslo offsite").anchor == "the Oslo offsite"
    assert resolved("yesterday", counts_from="the Oslo offsite").anchor is None


@pytest.mark.parametrize(
    ("sort", "words"),
    [
        (
            EventRow,
            {"predicate": "swam", "time_phrase": None, "status": "happened", "revises": False},
        ),
        (
            EventRow,
            {"predicate": "swam", "time_phrase": "today", "status": "happened", "revises": False}
            | {"quantity": "twice", "is_today": True},
        ),
        (
            FactRow,
            {"attribute": "a", "value": "b", "time_phrase": None, "kind": "goal", "questions": []},
        ),
    ],
)
def test_rows_stored_before_the_newer_fields_keep_their_ids(sort, words):
    words = {"subject": "user"} | words
    found = mention("05-15", sort(turn=0, quote="q", **words))
    assert found.id == digest(found.receipt.turn_id, 0, 1, json.dumps(words))


RAN = "I ran twice on Monday, at 7am, and chose Redis because we run it already."


@pytest.mark.parametrize(
    ("row", "reason"),
    [
        (event(RAN, "ran " + "and ran on " * 5), "malformed"),
        (event(RAN, " ".join(f"w{chr(97 + n % 26)}{n}" for n in range(200))), "malformed"),
        (fact(RAN, "queue", "Redis", questions=["Which queue?"] * 30), "malformed"),
        (event(RAN, "ran", "on Monday", time_english="13 May 2024"), "time"),
        (event(RAN, "ran", "on Monday", end_phrase="on Friday"), "time"),
        (event(RAN, "ran", "on Monday", time_of_day="at 8am"), "time"),
        (event(RAN, "ran", repeats="every Monday"), "time"),
        (event(RAN, "ran", quantity="three times"), "number"),
        (fact(RAN, "queue", "Redis", kind="decision", reason="it is faster"), "quote"),
        (event(SOLD, "продала фургон", "в мае", time_english="in May 2024"), "time"),
    ],
)
def test_the_newer_fields_are_grounded_too(row, reason):
    assert reasons(row["quote"], row) == [reason]


def test_faithful_details_are_kept():
    assert reasons(RAN, event(RAN, "ran", "on Monday", time_of_day="7am", quantity="twice")) == []


@pytest.mark.parametrize("more", [{"revises": "yes"}, {"turn": "0"}, {"verdict": "supported"}])
def test_a_reply_is_held_to_the_schema_file(scripted, more):
    scripted.say(rows(event(SOLD, "продала фургон") | more))
    with pytest.raises(SessionFailedError):
        ModelExtractor(scripted.model(), None).extract(excerpt(SOLD))


def test_a_turn_shows_its_time_once(scripted):
    said_at = datetime(2024, 5, 15, 9, 5, tzinfo=UTC)
    ModelExtractor(scripted.model(), None).extract(excerpt("Hi.", "Bye.", said_at=said_at))
    assert "[0] user (2024-05-15 09:05): Hi.\n[1] user: Bye." in scripted.requests[0].text


def test_the_model_verifies_only_what_the_local_verifier_cannot_read(scripted, tmp_path):
    given = excerpt(SOLD, "I bought a bike yesterday.")
    found = [
        event(SOLD, "продала фургон", "в мае", time_english="in May"),
        event(SOLD, "купила фургон"),
        event("I bought a bike", "bought a bike", turn=1),
    ]
    scripted.say(rows(*found), verdicts("supported", "predicate"))
    first, again = (ModelExtractor(scripted.model(), tmp_path).extract(given) for _ in range(2))
    assert (len(scripted.requests), again.rows) == (2, first.rows)
    assert len(json.loads(scripted.requests[1].text)["rows"]) == 2
    stored = Rows.model_validate_json(first.rows.model_dump_json())
    result = ground(stored, given, LocalVerifier())
    assert [each.row.predicate for each in result.kept] == ["продала фургон", "bought a bike"]
    assert [each.reason for each in result.rejected] == ["predicate"]


def test_a_row_with_no_verdict_fails_its_session(scripted):
    scripted.say(rows(event(SOLD, "продала фургон")), verdicts())
    with pytest.raises(SessionFailedError):
        ModelExtractor(scripted.model(), None).extract(excerpt(SOLD))


def test_verdicts_are_stored_so_that_rebuilding_makes_no_call(scripted):
    text = "上周五我买了三盆花。我没有卖钢琴。"
    bought = {"time_english": "last Friday", "quantity": "three"}
    found = (
        event("上周五我买了三盆花", "买了三盆花", "上周五", **bought),
        event("卖钢琴", "卖了钢琴"),
    )
    scripted.say(rows(*found), verdicts("supported", "negation"))
    with Memory(timezone="UTC", model="m", base_url=scripted.url) as memory:
        tell(memory, "2024-05-15", text)
        memory.rebuild()
        [kept] = memory.timeline(about="花")
        assert (str(kept.span), kept.time_phrase, kept.things) == ("2024-05-10", "上周五", 3)
        assert [reason for [reason] in memory.sql("SELECT reason FROM rejections").rows] == [
            "negation"
        ]
    assert len(scripted.requests) == 2
