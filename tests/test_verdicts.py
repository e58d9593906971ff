"""A named model says how rows of different sessions bear on each other."""

import io
import json

import pytest
from chats import session, spans, write
from scripted import completion, event, fact, failure, rows

from yester import Memory

FLIGHTS = {
    "2024-03-08": ("I flew to Rome on the 7th", "flew to Rome", "on the 7th"),
    "2024-03-09": ("I flew to Oslo on the 9th", "flew to Oslo", "on the 9th"),
    "2024-03-20": ("I actually flew out on the 6th", "flew out", "on the 6th"),
}
FLOWN = {
    day: (words[0], event(*words, revises="actually" in words[0])) for day, words in FLIGHTS.items()
}
CORRECTED = [("flew to Rome", "2024-03-06"), ("flew to Oslo", "2024-03-09")]


def relating(*links):
    """Each link is some words of a row, a relation, and some words of the other."""

    def reply(request):
        def number(words):
            return next((row[0] for row in json.loads(request.text) if words in row[2]), 0)

        found = [{"row": number(a), "relation": how, "other": number(b)} for a, how, b in links]
        return completion(json.dumps({"links": [each for each in found if all(each.values())]}))

    return reply


@pytest.fixture
def run(scripted, tmp_path):
    memory = Memory(timezone="UTC", model="m", base_url=scripted.url)

    def consolidate(chats, verdicts):
        scripted.relate = verdicts
        scripted.say(lambda r: rows(*(row for text, row in chats.values() if text in r.text)))
        sessions = (session(day, day, text) for day, (text, _) in chats.items())
        return memory.consolidate(write(tmp_path / "chats.jsonl", *sessions))

    consolidate.memory = memory
    return consolidate


@pytest.mark.parametrize(
    ("other", "expected"),
    [
        ("Rome", CORRECTED),
        ("Oslo", [("flew to Oslo", "2024-03-06"), ("flew to Rome", "2024-03-07")]),
    ],
)
def test_the_verdict_says_which_event_is_corrected(run, other, expected):
    run(FLOWN, relating(("flew out", "corrects", other)))
    assert spans(run.memory) == expected


def test_an_older_chat_may_come_later(run):
    verdicts = relating(("flew out", "corrects", "Rome"))
    run(dict(list(FLOWN.items())[1:]), verdicts)
    run(FLOWN, verdicts)
    assert spans(run.memory) == CORRECTED


def test_one_thing_under_two_names_has_one_value(run):
    old = fact("Marrowby is on the basic plan", "plan", "basic", subject="Marrowby")
    name = "Marrowby Garden Centre"
    new = fact(f"{name} is on the premium tier", "tier", "premium", subject=name)
    chats = {"2024-01-05": (old["quote"], old), "2024-02-05": (new["quote"], new)}
    run(chats, relating(("premium", "replaces", "basic")))
    assert {each.value: each.superseded for each in run.memory.facts()} == {
        "basic": True,
        "premium": False,
    }


@pytest.mark.parametrize(
    ("said", "relation", "status"),
    [
        ("I did the dive", "outcome", "happened"),
        ("I sold the dive ticket", "calls off", "cancelled"),
    ],
)
def test_a_plan_takes_its_outcome(run, said, relation, status):
    plan = event("I have a dive booked on May 3", "go on a dive", "on May 3", status="planned")
    chats = {"2024-04-05": (plan["quote"], plan), "2024-05-06": (said, event(said, said[2:]))}
    run(chats, relating((said[2:], relation, "go on")))
    [dive] = run.memory.timeline(status=status)
    assert (len(dive.receipts), str(dive.span)) == (2, "2024-05-03")


def test_verdicts_are_in_the_record(run, scripted, tmp_path):
    run(FLOWN, relating(("flew out", "corrects", "Rome")))
    run(FLOWN, failure(500))
    run.memory.rebuild()
    run.memory.export(out := io.StringIO())
    (path := tmp_path / "export.jsonl").write_text(out.getvalue())
    (copy := Memory(space="copy")).import_(path)
    assert spans(run.memory) == spans(copy) == CORRECTED
    assert len(scripted.verdict_requests) == 1


def test_forgetting_removes_them(run):
    run(FLOWN, relating(("flew out", "corrects", "Rome")))
    [rome] = run.memory.timeline(about="Rome")
    run.memory.forget(session="2024-03-08")
    run.memory.export(out := io.StringIO())
    assert "corrects" not in out.getvalue()
    assert rome.receipts[0].turn_id not in out.getvalue()


@pytest.mark.parametrize(
    "reply",
    [failure(400, "no"), completion('{"links": [{"row": 99, "relation": "same", "other": 1}]}')],
)
def test_a_failed_call_is_reported_and_made_again(run, reply):
    report = run(FLOWN, reply)
    assert [reason.source for reason in report.reasons] == ["verdicts across sessions"]
    assert not run(FLOWN, relating(("flew out", "corrects", "Rome"))).failed
    assert spans(run.memory) == CORRECTED


def told(predicate, phrase, **more):
    words = f"I {predicate} {phrase}"
    return words, event(words, predicate, phrase, **more)


DUE = "I will open the shop on March 4"
PLAN = {"2024-02-20": (DUE, event(DUE, "open the shop", "on March 4", status="planned"))}


@pytest.mark.parametrize(
    ("phrase", "more", "span"),
    [
        ("on Monday", {"revises": True}, "2024-03-25"),
        ("on the Monday", {}, "2024-03-04"),
        ("on the 5th", {}, "2024-03-05"),
        ("on the day I said", {}, "2024-03-04"),
        ("two weeks late", {}, "2024-03-18"),
        ("the day after the fair", {}, "by 2024-03-27"),
        ("at Sechselauten", {}, "by 2024-03-27"),
    ],
)
def test_an_outcome_takes_its_plans_day_only_if_its_words_allow(run, phrase, more, span):
    chats = PLAN | {"2024-03-27": told("opened the shop", phrase, **more)}
    run(chats, relating(("opened", "outcome", "open the")))
    assert [(each.status, str(each.span)) for each in run.memory.timeline()] == [("happened", span)]


@pytest.mark.parametrize(
    ("phrase", "relation", "day"),
    [
        ("the day after the trip", "counts from", "2024-03-09"),
        ("the day before the trip", "counts from", "2024-03-03"),
        ("the day after I arrived", "counts from start", "2024-03-05"),
        ("on the morning I left", "counts from end", "2024-03-08"),
    ],
)
def test_a_time_counts_from_one_end_of_what_lasted(run, phrase, relation, day):
    chats = {
        "2024-03-10": told("stayed in Bath", "from March 4 to March 8"),
        "2024-03-20": told("lost my hat", phrase),
    }
    run(chats, relating(("hat", relation, "Bath")))
    assert ("lost my hat", day) in spans(run.memory)


def test_a_fact_counts_from_an_event(run):
    words = "My rent is 900 since the day after the move"
    rent = fact(words, "rent", "900", time_phrase="the day after the move")
    chats = {"2024-03-10": told("moved house", "on March 4"), "2024-04-20": (words, rent)}
    run(chats, relating(("rent", "counts from", "moved")))
    assert [str(each.span.first) for each in run.memory.facts()] == ["2024-03-05"]
