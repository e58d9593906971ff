import random
from datetime import date, timedelta

import pytest
from tellings import merged, merger, stated, told

from yester.ingest.merging import neighbours
from yester.models.verifier import LocalVerifier
from yester.store.rows import read_events, read_facts

VERBS = ["bought", "got", "sold", "fixed", "had", "started"]
THINGS = ["the bike", "a red bike", "a blue bike", "the kayak", "the offsite", "the Oslo trip"]
PHRASES = [
    None,
    "yesterday",
    "last week",
    "in March",
    "on the 9th",
    "two weeks ago",
    "the day after",
]
PHRASES += ["two days before the offsite", "a week after the Oslo trip"]
STATUSES = ["happened"] * 4 + ["planned", "planned", "cancelled", "denied"]


def history(seed, size):
    chance = random.Random(seed)
    pick = chance.choice
    days = [None, *(str(date(2024, 3, 1) + timedelta(days=3 * n)) for n in range(size // 4))]
    events = [
        told(
            pick(days),
            f"{pick(VERBS)} {pick(THINGS)}",
            pick(PHRASES),
            pick(STATUSES),
            position=position,
            revises=chance.random() < 0.15,
        )
        for position in range(size)
    ]
    homes = [stated(day, "home", pick(["Graz", "Porto"]), pick(PHRASES[:4])) for day in days]
    return events + homes


def everything(connection):
    return read_events(connection), read_facts(connection)


@pytest.fixture(params=[2, neighbours.MOST_ALIKE])
def reach(request, monkeypatch):
    """A short reach makes newcomers push old neighbours apart, as a long history does."""
    monkeypatch.setattr(neighbours, "MOST_ALIKE", request.param)


@pytest.mark.usefixtures("reach")
@pytest.mark.parametrize("seed", range(4))
def test_import_order_and_batching_do_not_matter(seed):
    mentions = history(seed, 60)
    events, facts = everything(merged(mentions))
    assert max(len(event.receipts) for event in events) > 1
    random.Random(seed).shuffle(mentions)
    batches = [mentions[start::4] for start in range(4)]
    assert everything(merged(*batches, batches[0])) == (events, facts)


@pytest.mark.usefixtures("reach")
@pytest.mark.parametrize("seed", range(4))
def test_removing_turns_is_as_if_they_were_never_said(seed):
    mentions = history(seed, 60)
    connection = merged(mentions)
    random.Random(seed).shuffle(mentions)
    merger(connection).update([], [each.receipt.turn_id for each in mentions[:15]])
    assert everything(connection) == everything(merged(mentions[15:]))


def test_comparisons_grow_with_the_tellings_and_not_with_their_pairs(monkeypatch):
    compared = []
    relate = LocalVerifier.relate
    monkeypatch.setattr(
        LocalVerifier, "relate", lambda own, p: compared.extend(p) or relate(own, p)
    )

    def comparisons(size):
        days = (str(date(2020, 1, 1) + timedelta(days=n)) for n in range(size + 1))
        *earlier, newest = (
            told(day, f"walked the dog to gate {chr(97 + n % 26)}x") for n, day in enumerate(days)
        )
        newest = told(str(newest.said_on), "took the dog for a walk")
        compared.clear()
        connection = merged(earlier)
        in_all = len(compared)
        merger(connection).update([newest])
        return in_all, len(compared) - in_all

    (small, one_into_small), (large, one_into_large) = comparisons(100), comparisons(400)
    assert large < 5 * small
    assert 0 < one_into_large <= one_into_small


def test_a_message_that_is_dense_in_events_costs_few_comparisons(memory, monkeypatch):
    compared = []
    relate = LocalVerifier.relate
    monkeypatch.setattr(
        LocalVerifier, "relate", lambda own, p: compared.extend(p) or relate(own, p)
    )
    monkeypatch.setattr(neighbours, "MOST_OF_A_TURN", 10)
    things = [
        f"{hue} {thing}"
        for hue in ("a red", "an old", "a big")
        for thing in ("bike", "kayak", "lamp")
    ]
    text = " ".join(f"I {verb} {thing} yesterday." for verb in VERBS[:4] for thing in things)
    memory.add([{"role": "user", "content": text}], said_at="2024-03-02")
    assert len(compared) <= 20
    assert sum(len(event.receipts) for event in memory.timeline()) >= 30
