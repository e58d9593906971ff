"""Work that coding agents' logs record, and the recap, the brief and the first start."""

import json
import os
import shlex
import subprocess
import tomllib
from datetime import UTC, date, datetime
from pathlib import Path

import pytest
from chats import chat, run, session, unpacked, write

from yester import InputError, Memory
from yester.formats import read_files
from yester.formats.work import work_in
from yester.ingest.deeds import deed_in
from yester.query.notes.briefs import make_brief
from yester.query.notes.checking import MOST_BYTES, MOST_LINES
from yester.query.notes.entries import Entry
from yester.query.notes.topics import Catalogue

COMMIT = 'git add . && git commit -m "Cache the tide tables"'
COMMITTED = "[fix/tides 1a2b3c4] Cache the tide tables\n 2 files changed, 9 insertions(+)"
LINE = 'Committed "Cache the tide tables" on branch fix/tides as 1a2b3c4'
URL = "https://github.com/ada/tern/pull/12"
PLAN = "Implement the following plan:\n\n# Plan: Retry failed uploads\n\nWe will add a queue."
REPORT = """Done. I added a dark theme to the settings page.

- Added `pickColour()` helper function in `palette.js`
- Renamed the `bg` variable to `background` in the stylesheet
- Removed the unused `lodash` import from the entry file
- Updated the snapshot tests for the new markup
- Added a dark theme switch to the settings menu"""


def log(name, day, *steps, folder="/home/ada/tern/.worktrees/1"):
    """A step is a role and its words, or a tool's name, input, output and whether it failed."""
    bodies = []
    for at, (who, what, *result) in enumerate(steps):
        if not result:
            bodies.append((who, what))
            continue
        id_ = f"{name}-call-{at}"
        output = {"tool_use_id": id_, "content": result[0], "is_error": bool(result[1:])}
        bodies.append(("assistant", [{"type": "tool_use", "id": id_, "name": who, "input": what}]))
        bodies.append(("user", [{"type": "tool_result", **output}]))
    return [
        {
            "type": role,
            "message": {"role": role, "content": content},
            "sessionId": name,
            "uuid": f"{name}-{at}",
            "parentUuid": f"{name}-{at - 1}" if at else None,
            "timestamp": f"{day}T10:{at:02}:30Z",
            "cwd": folder,
            "gitBranch": "fix/tides",
        }
        for at, (role, content) in enumerate(bodies)
    ]


LOGS = {
    "a": log(
        "a",
        "2025-03-03",
        ("user", "Always use tabs in this repository. Make the tide page faster."),
        ("assistant", "I added a Redis cluster. Now let me run the tests."),
        ("Bash", {"command": COMMIT}, COMMITTED + "\nsecret-output-line"),
        ("Bash", {"command": "git commit -m b"}, "[fix/tides 5d6e7f8] Cache the moon tables too"),
        ("Bash", {"command": "git commit --no-edit"}, "[fix/tides 9999999] Merge branch 'main'"),
        ("Bash", {"command": 'gh pr create --title "Speed up the page" --body "x"'}, URL),
        ("assistant", "Committed the tide table cache as `1a2b3c4`."),
    ),
    "b": log(
        "b",
        "2025-03-04",
        ("user", "Please give the settings page a dark theme."),
        ("assistant", REPORT),
        folder="/home/ada/heron",
    ),
}


def write_logs(folder):
    for name, lines in LOGS.items():
        write(folder / "project" / f"{name}.jsonl", *lines)
    return folder


def work_of(path):
    return [m.text for each in read_files([path]) for m in each.messages if m.work]


@pytest.fixture(scope="module")
def worked(tmp_path_factory):
    folder = tmp_path_factory.mktemp("work")
    memory = Memory(folder / "home", timezone="UTC", model="builtin")
    memory.consolidate(write_logs(folder / "logs"))
    return memory


@pytest.mark.parametrize(
    ("command", "output", "lines"),
    [
        (COMMIT, COMMITTED, [LINE]),
        ("git -C ../tern commit -F msg && git push", f"{COMMITTED}\nerror: rejected", [LINE]),
        ("git commit --amend", COMMITTED, [LINE.replace("Committed", "Amended the commit")]),
        ("git commit -m a", "[detached HEAD 1a2b3c4] a", ['Committed "a" as 1a2b3c4']),
        (COMMIT, "pre-commit hook failed", []),
        ("cat notes.txt", COMMITTED, []),
        ("git rebase --continue", COMMITTED, []),
        (f"cd /tmp/try && git init && {COMMIT}", COMMITTED, []),
        ("gh pr create -t 'A b' -b \"it's", URL, [f'Opened pull request #12 "A b"\n{URL}']),
        ("gh pr create --fill", URL, [f"Opened pull request #12\n{URL}"]),
        ("gh pr create --fill", f"a pull request already exists:\n{URL}", []),
        ("gh pr view 12", URL, []),
    ],
)
def test_only_what_succeeded_is_work(command, output, lines):
    assert [each.text for each in work_in(command, output, None)] == lines


@pytest.mark.parametrize(
    ("edit", "is_begun"),
    [
        (("Edit", {"file_path": "/src/a.py"}, "ok"), True),
        (("Edit", {"file_path": "/src/a.py"}, "refused", "failed"), False),
        (("Write", {"file_path": "/home/ada/.claude/plans/a.md"}, "ok"), False),
    ],
)
def test_a_plan_is_begun_by_an_edit_that_succeeds(tmp_path, edit, is_begun):
    path = write(tmp_path / "a.jsonl", *log("a", "2025-03-03", ("user", PLAN), edit, edit))
    assert work_of(path) == ['Worked on "Retry failed uploads" on branch fix/tides'] * is_begun


def test_a_pull_request_that_is_linked_too_counts_once(tmp_path):
    link = {"type": "pr-link", "prNumber": 12, "prUrl": URL, "timestamp": "2025-03-03T11:00:00Z"}
    for lines in (LOGS["a"], LOGS["a"][:2]):
        found = work_of(write(tmp_path / "a.jsonl", *lines, link, link))
        assert sum(URL in text for text in found) == 1


def test_codex_and_gemini_record_commits_too(tmp_path):
    time = "2025-03-03T10:00:00Z"
    arguments = json.dumps({"command": ["bash", "-lc", COMMIT]})
    payloads = [
        {"type": "user_message", "message": "Commit it"},
        {"type": "function_call", "call_id": "c", "arguments": arguments},
        {
            "type": "function_call_output",
            "call_id": "c",
            "output": json.dumps({"output": COMMITTED}),
        },
        {"type": "agent_message", "message": "Done."},
    ]
    codex = write(tmp_path / "a.jsonl", *({"type": "event_msg", "payload": p} for p in payloads))
    result = [{"functionResponse": {"response": {"output": f"Output: {COMMITTED}"}}}]
    said = {"type": "gemini", "toolCalls": [{"args": {"command": COMMIT}, "result": result}]}
    gemini = write(tmp_path / "b.json", {"sessionId": "g", "startTime": time, "messages": [said]})
    assert work_of(codex) == work_of(gemini) == [LINE]
    assert next(read_files([codex])).messages[-1].text == "Done."


def test_a_commit_is_an_event_with_its_time_branch_and_receipt(worked):
    events = [each for each in worked.timeline(project="tern") if each.subject == "assistant"]
    assert [each.receipts[0].extractor for each in events] == ["log"] * 4
    assert (events[0].quote, events[0].at) == (LINE, datetime(2025, 3, 3, 10, 3, 30, tzinfo=UTC))
    assert "secret-output-line" not in unpacked(worked)


def test_a_report_gives_the_few_things_that_were_asked_for(worked):
    deeds = [each.predicate for each in worked.timeline(project="heron")]
    assert "I added a dark theme to the settings page" in deeds
    assert not any("pickColour" in deed for deed in deeds)


def test_a_recap_is_by_project_and_day_with_sources(worked):
    recap = worked.recap("last week", now="2025-03-11")
    assert recap.text.splitlines() == [
        "# heron",
        "## Tue 2025-03-04",
        f"- I added a dark theme to the settings page [{recap.entries[0].id}]",
        "",
        "# tern",
        "## Mon 2025-03-03",
        "- Cache the tide tables [commit 1a2b3c4]",
        "- Cache the moon tables too [commit 5d6e7f8]",
        "- Speed up the page [pull request #12]",
    ]
    assert LINE in worked.source(recap.entries[1].id).text
    assert {e.day for e in worked.recap("2025-03", project="tern").entries} == {date(2025, 3, 3)}
    assert worked.recap("2025-04", "2025-04").text.endswith("before that was on 2025-03-04.")
    with pytest.raises(InputError):
        worked.recap("2025-04", "2025-03")


def test_a_projects_brief_has_its_rules_and_work_alone(worked, tmp_path):
    whole, heron = worked.brief().text, worked.brief(project="heron").text
    assert "## Standing instructions in tern\n- Always use tabs" in whole
    assert "- 2025-03-03: Speed up the page (pull request #12)" in whole
    assert "dark theme" in heron and "tabs" not in heron
    worked.write_brief(tmp_path, project="heron")
    worked.consolidate()
    assert "tabs" not in (tmp_path / "MEMORY.md").read_text()
    assert [(each.name, each.kind) for each in worked.notes()] == [
        ("tern", "project"),
        ("heron", "project"),
    ]


@pytest.mark.parametrize("length", [1, 100])
def test_the_brief_of_many_full_projects_keeps_its_budget(length):
    day, kinds = date(2025, 3, 3), ("instruction", "decision", "current", "goal", "preference")
    shared = dict.fromkeys(Entry._fields) | dict.fromkeys(("first_day", "day", "last_said"), day)
    shared |= {"subject": "user", "speaker": "user", "by_user": True, "sessions": 2}
    shared["superseded"] = False
    entries = [
        Entry(**shared)._replace(
            id=f"{project}{kind}{n}",
            project=project,
            kind=kind,
            attribute=None if kind == "happened" else "matter",
            words=f"{n}" + " word" * length,
        )
        for project in (None, *"abcdefgh")
        for kind in (*kinds, "happened")
        for n in range(60)
    ]
    text = make_brief(Catalogue(entries, ""), day).text
    assert len(text.splitlines()) < MOST_LINES and len(text.encode()) < MOST_BYTES
    assert "## Standing instructions in e" in text


def test_a_heartbeat_is_in_no_brief_or_recap(memory, tmp_path):
    beats = [
        session(str(day), f"2025-03-0{day}", "Heartbeat", "I restarted the sync worker.")
        for day in range(1, 5)
    ]
    memory.consolidate(write(tmp_path / "a.jsonl", *beats))
    assert memory.timeline()
    assert "sync" not in memory.brief().text + memory.recap("2025-03").text


def test_an_excluded_project_is_not_stored_until_it_is_allowed(home, tmp_path):
    home.mkdir()
    (home / "yester.toml").write_text('exclude_projects = ["Te*"]')
    memory, logs = Memory(), write_logs(tmp_path / "logs")
    assert "excludes" in memory.consolidate(logs).warnings[0]
    assert memory.add(chat("The tide is out."), project="tern").turns == 0
    assert "tide" not in unpacked(memory)
    (home / "yester.toml").unlink()
    Memory().consolidate(logs)
    assert [each.name for each in memory.projects()] == ["heron", "tern"]


@pytest.fixture
def user(tmp_path):
    """The environment of someone whose home folder is a temporary one."""
    moved = ("CLAUDE_CONFIG_DIR", "CODEX_HOME")
    kept = {name: value for name, value in os.environ.items() if name not in moved}
    cache = os.environ.get("XDG_CACHE_HOME") or str(Path.home() / ".cache")
    return kept | {"HOME": str(tmp_path / "ada"), "XDG_CACHE_HOME": cache}


def test_init_reads_nothing_unasked(user, home, tmp_path):
    assert "There are no logs" in run("init", env=user).stderr
    write_logs(tmp_path / "ada/.claude/projects")
    assert "2 files" in run("init", env=user, input="n\n").stdout
    assert not home.exists()


def test_init_reads_what_is_confirmed_and_prints_lines_that_work(user, home, tmp_path):
    logs = write_logs(tmp_path / "ada/.claude/projects")
    write(tmp_path / "ada/.codex/sessions/2025/rollout-a.jsonl", session("c", None, "Private."))
    before = sorted((tmp_path / "ada").rglob("*"))
    write_settings = (home / "yester.toml").write_text
    home.mkdir()
    write_settings('# Mine.\n[sources]\ndefault = "old"\n')
    lines = run("init", env=user, input="y\nn\n").stdout.splitlines()
    settings = (home / "yester.toml").read_text()
    assert settings.startswith("# Mine.")
    assert tomllib.loads(settings) == {"sources": {"default": ["old", str(logs)]}}
    assert sorted((tmp_path / "ada").rglob("*")) == before
    [hook] = [json.loads(f"{{{line}}}") for line in lines if '"hooks"' in line]
    command = shlex.split(hook["hooks"]["SessionStart"][0]["hooks"][0]["command"])
    (folder := tmp_path / "tern/docs").mkdir(parents=True)
    brief = subprocess.run(command, cwd=folder, env=user, capture_output=True, text=True).stdout
    assert "tabs" in brief and "dark theme" not in brief


@pytest.mark.parametrize(
    ("sentence", "deed"),
    [
        ("- **Added a retry queue** for uploads.", "Added a retry queue for uploads"),
        ("Also fixed [the login page](https://a.b/1) title", "Fixed the login page title"),
        ("Added retry logic to `upload()`:", "Added retry logic to `upload()`"),
        ("Added `a_test.py` with three tests:", "Added `a_test.py` with three tests"),
        ("- The upload page now shows progress", "The upload page now shows progress"),
        ("Fixed the slow upload page by setting:", None),
        ("Added an upload test case that checks:", None),
        ("- **Search bar** - Filters by name and tag", None),
        ("| 2 | Added a retry queue for uploads |", None),
        ("Added a retry queue for uploads (see the", None),
        ("Added the same retry logic to both handlers", None),
        ("Added `retry()` to both upload handlers", "Added `retry()` to both upload handlers"),
        ("The page now shows upload progress bars", None),
        ("Updated the plan to use a retry queue", None),
        ("- `TOKEN` variable passing the generated upload key", None),
        ("Line 12: Changed the default retry count", None),
        ("Filed as a medium priority upload ticket", None),
        ("Main had renamed the upload retry queue", None),
    ],
)
def test_a_deed_is_a_whole_sentence(sentence, deed):
    assert deed_in(sentence, 0, len(sentence)) == deed


def test_a_plan_that_is_handed_over_gives_no_rows(memory):
    plan = f"{PLAN}\n\nI added the queue yesterday. Our database is Postgres."
    memory.add([{"role": "user", "content": plan}], project="tern")
    assert not memory.timeline() + memory.facts()


@pytest.mark.parametrize(
    ("question", "value"),
    [
        ("Which branch were we on on 3 March?", "fix/tides"),
        ("On which branch did we cache the moon tables?", "fix/tides"),
        ("Which commit cached the moon tables?", "5d6e7f8"),
        ("What is the number of the PR we opened to speed up the page?", "#12"),
        ("On how many different days did we work on the tides?", 1),
        (
            "What feature were we working on on 4 March?",
            "I added a dark theme to the settings page",
        ),
        ("Which PR added the dark theme?", None),
        ("When did we add a --dark flag to the settings page?", None),
    ],
)
def test_the_logs_records_answer(worked, question, value):
    answer = worked.ask(question, now="2025-03-11")
    assert answer.value == value
    assert value is None or worked.sql(answer.sql).rows[0][0] == value


def test_a_deed_that_gave_no_row_is_found_in_its_report(worked):
    assert not worked.timeline(about="lodash")
    answer = worked.ask("When did we remove the unused lodash import?", now="2025-03-11")
    assert answer.value.best == date(2025, 3, 4)
