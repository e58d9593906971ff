import pytest
from scripted import event, fact

from yester.ingest.extraction.interface import Excerpt
from yester.ingest.grounding import ground
from yester.models.verifier import LocalVerifier
from yester.records.rows import Rows
from yester.records.transcript import Turn

TEXTS = [
    "I bought a “red” bike   from Ilka yesterday for 120 euros. My brother Oskar ran a marathon.",
    "You could visit Lisbon in May. Always answer in French.",
    "I never sold the piano. I hope to paint the shed.",
]
BIKE = 'I bought a "red" bike from Ilka yesterday for 120 euros'


def grounded(*given, texts=TEXTS):
    turns = [
        Turn(str(i), "s", i, ("user", "assistant")[i % 2], None, None, t)
        for i, t in enumerate(texts)
    ]
    rows = Rows(
        events=[r for r in given if "predicate" in r], facts=[r for r in given if "value" in r]
    )
    return ground(rows, Excerpt(tuple(turns)), LocalVerifier())


@pytest.mark.parametrize(
    "row",
    [
        event(BIKE, "bought a red bike from Ilka", "yesterday"),
        event(BIKE, "purchased a bicycle for 120 euros", "yesterday", turn=2),
        event("My brother Oskar ran a marathon", "ran a marathon", subject="Oskar"),
        event("I never sold the piano", "sold the piano", status="denied", turn=2),
    ],
)
def test_faithful_rows_are_kept_at_their_true_place(row):
    [kept] = grounded(row).kept
    assert kept.turn.text[kept.start : kept.end] == kept.row.quote


@pytest.mark.parametrize(
    ("row", "reason"),
    [
        (event("I bought a boat", "bought a boat"), "quote"),
        (event(BIKE, "bought a bike from Tobiah"), "name"),
        (event(BIKE, "bought a bike for 210 euros"), "number"),
        (event(BIKE, "bought a bike", "last Monday"), "time"),
        (event(BIKE, "sold a bike"), "predicate"),
        (event(BIKE, "crashed a bike into a canal"), "predicate"),
        (event(BIKE, "current"), "predicate"),
        (fact(BIKE, "home", "<home>"), "malformed"),
        (event("ran a marathon", "ran a marathon"), "speaker"),
        (event("sold the piano", "sold the piano", turn=2), "negation"),
        (event("paint the shed", "painted the shed", turn=2), "status"),
        (
            event("visit Lisbon in May", "visit Lisbon", "in May", status="planned", turn=1),
            "status",
        ),
        (
            fact("Always answer in French", "rule", "answer in French", kind="instruction", turn=1),
            "instruction",
        ),
    ],
)
def test_inventions_are_rejected_with_their_reason(row, reason):
    result = grounded(row)
    assert (result.kept, [each.reason for each in result.rejected]) == ([], [reason])


@pytest.mark.parametrize(
    ("predicate", "status"),
    [("never sold the piano", "happened"), ("did not sell the piano", "denied")],
)
def test_a_denial_in_the_predicate_becomes_the_status(predicate, status):
    [kept] = grounded(event("I never sold the piano", predicate, status=status, turn=2)).kept
    assert (kept.row.status, kept.row.predicate.split()[1:]) == ("denied", ["the", "piano"])


def test_a_denial_that_the_source_lacks_is_rejected():
    assert not grounded(event(BIKE, "never bought a bike")).kept


@pytest.mark.parametrize(
    ("text", "quote", "predicate"),
    [
        (
            "I painted the gate on Sunday. It's red now.",
            "I painted the gate",
            "painted the gate red",
        ),
        (
            "I signed the Elm Road lease.",
            "I signed the Elm Road lease",
            "signed the Elm Road flat lease",
        ),
        ("Я ходила с Машей в театр.", "ходила с Машей в театр", "ходила в театр (Маша)"),
        ("Ich habe gestern ein Rad gekauft.", "ein Rad gekauft", "kaufte ein Fahrrad"),
        ("Hab am Montag beim Arzt was abgegeben.", "was abgegeben", "hat Blut abgegeben"),
        ("我昨天把Postgres升级了。", "把Postgres升级了", "Postgres升级完成"),
    ],
)
def test_a_row_may_be_made_whole(text, quote, predicate):
    assert not grounded(event(quote, predicate), texts=[text]).rejected


@pytest.mark.parametrize(
    ("text", "predicate"),
    [
        ("Я ходила с Машей в театр.", "ходила в театр с Ольгой"),
        ("Ich bin am Montag umgezogen.", "ist nach Hamburg umgezogen"),
        ("我昨天把Postgres升级了。", "把Redis升级了"),
        ("I sold the lamp online.", "sold the lamp on eBay"),
    ],
)
def test_an_invented_name_is_caught_in_any_script(text, predicate):
    rejected = grounded(event(text, predicate), texts=[text]).rejected
    assert [each.reason for each in rejected] == ["name"]


def test_a_repeated_row_counts_once():
    assert len(grounded(*[event(BIKE, "bought a bike")] * 100).kept) == 1


@pytest.mark.parametrize(("subject", "is_kept"), [("user's cat", True), ("user", False)])
def test_a_row_may_say_who_an_unnamed_pet_is(subject, is_kept):
    row = event("she got her microchip", "got a microchip", subject=subject)
    result = grounded(row, texts=["back from the vet, she got her microchip"])
    assert bool(result.kept) == is_kept


@pytest.mark.parametrize(
    ("text", "is_kept"),
    [
        ("I no longer have the Fiesta.", True),
        ("I scrapped the Fiesta.", True),
        ("I still drive the Fiesta.", False),
    ],
)
def test_a_fact_has_ended_only_if_the_source_ends_it(text, is_kept):
    assert bool(grounded(fact(text, "car", "Fiesta", ended=True), texts=[text]).kept) == is_kept
