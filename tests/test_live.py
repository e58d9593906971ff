"""A reader that follows writes must see what a new one sees, without loading the space again."""

import json
import random
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor, wait

import pytest
from chats import chat, files_with, session, unpacked, write

from yester import Memory
from yester.ingest import jobs
from yester.query.search import archive
from yester.store import index
from yester.store.tables import among, fetch

NOW = "2024-06-01"
SAID = [
    ("03-02", "I live in Graz. The studio opening is planned for March 21.", "Book a caterer."),
    ("03-05", "I sold the van yesterday.", "Cancel its insurance with Quillfeather."),
    ("03-18", "The studio opening moved to the 28th.", "Tell the caterer."),
    ("03-31", "The studio opening happened on Friday.", "Congratulations!"),
    ("04-02", "What is a good name for a cat?", "Marzipan suits a ginger one."),
    ("04-20", "I moved to Porto last week. I live in Porto now.", "Register at the town hall."),
    ("05-03", "I adopted a cat yesterday.", "Get her vaccinated."),
]
QUESTIONS = [
    "Where do I live?",
    "Which came first, the studio opening or selling the van?",
    "When did the studio open?",
    "What name did you suggest for a ginger cat?",
]


def seen_by(memory, **only):
    asked = [memory.ask(each, now=NOW, **only) for each in QUESTIONS]
    return asked, [memory.recall(each, now=NOW, budget=300, **only) for each in QUESTIONS]


@pytest.fixture
def loads(monkeypatch):
    """Has an entry for each time that a reader starts from nothing."""
    started, original = [], archive.read_corrected
    monkeypatch.setattr(archive, "read_corrected", lambda c: started.append(1) or original(c))
    return started


@pytest.mark.parametrize("most_waiting", [4, index.MOST_WAITING])
def test_following_equals_loading(memory, monkeypatch, loads, most_waiting):
    monkeypatch.setattr(index, "MOST_WAITING", most_waiting)
    chance, other = random.Random(most_waiting), Memory()
    for day, *texts in chance.sample(SAID, len(SAID)):
        name = chance.choice("ab")
        labels = {"session_id": name, "metadata": {"name": name}}
        memory.add(chat(*texts), said_at=f"2024-{day}T12:00:00", **labels)
        for reader in (memory, other):
            assert texts[0] in reader.recall(texts[0], now=NOW).text
    assert len(loads) == 2
    for only in ({}, {"where": {"name": "a"}}):
        assert seen_by(memory, **only) == seen_by(other, **only) == seen_by(Memory(), **only)
    assert memory.search("Quillfeather")[0].text == SAID[1][2]
    assert str(memory.when("the studio opening", now=NOW).value) == "2024-03-29"
    assert memory.doctor() == []


def test_a_turn_keeps_its_neighbours_while_sessions_interleave(memory):
    for name, text in ("a", "First of a."), ("b", "First of b."), ("a", "Second of a."):
        memory.add(chat(text), session_id=name)
        followed = archive.archive_of(memory._resources)
    assert [followed.turn_before(place) for place in range(2)] == [None, None]
    assert followed.turn_before(2).text == "First of a."
    assert "First of a.\nuser: Second of a." in memory.recall("first second").text


def test_a_reader_drops_what_another_forgets(memory, home):
    for day, *texts in SAID[:3]:
        memory.add(chat(*texts), said_at=f"2024-{day}T12:00:00")
    assert "Quillfeather" in memory.recall("van insurance").text
    Memory().forget(text="van")
    memory.add(chat("I bought a kayak today."))
    assert "Quillfeather" not in memory.recall("van insurance").text
    assert "quillfeather" not in unpacked(memory)
    assert files_with(home, "quillfeather") == []


def test_replies_are_found_before_and_after_they_reach_the_index(memory, tmp_path):
    filler = (session(f"s{n}", "2024-01-05", f"Tip {n}?", f"Tip {n}: rest.") for n in range(150))
    old = session("old", "2024-01-02", "A name?", "Call it Marzipan.")
    memory.consolidate(write(tmp_path / "a.jsonl", old, *filler))
    memory.add(chat("Another?", "Call it Quillfeather."))
    with memory._space.reading() as connection:
        assert connection.execute("SELECT count(*) FROM backlog").fetchall() == [(2,)]
    for name in ("Marzipan", "Quillfeather"):
        assert memory.search(f"what did you say about {name}")[0].text == f"Call it {name}."


def test_an_acknowledged_add_survives_a_kill(home):
    script = (
        "import os, yester\n"
        "memory = yester.Memory(timezone='UTC')\n"
        f"for day, text, _ in {json.dumps(SAID[:3])}:\n"
        "    memory.add([{'role': 'user', 'content': text}], said_at=f'2024-{day}')\n"
        "os.kill(os.getpid(), 9)"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == -signal.SIGKILL
    assert (home / "spaces/default/record.duckdb.wal").stat().st_size
    memory = Memory()
    assert memory.search("the studio opening moved")[0].text == SAID[2][1]
    assert str(memory.when("sold the van", now=NOW).value) == "2024-03-04"
    assert memory.doctor() == []


@pytest.mark.parametrize("others", [0, 100])
@pytest.mark.parametrize("text", ["plain", "it's", "') OR true --", "\\'", "a\0b", "{x} $1 ?", "é"])
def test_listed_values_stay_text(memory, text, others):
    memory.add(chat("Hello."))
    test = among("value", [text, *map(str, range(others))])
    with memory._space.reading() as connection:
        found = fetch(connection, f"FROM (VALUES (?), ('other')) t(value) WHERE {test}", [text])
    assert found == [{"value": text}]


def test_closing_leaves_the_whole_record_in_one_file(home):
    with Memory(timezone="UTC") as memory:
        for _, text, _ in SAID[:3]:
            memory.add(chat(text))
    (home / "spaces/default/record.duckdb.wal").unlink(missing_ok=True)
    assert len(Memory().sql("FROM turns").rows) == 3


def test_models_are_not_loaded_under_the_lock(memory, monkeypatch):
    sent = {"messages": chat(*SAID[0][1:]), "said_at": "2024-03-02T12:00:00"}
    memory.add(**sent)
    restarted = Memory()
    monkeypatch.setattr(restarted._space, "locked_for_steps", pytest.fail)
    assert restarted.add(**sent).turns == 0
    assert restarted.add(chat(*SAID[1][1:])).done == 1


@pytest.mark.parametrize("is_acknowledged", [False, True])
def test_readers_wait_for_each_other_only_for_what_was_acknowledged(
    memory, tmp_path, is_acknowledged
):
    memory.add(chat(*SAID[0][1:]))
    memory.recall("the studio")
    run = Memory().start_run("consolidate")
    run.take_in_each([write(tmp_path / "a.jsonl", session("a", "2024-03-05", *SAID[1][1:]))])
    run.extract()
    if is_acknowledged:
        run.finish()
    with ThreadPoolExecutor(1) as other:
        # As a thread does that is catching up.
        with memory._space._kept._lock:
            context = other.submit(memory.recall, "the van", timeline=False)
            wait([context], timeout=1 if is_acknowledged else 60)
            assert context.done() != is_acknowledged
        assert ("sold the van" in context.result().text) == is_acknowledged
    assert "sold the van" in memory.recall("the van").text


def test_a_small_add_counts_as_acknowledged(memory):
    for _, *texts in SAID[:2]:
        before = memory._space.generation
        memory.add(chat(*texts))
    assert memory._space.generation[:8] == before[:8]
    assert memory._space.generation[8:16] != before[8:16]


@pytest.mark.parametrize(("clock", "readings"), [("23:30:00", 1), ("23:30:00-08:00", 2)])
def test_what_is_extracted_ahead_is_used_only_if_the_record_agrees(
    memory, monkeypatch, clock, readings
):
    memory.add(chat(*SAID[0][1:]), said_at="2024-03-02T12:00:00", session_id="a")
    read, original = [], jobs.derive
    monkeypatch.setattr(jobs, "derive", lambda *given: read.append(1) or original(*given))
    memory.add(chat(*SAID[1][1:]), said_at=f"2024-03-05T{clock}", session_id="a")
    assert [str(each.span) for each in memory.timeline(about="van")] == ["2024-03-04"]
    assert len(read) == readings
