from datetime import date

import pytest
from chats import session, tell, write
from scripted import rows

from yester import InputError, Memory, Span
from yester.query.asking.planning import Planner

NOW = "2024-06-20"
HISTORY = [
    (
        "2024-01-10",
        "I live in Graz. I bought a phone yesterday. I started learning the cello today.",
    ),
    ("2024-02-14", "I had a checkup at the dentist today. Our rent is 900 euros."),
    ("2024-03-09", "I adopted a cat on Tuesday. The team offsite is planned for April 4."),
    (
        "2024-04-08",
        "The offsite happened on Thursday. I renewed my passport two days before the offsite.",
    ),
    ("2024-04-20", "I moved to Porto on April 15. I never sold the piano."),
    (
        "2024-05-02",
        "I had another checkup at the dentist today. I visited Malta in "
        "March. I painted the shed in March.",
    ),
    (
        "2024-06-01",
        "I ran a marathon three weeks ago. I fixed the fence a month "
        "ago. I'm flying to Oslo on July 3.",
    ),
    ("2024-06-12", "I finished learning the cello piece today. I read Middlemarch in three weeks."),
]


@pytest.fixture(scope="module")
def told(tmp_path_factory):
    folder = tmp_path_factory.mktemp("asking")
    memory = Memory(folder, timezone="UTC", model="builtin")
    memory.consolidate(
        write(folder / "a.jsonl", *(session(day, day, text) for day, text in HISTORY))
    )
    return memory


@pytest.mark.parametrize(
    ("question", "value", "unit"),
    [
        ("Which came first, adopting the cat or buying the phone?", "buying the phone", None),
        ("which was more recent, the offsite or the passport renewal", "the offsite", None),
        (
            "Put in order: the move to Porto, the phone, the cat",
            ["the phone", "the cat", "the move to Porto"],
            None,
        ),
        ("what came frist, the cat or the phone", "the phone", None),
        ("Did I adopt the cat before I moved to Porto?", "yes", None),
        ("How many days passed between buying the phone and adopting the cat?", 56, "days"),
        ("how many weeks ago did i purchase the phone", 23.3, "weeks"),
        ("How long had I been learning the cello when I adopted the cat?", 55, "days"),
        ("How many weeks did it take me to read Middlemarch?", 3, "weeks"),
        ("When did I renew my pasport?", Span.day(date(2024, 4, 2)), None),
        ("When was my last dentist checkup?", Span.day(date(2024, 5, 2)), None),
        ("When am I flying to Oslo?", Span.day(date(2024, 7, 3)), None),
        ("How many times did I have a dentist checkup?", 2, "count"),
        ("How many dentist checkups did I have before I moved to Porto?", 1, "count"),
        ("What did I adopt in March?", "a cat", None),
        ("Where do I live now?", "Porto", None),
        ("Where did I live on February 1?", "Graz", None),
    ],
)
def test_answers(told, question, value, unit):
    answer = told.ask(question, now=NOW)
    assert (answer.status, answer.value, answer.unit) == ("answered", value, unit)
    assert all(row.receipts for row in [*answer.events, *answer.facts])
    assert rerun(told, answer) == value


def rerun(memory, answer):
    [row] = memory.sql(answer.sql).rows
    return row[0] if len(row) == 1 else Span(first=row[0], last=row[1], best=row[2])


@pytest.mark.parametrize(
    ("operation", "arguments", "options"),
    [
        ("order", [["moved to Porto", "adopted a cat"]], {}),
        ("order", [], {"about": "dentist checkups"}),
        ("between", ["bought a phone", "adopted a cat"], {"unit": "months"}),
        ("ago", ["moved to Porto"], {}),
        ("duration", ["reading Middlemarch"], {}),
        ("duration", ["learning the cello"], {"until": "moved to Porto"}),
        ("when", ["moved to Porto"], {}),
        ("during", ["March"], {}),
        ("count", ["dentist checkups"], {"period": "May"}),
        ("latest", ["dentist checkup"], {}),
        ("value", ["home"], {"as_of": "2024-03-01"}),
    ],
)
def test_the_sql_of_every_operation_gives_its_value(told, operation, arguments, options):
    answer = getattr(told, operation)(*arguments, **options, now=NOW)
    assert answer.status == "answered"
    assert rerun(told, answer) == answer.value


def test_the_period_and_the_status_are_in_the_query(told):
    sql = told.count("dentist checkups", period="May", now=NOW).sql
    for old, new in (("2024-05-", "2023-05-"), ("'happened'", "'planned'")):
        assert not told.sql(sql.replace(old, new)).rows[0][0]


@pytest.mark.parametrize(
    "question",
    [
        "When did I adopt a dog?",
        "When did the cat die?",
        "When did I sell the phone?",
        "When did my brother move to Porto?",
        "When did I move to Lisbon?",
        "How many times did I adopt a dog?",
    ],
)
def test_near_misses_are_unknown(told, question):
    assert told.ask(question, now=NOW).status == "unknown"


def test_the_turns_are_asked_when_no_row_fits(memory, scripted):
    scripted.say(rows())
    said = "What a week. I finally sold Ann's van! That was on Tuesday."
    tell(Memory(timezone="UTC", model="m", base_url=scripted.url), "2024-03-08", said)
    assert memory.timeline() == []
    answer = memory.ask("When did I sell the van?")
    assert answer.value == rerun(memory, answer) == Span.day(date(2024, 3, 5))
    [receipt] = answer.events[0].receipts
    assert said[receipt.start : receipt.end] == receipt.quote
    assert memory.source(answer.events[0].id).passages[0].text == said
    assert memory.ask("When did I buy the van?").status == "unknown"


def test_a_retracted_event_does_not_come_back_from_the_turns(memory):
    tell(memory, "2024-03-08", "I sold the van on Tuesday.")
    memory.correct(memory.timeline()[0].id, retract=True)
    assert memory.ask("When did I sell the van?").status == "unknown"


def test_a_later_telling_ends_or_replaces_a_fact(memory):
    tell(memory, "2024-03-01", "I work at Orbit. Always use npm.")
    tell(memory, "2024-04-01", "I quit Orbit last Friday. Use pnpm from now on.")
    holding = [fact.value for fact in memory.facts() if not fact.superseded]
    assert holding == ["Use pnpm from now on"]
    assert memory.ask("Where do I work now?").status == "unknown"


@pytest.mark.parametrize(
    ("question", "status", "words"),
    [
        (
            "Which came first, buying the tablet or adopting the cat?",
            "unknown",
            '"buying the tablet"',
        ),
        ("When did I sell the piano?", "unknown", "denied"),
        ("How many days ago did I fly to Oslo?", "unknown", "only planned"),
        ("Which came first, visiting Malta or painting the shed?", "undecided", "do not say"),
        ("Why do I like my cat?", "unknown", "about time"),
    ],
)
def test_no_answer_says_why_and_shows_the_nearest_evidence(told, question, status, words):
    answer = told.ask(question, now=NOW)
    assert (answer.status, answer.value) == (status, None)
    assert words in answer.text
    assert answer.events


def test_overlapping_guesses_are_ordered_and_the_answer_says_so(told):
    answer = told.order(["ran a marathon", "fixed the fence"], pick="first", now=NOW)
    assert answer.value == "fixed the fence"
    assert "best guesses" in answer.text


def test_typed_operations(told):
    assert told.between("bought a phone", "adopted a cat", unit="weeks").value == 8
    assert told.ago("moved to Porto", now=NOW).value == 66
    assert "planned" in told.when("flying to Oslo", planned=True).text
    assert told.during("2024-02-14").value == "had a checkup at the dentist"
    assert told.count("dentist checkup", after="adopted a cat").value == 1
    assert told.latest("dentist checkup").events[0].span.best == date(2024, 5, 2)
    assert told.duration("learning the cello", until="moved to Porto").value == 96
    assert told.value("home", as_of="2024-03-01").value == "Graz"


@pytest.mark.parametrize(
    "call",
    [
        lambda memory: memory.ask(" "),
        lambda memory: memory.ask("when " * 1000),
        lambda memory: memory.order(["one"]),
        lambda memory: memory.during("the colour blue"),
        lambda memory: memory.ago("moved", unit="fortnights"),
        lambda memory: memory.ask("When did I move?", now="soon"),
        lambda memory: memory.timeline(since="2024-05-01", until="2024-01-01"),
    ],
)
def test_bad_arguments_are_named(told, call):
    with pytest.raises(InputError):
        call(told)


def test_sql_in_a_question_stays_text(told):
    assert told.ask("When did I '); DROP TABLE events; --?").status == "unknown"
    assert told.timeline(about="'); DROP TABLE events; --") == []
    assert told.timeline()


def test_one_speaker_is_not_taken_for_the_other(memory):
    said = [("Ada", "I got a tattoo yesterday."), ("Ben", "Nice! I quit my job today.")]
    memory.add([{"role": "user", "name": n, "content": t} for n, t in said], said_at="2024-03-02")
    assert memory.ask("When did Ada get a tattoo?").value.best == date(2024, 3, 1)
    assert memory.ask("When did Ben get a tattoo?").status == "unknown"


def test_a_space_with_no_rows_answers_unknown(memory):
    tell(memory, "2024-03-02", "ping")
    for question in (
        "When did I move?",
        "How many trips did I take?",
        "Where do I live now?",
        "hm",
    ):
        assert memory.ask(question).status == "unknown"


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("what came first, the expo or the demo", {"pick": "first"}),
        ("in what order did i visit Oslo, Riga and Bern?", {"events": ["Oslo", "Riga", "Bern"]}),
        ("how many wks until the wedding", {"operation": "ago", "unit": "weeks", "planned": True}),
        ("Was the audit before or after the launch?", {"side": "either"}),
        ("What was the dose in mid May?", {"operation": "value", "period": "in mid May"}),
        ("When did the order for the chairs ship?", {"operation": "when", "planned": False}),
        ("When did I play squash with Will?", {"operation": "when", "planned": False}),
        ("Put in order: the reverse mortgage, the sale", {"newest_first": False}),
        ("Why is the sky blue?", {"operation": "other"}),
    ],
)
def test_planning(question, expected):
    assert Planner(None).plan(question).model_dump(include=set(expected)) == expected


def test_a_question_that_is_too_long_to_read_whole_is_not_planned():
    items = [f"the day I painted the old wooden fence behind house {n}" for n in range(25)]
    planner = Planner(None)
    assert planner.plan(f"Put in order: {', '.join(items[:3])}").operation == "order"
    assert planner.plan(f"Put in order: {', '.join(items)}").operation == "other"


@pytest.mark.parametrize(
    ("chats", "question", "value"),
    [
        (
            [
                "I bought a kiln on March 3.",
                "Also I found the kiln receipt, it is 1st March I bought it, "
                "not the date I told you.",
            ],
            "When did I buy the kiln?",
            Span.day(date(2024, 3, 1)),
        ),
        (
            ["I gave blood on March 1.", "I gave blood again yesterday."],
            "When was my most recent blood donation?",
            Span.day(date(2024, 5, 19)),
        ),
        (
            ['Hm.\n\n"Hi all. I renewed my permit on March 1. Also I hit a deer on March 2. Wen"'],
            "When did I hit a deer?",
            None,
        ),
        (
            ["I started chess lessons on Friday, the youngest there by twenty years."],
            "How long did I take chess lessons?",
            None,
        ),
    ],
)
def test_a_like_telling_is_not_taken_for_the_answer(chats, question, value):
    memory = Memory(timezone="UTC")
    for day, text in zip(("2024-03-05", "2024-05-20"), chats, strict=False):
        tell(memory, day, text)
    assert memory.ask(question, now=NOW).value == value
