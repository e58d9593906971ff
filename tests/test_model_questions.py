"""A named model plans a question and chooses among rows. SQL still computes."""

import json
from datetime import date

import pytest
from chats import session, tell, write
from scripted import completion, event, fact, failure, rows

from yester import Memory, NotFoundError, Span, YesterError
from yester.query.asking.assistance import MOST_TOKENS
from yester.query.asking.plans import Plan

NOW = "2024-06-20"
CHATS = {
    "2024-03-02": (
        "The fibre went in yesterday. Rent is 900.",
        [event("The fibre went in yesterday", "had the fibre put in", "yesterday")],
        [fact("Rent is 900", "rent", "900")],
    ),
    "2024-04-10": (
        "I joined the gym today. I'm flying to Oslo on May 3.",
        [
            event("I joined the gym today", "joined the gym", "today"),
            event("I'm flying to Oslo on May 3", "fly to Oslo", "on May 3", status="planned"),
        ],
        [],
    ),
    "2024-06-05": (
        "I quit the gym yesterday. Sold the van on Monday, by the way.",
        [event("I quit the gym yesterday", "quit the gym", "yesterday")],
        [],
    ),
}


def extracted(request):
    found = (events + facts for text, events, facts in CHATS.values() if text in request.text)
    return rows(*next(found, []))


@pytest.fixture
def helped(scripted, tmp_path):
    memory = Memory(timezone="UTC", model="m", base_url=scripted.url)
    scripted.say(extracted)
    sessions = (session(day, day, text) for day, (text, *_) in CHATS.items())
    memory.consolidate(write(tmp_path / "chats.jsonl", *sessions))
    scripted.requests.clear()
    return memory


def planned(operation, **fields):
    return completion(Plan(operation=operation, **fields).model_dump_json())


def choosing(*sought, **extra):
    """For each thing that is sought, some words of the row to choose, or None."""

    def reply(request):
        shown = json.loads(request.text)["rows"]
        usual = {"answer": None, "time_words": None} | extra
        chosen = [
            [{"row": row[0], **usual} for row in shown if words and words in row[2]]
            for words in sought
        ]
        return completion(json.dumps({"chosen": chosen}))

    return reply


@pytest.mark.parametrize(
    ("plan", "choice", "value"),
    [
        (planned("ago", events=["got online"]), choosing("fibre"), 111),
        (planned("between", events=["a", "b"]), choosing("fibre", "joined"), 40),
        (planned("duration", events=["a member"]), choosing(None, "joined", "quit"), 55),
        (planned("count", about="gym news"), choosing("gym"), 2),
        (planned("count", events=["a"], about="gym news"), choosing(None, "gym"), 2),
        (planned("value", about="outlay", sought="amount"), choosing("rent"), "900"),
        (
            planned("during", about="what I left", sought="which"),
            choosing("quit", answer="gym"),
            "gym",
        ),
        (
            planned("when", events=["got rid of the vehicle"]),
            choosing("van", time_words="on Monday"),
            Span.day(date(2024, 6, 3)),
        ),
        (
            planned("said", events=["Norway"]),
            choosing("user: I'm flying"),
            Span.day(date(2024, 4, 10)),
        ),
    ],
)
def test_two_calls_answer_and_are_not_paid_twice(helped, scripted, plan, choice, value):
    scripted.say(plan, choice)
    answer = helped.ask("Well?", now=NOW)
    assert answer.value == value
    assert helped.sql(answer.sql).rows
    assert Memory(model="m", base_url=scripted.url).ask("Well?", now=NOW) == answer
    assert len(scripted.requests) == 2


@pytest.mark.parametrize(
    ("plan", "choice"),
    [
        (planned("when", events=["I joined the gym"]), choosing(None)),
        (planned("when", events=["the flight"]), choosing("Oslo")),
        (planned("count", about="gym news", period="in March"), choosing("gym")),
        (planned("when", events=["the sale"]), choosing("van", time_words="2024-06-01")),
        (planned("during", about="who", sought="who"), choosing("quit", answer="Gustav")),
    ],
    ids=["none chosen", "only planned", "outside the period", "an own date", "an own name"],
)
def test_a_choice_cannot_add_to_the_source(helped, scripted, plan, choice):
    scripted.say(plan, choice)
    answer = helped.ask("Well?", now=NOW)
    assert answer.status == "unknown" or not answer.value.best
    assert answer.events


def test_a_period_that_the_model_worked_out_is_not_used(helped, scripted):
    scripted.say(planned("during", period="2024-04-10"), choosing("fibre"))
    assert helped.ask("When was the fibre put in?").value == Span.day(date(2024, 3, 1))


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (failure(401, "bad key"), "key"),
        (completion('{"chosen": [[{"row": 99, "answer": null, "time_words": null}]]}'), "choose"),
    ],
)
def test_a_failure_is_an_error_and_is_not_kept(helped, scripted, reply, cause):
    scripted.say(planned("when", events=["got online"]), reply)
    with pytest.raises(YesterError, match=cause):
        helped.ask("Well?")
    scripted.say(choosing("fibre"))
    assert helped.ask("Well?").status == "answered"


def test_recall_makes_no_call(helped, scripted):
    assert helped.recall("Which came first, the fibre or joining the gym?").answer
    assert not scripted.requests


def test_a_large_space_keeps_to_the_tokens(memory, scripted):
    tell(memory, "2024-03-02", *(f"I ran {n} km in the park yesterday." for n in range(2, 300)))
    scripted.say(planned("count", about="runs"), choosing("ran"))
    answer = Memory(model="m", base_url=scripted.url).ask("How often did I run?")
    assert sum(len(json.dumps(each.body)) for each in scripted.requests) < 4 * MOST_TOKENS
    assert answer.status == "undecided"


def test_forgetting_deletes_the_replies(helped, scripted, home):
    scripted.say(planned("when", events=["sold the van"]), choosing("van", answer="the van"))
    helped.ask("Well?")
    assert list(home.rglob("questions/*"))
    helped.forget(session="2024-06-05")
    assert not list(home.rglob("questions/*"))


def test_typed_operations_take_ids_with_no_call(helped, scripted):
    fibre, joined, quit_ = (each.id for each in helped.timeline(status="happened"))
    [flight] = helped.timeline(status="planned")
    assert helped.between(fibre, joined).value == 40
    assert helped.order([quit_, fibre]).value == [fibre, quit_]
    assert helped.count(f"{joined}, {quit_}").value == 2
    assert helped.during("2024", about=joined).value == "joined the gym"
    assert helped.value(helped.facts()[0].id).value == "900"
    assert helped.when(flight.id).status == "unknown"
    assert helped.when(flight.id, planned=True).value == Span.day(date(2024, 5, 3))
    with pytest.raises(NotFoundError):
        helped.when("0" * 20)
    assert not scripted.requests


def test_an_unsure_answer_lists_candidates_whose_ids_work(helped):
    local = Memory()
    unsure = local.when("took up sport climbing in Peru")
    assert unsure.status == "unknown"
    [joined] = (each for each in unsure.events if "joined" in each.predicate)
    assert local.when(joined.id).value == joined.span


def test_time_words_may_count_from_another_row(helped, scripted):
    def reply(request):
        van, gym = (
            next(row[0] for row in json.loads(request.text)["rows"] if words in row[2])
            for words in ("van", "user quit")
        )
        choice = {"row": van, "answer": None, "time_words": "the day before", "counts_from": gym}
        return completion(json.dumps({"chosen": [[choice]]}))

    scripted.say(planned("when", about="the sale"), reply)
    assert helped.ask("Well?", now=NOW).value == Span.day(date(2024, 6, 3))


def test_a_value_told_with_no_start_may_have_held_before(helped, scripted):
    scripted.say(planned("value", about="outlay", period="in February"), choosing("rent"))
    assert helped.ask("In February?", now=NOW).value == "900"


def test_how_many_are_kept_is_the_facts_number(helped, scripted):
    scripted.say(planned("count", about="euros of rent", counts_things=True), choosing("rent"))
    answer = helped.ask("Well?", now=NOW)
    assert (answer.value, helped.sql(answer.sql).rows) == (900, [[900]])


def test_an_announced_value_waits_for_its_day(helped, scripted):
    words = "Rent is 950 from July"
    scripted.say(rows(fact(words, "rent", "950", time_phrase="from July")))
    tell(helped, "2024-06-10", words)
    scripted.say(planned("value", about="outlay"), choosing("rent"))
    assert helped.ask("Well?", now=NOW).value == "900"


def choosing_in_order(*words, **extra):
    def reply(request):
        shown = [row for row in json.loads(request.text)["rows"] if not row[1].startswith("said")]
        numbers = (next(row[0] for row in shown if each in row[2]) for each in words)
        usual = {"answer": None, "time_words": None} | extra
        return completion(json.dumps({"chosen": [[{"row": n, **usual} for n in numbers]]}))

    return reply


def hear(memory, scripted, day, row):
    scripted.say(rows(row))
    tell(memory, day, row["quote"])


def test_an_older_value_stands_if_the_model_puts_it_before_todays(helped, scripted):
    hear(helped, scripted, "2024-06-10", fact("Rent is 950", "rent", "950"))
    scripted.say(planned("value", about="rent while at the gym"), choosing_in_order("900", "950"))
    assert helped.ask("Back then?", now=NOW).value == "900"
    scripted.say(planned("value", about="rent"), choosing_in_order("900"))
    assert helped.ask("Now?", now=NOW).value == "950"


def test_an_announced_change_holds_from_its_day_if_the_model_says_so(helped, scripted):
    rise = event("I will pay 950 rent on May 1", "pay 950 rent", "on May 1", status="planned")
    hear(helped, scripted, "2024-04-12", rise)
    for period, value in (("in June", "950"), ("in March", "900")):
        plan = planned("value", about="rent", sought="amount", period=period)
        scripted.say(plan, choosing_in_order("950", "900", answer="950"))
        assert helped.ask(f"And {period}?", now=NOW).value == value


def test_a_thing_may_be_named_in_its_facts_attribute(helped, scripted):
    hear(helped, scripted, "2024-06-10", fact("My aspirin dose is 75mg", "aspirin dose", "75mg"))
    plan = planned("value", about="my pill", sought="which")
    scripted.say(plan, choosing_in_order("75mg", answer="aspirin"))
    assert helped.ask("Well?", now=NOW).value == "aspirin"


def test_what_has_ended_began_as_planned(helped, scripted):
    scripted.say(planned("duration", events=["my stay"]), choosing(None, "fly to Oslo", "quit"))
    assert helped.ask("Well?", now=NOW).value == 32


def test_a_period_that_only_the_story_dates_is_left_to_the_model(helped, scripted):
    scripted.say(planned("count", about="gym news", period="this past season"), choosing("gym"))
    assert helped.ask("Well?", now=NOW).value == 2
    assert "gym news (this past season)" in scripted.requests[-1].text
