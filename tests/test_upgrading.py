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
from chats import chat, files_with, session, spans, stored, unpacked, write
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
# 0.1.0 redacts the tokens, and stores this password in clear.
PASSWORD = "correct-horse-battery"
CHATS += [
    session("token", "2024-05-03", "Zanthorbia has SERVICE_TOKEN=zq8v1xk27plm3 now.", "Fine."),
    session("keys", "2024-05-04", "Set API_TOKEN=k3j9x0q7w1z5 and SORT_KEY=AUTHOR first.", "Done."),
]
LISTS = [chat("Hi", "Hello.", "I dug a pond."), chat("Hi", "Hello.", "I sold a lathe.")]
EXPOSED = session(
    "login",
    "2024-07-01",
    f"Remember that my password is {PASSWORD}. I fixed the gate yesterday.",
    f"Noted: {PASSWORD}.",
)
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

exposed = Memory(folder / "exposed", timezone="UTC", model="m", base_url=url)
exposed.consolidate(folder / "exposed.jsonl")
exposed.correct(exposed.timeline(about="gate")[0].id, date="2024-06-01")
with (folder / "exposed-export.jsonl").open("w", encoding="utf-8") as out:
    exposed.export(out)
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
    # The release says this in the words of tokenizers 1.0, which cannot be installed beside 0.x.
    embedder = package / "embedding/local.py"
    source = embedder.read_text(encoding="utf-8")
    for old, new in {
        "Tokenizer, Truncation": "Tokenizer",
        "tokenizer.padding, ": "tokenizer.no_padding(); ",
        "tokenizer.truncation = None, Truncation": "tokenizer.enable_truncation",
        "tokenizer.compile()": "tokenizer",
    }.items():
        source = source.replace(old, new)
    embedder.write_text(source, encoding="utf-8")
    return folder


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    folder = tmp_path_factory.mktemp("released")
    source = unpack_release(folder / "source")
    write(folder / "chats/a.jsonl", *CHATS)
    write(folder / "chats/lists.jsonl", *LISTS)
    write(folder / "model.jsonl", BY_MODEL)
    write(folder / "exposed.jsonl", EXPOSED)
    inherited = {k: v for k, v in os.environ.items() if not k.startswith(("YESTER_", "OPENAI_"))}
    with ScriptedServer() as server:
        server.say(
            rows(
                event("I repaired the loom yesterday", "repaired the loom", "yesterday"),
                fact("I work at Norrbank", "employer", "Norrbank"),
                fact("I work at Norrbank", "sister", "Beatrix"),
            ),
            rows(
                event("I fixed the gate yesterday", "fixed the gate", "yesterday"),
                fact(f"my password is {PASSWORD}", "password", PASSWORD),
                fact("no such quote", "motto", PASSWORD.replace("-", " ")),
            ),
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
    assert upgraded.consolidate(write(tmp_path / "lists.jsonl", *LISTS)).turns == 0
    assert stored_turns(upgraded) == before
    assert files_with(home, "zanthorb") == files_with(home, "quolmsb") == []


def test_sessions_grow_in_place_unless_they_were_forgotten(upgraded, tmp_path):
    more = {"role": "user", "content": "And one more thing."}
    grown = [each | {"messages": [*each["messages"], more]} for each in CHATS]
    upgraded.consolidate(write(tmp_path / "grown.jsonl", *grown))
    assert dict(upgraded.sql("SELECT name, turns FROM sessions WHERE name <> id").rows) == {
        "errands": 3,
        "visit": 4,
        "home": 3,
        "undated": 4,
        "model": 1,
        "token": 2,
        "keys": 3,
    }


def test_chats_that_format_1_took_for_one_grow_without_doubling(upgraded, tmp_path):
    grown = LISTS
    for role in ("assistant", "user"):
        grown = [[*old, {"role": role, "content": f"More {n}."}] for n, old in enumerate(grown)]
        assert upgraded.consolidate(write(tmp_path / "lists.jsonl", *grown)).turns == 2
    other = ["Hi", "Hello.", "I built a kiln."]
    upgraded.consolidate(write(tmp_path / "other.jsonl", chat(*other)))
    assert other in stored(upgraded)


def test_new_rules_and_an_offset_bring_nothing_back(upgraded, tmp_path, monkeypatch):
    monkeypatch.setattr("yester.ingest.redaction.redact", lambda text: text)
    assert upgraded.consolidate(write(tmp_path / "a.jsonl", *CHATS)).turns == 0
    zoned = [each | {"started_at": each["started_at"] + "+00:00"} for each in CHATS[2:4]]
    assert upgraded.consolidate(write(tmp_path / "b.jsonl", *zoned)).turns == 0


@pytest.fixture
def exposed(released, home):
    shutil.copytree(released / "exposed", home)
    return Memory()


def test_old_secrets_are_named_by_doctor_and_shown_in_no_note(exposed, tmp_path):
    assert PASSWORD in [each.value for each in exposed.facts()]
    [finding] = exposed.doctor()
    assert all(id_ in finding.problem for id_, *_ in stored_turns(exposed))
    assert "horse" not in str(finding)
    written = exposed.write_brief(tmp_path / "notes")
    assert "horse" not in str(written) + "".join(path.read_text() for path in written)
    assert "fixed the gate" in exposed.brief().text


@pytest.mark.parametrize("how", ["rebuild", "add", "import"])
def test_old_secrets_leave_every_file(exposed, released, home, how):
    old_ids = {id_ for row in stored_turns(exposed) for id_ in row[:2]}
    if how == "import":
        shutil.rmtree(home)
        exposed.import_(released / "exposed-export.jsonl")
    elif how == "add":
        exposed.add(chat("Hello."))
    else:
        exposed.rebuild()
    assert (files_with(home, "horse"), "horse" in unpacked(exposed)) == ([], False)
    # They are hashes of the text, against which guesses could be tried.
    assert not any(id_ in unpacked(exposed) for id_ in old_ids)
    assert spans(exposed) == [("fixed the gate", "2024-06-01")]
    assert exposed.doctor() == []
    assert exposed.consolidate(write(home.parent / "again.jsonl", EXPOSED)).turns == 0
