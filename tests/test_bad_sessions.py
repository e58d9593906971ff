"""Whatever befalls one session, the others go in."""

import pytest
from chats import contents, files_with, session, write

from yester import Memory
from yester.errors import StoreError
from yester.ingest import extracting, jobs, writing

SESSIONS = [
    session(f"s{n}", f"2024-03-{n + 10}", f"I sold {n + 2} {animals} yesterday.")
    for n, animals in enumerate(["goats", "hens", "llamas", "pigs", "geese"])
]


def break_on_llamas(patch, module, name, error, applies=lambda *_: True):
    real = getattr(module, name)

    def broken(*arguments):
        if "llamas" in repr(arguments) and applies(*arguments):
            raise error
        return real(*arguments)

    patch.setattr(module, name, broken)


@pytest.mark.parametrize(
    ("module", "name", "applies", "can_be_recalled"),
    [
        (jobs, "turn_entries", lambda *_: True, False),
        (jobs, "derive", lambda *_: True, True),
        (
            extracting,
            "commit",
            lambda _, some: any(o.reply for o in some if "llamas" in repr(o)),
            True,
        ),
        (extracting, "commit", lambda *_: True, False),
    ],
    ids=["embedding", "extracting", "storing its rows", "storing anything"],
)
def test_an_unexpected_error_fails_one_session_until_it_is_mended(
    memory, home, tmp_path, monkeypatch, module, name, applies, can_be_recalled
):
    path = write(tmp_path / "farm.jsonl", *SESSIONS)
    with monkeypatch.context() as patch:
        break_on_llamas(patch, module, name, KeyError("zanthorbia"), applies)
        report = memory.consolidate(path)
    assert (report.done, report.failed, report.ok) == (4, 1, False)
    [reason] = report.reasons
    assert reason.cause.startswith("An unexpected KeyError in ")
    failed = memory.sql("SELECT name, reason FROM sessions WHERE state = 'failed'")
    assert failed.rows == [["s2", reason.cause]]
    assert len(memory.timeline()) == 4
    assert "llamas" in memory.recall("llamas").text or not can_be_recalled
    assert files_with(home, "zanthorbia") == []

    assert memory.consolidate(path).done == 1
    undisturbed = Memory(space="undisturbed", timezone="UTC")
    undisturbed.consolidate(path)
    assert contents(memory) == contents(undisturbed)


def test_a_commit_that_fails_late_leaves_nothing_in_the_index(memory, tmp_path, monkeypatch):
    break_on_llamas(monkeypatch, writing, "store_derived", MemoryError())
    assert memory.consolidate(write(tmp_path / "farm.jsonl", *SESSIONS)).done == 4
    found = contents(memory)
    assert (len(found["index of rows"]), len(found["index of turns"])) == (4, 5)


def test_a_fault_of_the_store_is_blamed_on_no_session(memory, tmp_path, monkeypatch):
    break_on_llamas(monkeypatch, extracting, "commit", StoreError("The disk is full."))
    with pytest.raises(StoreError, match="disk is full"):
        memory.consolidate(write(tmp_path / "farm.jsonl", *SESSIONS))
    assert memory.sql("SELECT DISTINCT state FROM sessions").rows == [["pending"]]
