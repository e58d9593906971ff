"""What release 0.1.0 stored and exported opens whole. That release's own code writes it."""

import io
import json
import os
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest
from chats import files_with, session, spans, write
from scripted import ScriptedServer, event, fact, rows

from yester import Memory

RELEASE = "64fbff3"
CHATS = [
    session("errands", "2024-03-10", "I sold the van yesterday. I bought a boat today.", "Nice."),
    session("visit", "2024-03-12", "I met Ilka today.", "How was it?", "I adopted a cat today."),
    session("home", "2024-04-20", "I live in Graz.", "Noted.", "I saw Zanthorbia on April 15."),
    session("private", "2024-05-01", "I visited Quolmsby today.", "Lovely."),
    session("undated", None, "Hi", "Hello.", "I painted the shed."),
]
BY_MODEL = session("model", "2024-06-02", "I repaired the loom yesterday. I work at Norrbank.")
BUILD = """
import json, sys
from pathlib import Path
import yester
from yester import Memory

folder, url = Path(sys.argv[1]), sys.argv[2]
assert Path(yester.__file__).is_relative_to(folder), yester.__file__
memory = Memory(folder / "home", timezone="Europe/Vienna")
memory.consolidate(folder / "chats")
Memory(folder / "home", model="m", base_url=url).consolidate(folder / "model.jsonl")
ids = {event.predicate: event.id for event in memory.timeline()}
memory.correct(ids["sold the van"], date="2024-02-01")
memory.correct(ids["bought a boat"], status="cancelled")
memory.correct(ids["met Ilka"], retract=True)
memory.forget(text="Zanthorbia")
memory.forget(session="private")
with (folder / "export.jsonl").open("w", encoding="utf-8") as out:
    memory.export(out)
turns = memory.sql("SELECT id, session_id, position, text FROM turns ORDER BY id").rows
(folder / "turns.json").write_text(json.dumps(turns))
"""


def unpack_release(folder):
    """Return the folder to put on the path, in which the release is the package `yester`."""
    command = ["git", "-C", Path(__file__).parents[1], "archive", RELEASE]
    archive = subprocess.run(command, capture_output=True)
    if archive.returncode:
        pytest.fail(
            f"These tests run commit {RELEASE} (release 0.1.0), which this checkout lacks. "
            f"In a shallow clone, run `git fetch --unshallow`. {archive.stderr.decode()}"
        )
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall(folder, filter="data")
    package = (folder / "memory").rename(folder / "yester")
    for name in ("prompts", "schemas"):
        (folder / name).rename(package / name)
    return folder


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    folder = tmp_path_factory.mktemp("released")
    source = unpack_release(folder / "source")
    write(folder / "chats/a.jsonl", *CHATS)
    write(folder / "model.jsonl", BY_MODEL)
    inherited = {k: v for k, v in os.environ.items() if not k.startswith(("YESTER_", "OPENAI_"))}
    with ScriptedServer() as server:
        server.say(
            rows(
                event("I repaired the loom yesterday", "repaired the loom", "yesterday"),
                fact("I work at Norrbank", "employer", "Norrbank"),
                fact("I work at Norrbank", "sister", "Beatrix"),
            )
        )
        built = subprocess.run(
            [sys.executable, "-c", BUILD, folder, server.url],
            cwd=folder,
            env=inherited | {"PYTHONPATH": str(source)},
            capture_output=True,
            text=True,
        )
    assert built.returncode == 0, built.stderr
    return folder


@pytest.fixture(params=["space", "export"])
def upgraded(request, released, home):
    if request.param == "space":
        shutil.copytree(released / "home", home)
    else:
        Memory().import_(released / "export.jsonl")
    return Memory()


def stored_turns(memory):
    return memory.sql("SELECT id, session_id, position, text FROM turns ORDER BY id").rows


@pytest.mark.parametrize(
    "first_use",
    [
        lambda memory: str(memory.ask("When did I sell the van?").value) == "2024-02-01",
        lambda memory: spans(memory, about="cat") == [("adopted a cat", "2024-03-12")],
        lambda memory: "repaired the loom" in memory.recall("What did I repair?").text,
    ],
    ids=["ask", "timeline", "recall"],
)
def test_it_answers_at_once(upgraded, first_use):
    assert first_use(upgraded)


def test_it_opens_whole(upgraded, released):
    assert stored_turns(upgraded) == json.loads((released / "turns.json").read_text())
    for step in (upgraded.status, upgraded.rebuild):
        step()
        assert spans(upgraded, about="van") == [("sold the van", "2024-02-01")]
        assert [each.status for each in upgraded.timeline(about="boat")] == ["cancelled"]
        assert upgraded.timeline(about="Ilka") == []
        [repaired] = upgraded.timeline(about="loom")
        assert (str(repaired.span), repaired.receipts[0].extractor) == ("2024-06-01", "m")
        assert {"Graz", "Norrbank"} <= {each.value for each in upgraded.facts()}
        [[rejected]] = upgraded.sql("SELECT row FROM rejections WHERE extractor = 'm'").rows
        assert "Beatrix" in rejected
    assert upgraded.doctor() == []


def test_nothing_returns_or_doubles_when_the_sources_are_read_again(upgraded, home, tmp_path):
    before = stored_turns(upgraded)
    assert upgraded.consolidate(write(tmp_path / "again.jsonl", *CHATS, BY_MODEL)).turns == 0
    assert stored_turns(upgraded) == before
    assert files_with(home, "zanthorb") == files_with(home, "quolmsb") == []


def test_sessions_grow_in_place_unless_they_were_forgotten(upgraded, tmp_path):
    more = {"role": "user", "content": "And one more thing."}
    grown = [each | {"messages": [*each["messages"], more]} for each in CHATS]
    upgraded.consolidate(write(tmp_path / "grown.jsonl", *grown))
    assert dict(upgraded.sql("SELECT name, turns FROM sessions").rows) == {
        "errands": 3,
        "visit": 4,
        "home": 3,
        "undated": 4,
        "model": 1,
    }
