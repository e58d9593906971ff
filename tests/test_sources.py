"""What a space remembers of its files, and what `status` and `doctor` say of it."""

import json
import os
import subprocess
import sys

import duckdb
import pytest
from chats import run, session, spans, tell, write
from fastapi import FastAPI
from fastapi.testclient import TestClient
from test_reading import ANSWERED, COMMAND, claude_line, tool_result, zipped
from test_upgrading import unpack_release

from yester import Memory
from yester.errors import YesterError
from yester.eval.logs import score_logs
from yester.records.report import no_progress
from yester.server.access import Gate, space_token
from yester.server.routes import api_routes

VAN = session("van", "2024-03-10", "I sold the van yesterday.")


def spoil(path):
    path.write_text(path.read_text() + "{oops}\n")
    return path


@pytest.mark.parametrize("mend", [lambda path: write(path, VAN), lambda path: path.unlink()])
def test_a_bad_line_is_known_until_it_is_mended_or_gone(memory, tmp_path, mend):
    path = spoil(write(tmp_path / "logs/a.jsonl", VAN))
    other = write(tmp_path / "logs/b.jsonl", session("b", "2024-03-11", "Hello."))
    assert [memory.consolidate(path).failed for _ in range(2)] == [1, 1]
    assert memory.consolidate(other).ok
    assert [each.source for each in memory.status().unread] == [f"{path}, line 2"]
    [finding] = memory.doctor()
    assert f"{path}, line 2" in finding.problem
    mend(path)
    assert memory.consolidate(path.parent).ok
    assert memory.status().unread == memory.doctor() == []


def test_eval_logs_goes_past_a_bad_line_and_names_it(tmp_path):
    path = spoil(write(tmp_path / "a.jsonl", VAN))
    with pytest.raises(YesterError, match=r"nothing to score\.\nNot read: .*line 2"):
        score_logs([path], 100, 1, no_progress)


def test_an_export_with_other_data_in_it_is_read_once(memory, tmp_path):
    (path := tmp_path / "a.zip").write_bytes(zipped(a_json=json.dumps(VAN), user_json='{"a": 1}'))
    assert [memory.consolidate(path).unrecognised for _ in range(2)] == [1, 0]


def replace_with_another_database(path):
    path.unlink()
    duckdb.connect(path).close()


@pytest.mark.parametrize(
    "damage", [lambda path: os.truncate(path, 20_000), replace_with_another_database]
)
def test_a_damaged_space_is_named_beside_the_others(home, damage):
    for name in ("ada", "ben"):
        tell(Memory(space=name), "2024-03-10", "I sold the van yesterday.")
    damage(home / "spaces/ada/record.duckdb")
    status, doctor = run("status"), run("doctor", "--json")
    assert (status.returncode, doctor.returncode) == (1, 1)
    assert "ada (cannot be opened)" in status.stdout
    assert "1 events" in status.stdout
    assert [each["space"] for each in json.loads(doctor.stdout)] == ["ada"]


@pytest.mark.parametrize(("only", "shown"), [(None, ["ada", "ben"]), ("ben", ["ben"])])
def test_over_http_too_for_the_spaces_that_the_token_opens(home, only, shown):
    for name in ("ada", "ben"):
        tell(Memory(space=name), "2024-03-10", "Hello.")
    (home / "spaces/ada/record.duckdb").write_text("no database")
    app = FastAPI()
    app.include_router(api_routes(lambda name: Memory(space=name), lambda: ["ada", "ben"]))
    headers = {"Authorization": f"Bearer {space_token('t', only) if only else 't'}"}
    rows = TestClient(Gate(app, "t"), "http://127.0.0.1", headers=headers).get("/v1/status").json()
    assert [(row["space"], "error" in row) for row in rows] == [(n, n == "ada") for n in shown]


LOG = [
    claude_line("1", None, "user", COMMAND.format("I sold the van yesterday.")),
    claude_line("2", "1", "assistant", "Noted."),
    claude_line("3", "2", "user", "<pasted_content>\nI quit my job today.\n</pasted_content>"),
    claude_line("4", "3", "user", tool_result(), **ANSWERED),
]


@pytest.fixture
def log_read_by_release(tmp_path, home):
    path = write(tmp_path / "log.jsonl", *LOG)
    code = "import sys, yester; yester.Memory(timezone='UTC').consolidate(sys.argv[1])"
    release = {"PYTHONPATH": str(unpack_release(tmp_path / "release"))}
    subprocess.run([sys.executable, "-c", code, path], env=os.environ | release, check=True)
    return path


def test_the_new_readers_recover_words_once_into_the_same_session(memory, log_read_by_release):
    reports = [memory.consolidate(log_read_by_release) for _ in range(2)]
    assert [(each.reread, each.turns) for each in reports] == [(1, 2), (0, 0)]
    assert spans(memory) == [("sold the van", "2024-02-29")]
    write(log_read_by_release, *LOG, claude_line("5", "4", "assistant", "Good."))
    assert memory.consolidate(log_read_by_release).turns == 1
    assert [list(row) for row in memory.sql("SELECT turns FROM sessions").rows] == [[5]]


def test_no_words_are_recovered_for_a_forgotten_session(memory, log_read_by_release):
    memory.forget(session="s")
    assert memory.consolidate(log_read_by_release).turns == 0
    write(log_read_by_release, *LOG, claude_line("5", "4", "assistant", "Good."))
    assert memory.consolidate(log_read_by_release).turns == 0
