import json
import re
import subprocess
import sys
from pathlib import Path

import pytest
import typer
from chats import run, session, tell, write

from yester.cli import app, main
from yester.schemas.__main__ import MODELS, write_schemas

ROOT = Path(__file__).parent.parent


@pytest.fixture
def yester(monkeypatch, capsys):
    """Runs the command in this process, and gives its exit code, stdout and stderr."""

    def call(*arguments):
        monkeypatch.setattr(sys, "argv", ["yester", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code, *capsys.readouterr()

    return call


def test_the_demo_answers_with_receipts():
    done = run("demo")
    assert done.returncode == 0
    assert "21 days" in done.stdout
    assert '"My sister Maren graduated yesterday"' in done.stdout


def test_every_command_that_prints_data_prints_json(yester, tmp_path):
    path = write(
        tmp_path / "a.jsonl", session("s", "2024-03-02", "I live in Graz. I met Ilka yesterday.")
    )
    assert json.loads(yester("consolidate", path, "--json")[1])["done"] == 1
    [event] = json.loads(yester("timeline", "--json")[1])
    expected = {
        ("ask", "When did I meet Ilka?"): "2024-03-01",
        ("timeline", "--since", "2024-03-01", "--status", "happened"): "met Ilka",
        ("facts", "--as-of", "2024-04-01"): "Graz",
        ("recall", "Ilka"): "I met Ilka yesterday",
        ("source", event["id"]): "I live in Graz",
        ("notes",): "Ilka",
        ("notes", "--for", "who is Ilka?"): "Ilka",
        ("notes", "Ilka", "--map"): "2024-03",
        ("notes", "Ilka"): "met Ilka",
        ("notes", "--out", tmp_path / "notes"): "notes",
        ("brief",): "Graz",
        ("brief", "--out", tmp_path / "brief"): "MEMORY.md",
        ("brief", "--check"): "",
        ("status",): "default",
        ("doctor",): "",
        ("sql", "SELECT best_day FROM events"): "2024-03-01",
        ("correct", event["id"], "--date", "2024-01-05"): "2024-01-05",
        ("rebuild",): "done",
        ("forget", "--text", "absent", "--yes"): "0",
    }
    for arguments, words in expected.items():
        (code, text, _), (json_code, data, _) = yester(*arguments), yester(*arguments, "--json")
        assert (code, json_code) == (0, 0), arguments
        assert words in text
        assert words in json.dumps(json.loads(data))
    assert yester("timeline", "--csv")[1].startswith("first,last")
    assert yester("export", tmp_path / "out.jsonl")[0] == 0
    assert yester("import", tmp_path / "out.jsonl", "--space", "copy")[0] == 0


def test_exit_codes(yester, tmp_path):
    path = write(tmp_path / "a.jsonl", session("s", "2024-03-02", "Hello."))
    assert yester("ask", "When?")[::2] == (1, yester("timeline")[2])
    assert yester("consolidate", tmp_path / "absent")[0] == 2
    assert yester("consolidate", path, "--timezone", "Mars/Olympus")[0] == 2
    path.write_text(path.read_text() + "{oops\n")
    code, out, _ = yester("consolidate", path)
    assert (code, "line 2: not valid JSON" in out) == (1, True)
    assert yester("ask", "When did I move?")[0] == 0


def test_forget_asks_first(memory):
    tell(memory, "2024-03-02", "I met Ilka yesterday.")
    declined = run("forget", "--all", input="n\n")
    assert (declined.returncode, "I met Ilka" in declined.stderr, len(memory.timeline())) == (
        1,
        True,
        1,
    )
    assert run("forget", "--all", input="y\n").returncode == 0
    assert not memory.exists


def test_stored_text_cannot_steer_the_terminal(yester, memory):
    tell(memory, "2024-03-02", "I met Ilka \x1b[2J\x9b\u202e yesterday.")
    for arguments in (("recall", "Ilka"), ("timeline",), ("recall", "Ilka", "--json")):
        assert not re.search("[\x1b\x9b\u202e]", yester(*arguments)[1])


def test_quick_commands_load_no_heavy_library(memory):
    tell(memory, "2024-03-02", "I met Ilka yesterday.")
    for command in ("--help", "timeline", "status"):
        log = subprocess.run(
            [sys.executable, "-X", "importtime", "-m", "yester", command],
            capture_output=True,
            text=True,
            check=True,
        ).stderr
        assert not re.search(
            r"\| +(lancedb|prefect|openai|onnxruntime|dateparser)$", log, re.MULTILINE
        )


def commands(group, prefix="yester"):
    for name, command in getattr(group, "commands", {}).items():
        yield f"{prefix} {name}", command
        yield from commands(command, f"{prefix} {name}")


def test_every_command_and_option_is_documented():
    docs = "".join(path.read_text(encoding="utf-8") for path in (ROOT / "docs").glob("*.md"))
    for name, command in commands(typer.main.get_command(app)):
        options = [
            flag for parameter in command.params for flag in parameter.opts if flag[:2] == "--"
        ]
        assert [each for each in (name, *options) if each not in docs] == []


def test_the_readme_examples_run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    [code] = re.findall(r"```python\n(.*?)```", readme, re.DOTALL)
    exec(code, {})
    assert capsys.readouterr().out.splitlines() == re.findall(r"print\(.*\)  # (.*)", code)
    [shown] = re.findall(r"```text\n(.*?)```", readme, re.DOTALL)
    assert shown in run("demo").stdout


def test_the_schemas_match_their_models(tmp_path):
    write_schemas(tmp_path)
    for name in MODELS:
        assert (tmp_path / name).read_text() == (ROOT / "schemas" / name).read_text()
