"""Rows that only the local verifier rejects go back to the model, among untrue controls."""

import json

import pytest
from chats import session, write
from scripted import completion, event, rows
from scripted_batches import BatchServer

from yester import Memory
from yester.ingest.batching import courier
from yester.ingest.extraction.model.appealing import AGREEABLE, UNHEARD

SAID = "I looked at a van on Monday."
DOUBTED = event(SAID, "sold a van", "on Monday")


def judging(is_supported):
    def reply(request):
        if not request.text.startswith('{"chat"'):
            return rows(DOUBTED)
        verdicts = [
            {"row": row["row"], "verdict": "supported" if is_supported(row) else "predicate"}
            for row in json.loads(request.text)["rows"]
        ]
        return completion(json.dumps({"verdicts": verdicts}))

    return reply


def is_its_own(row):
    return (row["predicate"], row["status"]) == ("sold a van", "happened")


@pytest.fixture
def memory(scripted):
    return Memory(timezone="UTC", model="m", base_url=scripted.url)


@pytest.fixture
def chat(tmp_path):
    return write(tmp_path / "chats.jsonl", session("a", "2024-05-15", SAID))


def test_a_model_that_rejects_the_controls_is_believed_and_not_asked_again(memory, scripted, chat):
    scripted.say(judging(is_its_own))
    assert memory.consolidate(chat).kept == 1
    memory.rebuild()
    assert [each.predicate for each in memory.timeline()] == ["sold a van"]
    assert len(scripted.requests) == 2


@pytest.mark.parametrize(
    ("steps", "warning"),
    [
        ([judging(lambda _: False)], None),
        ([judging(lambda _: True)], AGREEABLE),
        ([judging(lambda row: row["status"] == "happened")], AGREEABLE),
        ([rows(DOUBTED), completion('{"verdicts": []}')], UNHEARD),
    ],
    ids=["withdrawn", "agrees to all", "reads only the status", "unfit"],
)
def test_else_the_row_stays_rejected(memory, scripted, chat, steps, warning):
    scripted.say(*steps)
    report = memory.consolidate(chat)
    assert (report.ok, report.kept, report.rejected) == (True, 0, 1)
    assert warning is None or warning in " ".join(report.warnings)


def test_an_appeal_shows_only_the_words_near_the_quote(memory, scripted, tmp_path):
    aside = "The weather has been grey. " * 60
    scripted.say(judging(is_its_own))
    memory.consolidate(write(tmp_path / "a.jsonl", session("a", "2024-05-15", aside + SAID)))
    shown = json.loads(scripted.requests[-1].text)["chat"]
    assert shown.endswith(SAID)
    assert len(shown) < len(aside) / 3


def test_appeals_go_in_a_batch_of_their_own(monkeypatch, chat):
    monkeypatch.setattr(courier, "FIRST_POLL_SECONDS", 0)
    with BatchServer() as server:
        server.say(judging(is_its_own))
        memory = Memory(timezone="UTC", model="m", base_url=server.url, api_key="the-key")
        assert memory.consolidate(chat, batch=True).kept == 1
        assert "repainted the fence" in json.dumps(server.uploaded)


def test_the_diff_hears_no_appeal(memory, scripted, chat):
    scripted.say(judging(is_its_own))
    assert "sold a van" in str(memory.diff(["builtin", "m"], chat).model_dump()["sessions"])
    assert len(scripted.requests) == 1
