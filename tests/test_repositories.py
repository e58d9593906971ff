"""Folders that the logs show to be one repository are one project."""

import pytest
from chats import write
from test_work import log

from yester import Memory
from yester.formats import read_files
from yester.formats.repositories import projects_at

PUSHED = ("Bash", {"command": "git push"}, "To github.com:ada/tern.git\n * [new branch] a -> a")
OTHER = ("Bash", {"command": "git fetch"}, "From https://github.com/ada/skua")
ELSEWHERE = ("Bash", {"command": "cd ../tern && git push"}, PUSHED[2])
HISTORY = ("Bash", {"command": "git log --oneline"}, "1a2b3c4 Cache the tide tables")
LISTED = (
    "Bash",
    {"command": "git worktree list"},
    "/src/tern  1a2b3c4 [main]\n/src/fix   5d6e7f8 [fix]",
)


def write_folders(tmp_path, folders):
    for at, (folder, steps) in enumerate(folders.items()):
        lines = log(str(at), "2025-03-03", ("user", "Hello"), *steps, folder=folder)
        write(tmp_path / "logs" / f"{at}.jsonl", *lines)
    return tmp_path / "logs"


@pytest.mark.parametrize(
    ("folders", "projects"),
    [
        ({"/src/tern": [], "/src/tern/web/ui": []}, "tern tern"),
        ({"/src/tern/web": [PUSHED]}, "tern"),
        ({"/src/fix": [PUSHED], "/src/tern": [PUSHED]}, "tern tern"),
        ({"/src/fix": [HISTORY], "/src/tern": [HISTORY, PUSHED]}, "tern tern"),
        ({"/src/fix": [LISTED]}, "tern"),
        ({"/src/fix": [], "/src/tern": [LISTED]}, "tern tern"),
        ({"/src/tern": [], "/src/tern-web": []}, "tern tern-web"),
        ({"/src/tern": [PUSHED], "/src/tern/skua": [OTHER]}, "tern skua"),
        ({"/src/tern": [PUSHED, HISTORY], "/src/skua": [OTHER, HISTORY]}, "tern skua"),
        ({"/src/tern": [PUSHED], "/src/skua": [ELSEWHERE]}, "tern skua"),
    ],
)
def test_git_shows_a_folders_repository(tmp_path, folders, projects):
    read = read_files([write_folders(tmp_path, folders)])
    assert [each.project for each in read] == projects.split()


def test_a_worktree_is_stored_under_what_another_log_shows(memory, tmp_path):
    memory.consolidate(write_folders(tmp_path, {"/src/fix": [], "/src/tern": [LISTED]}))
    assert [project for [project] in memory.sql("SELECT project FROM sessions").rows] == [
        "tern"
    ] * 2


def test_an_excluded_folder_stays_out_though_it_joins_a_repository(home, tmp_path):
    home.mkdir(exist_ok=True)
    (home / "yester.toml").write_text('exclude_projects = ["diary"]')
    memory = Memory(timezone="UTC")
    memory.consolidate(write_folders(tmp_path, {"/src/tern": [], "/src/tern/diary": []}))
    assert memory.sql("SELECT count(*) FROM sessions").rows[0][0] == 1


def test_a_folder_of_repositories_is_none_itself(tmp_path):
    logs = write_folders(tmp_path, {"/src": [], "/src/tern": []})
    (logs / "0.jsonl").write_text((logs / "0.jsonl").read_text().replace("fix/tides", ""))
    assert [each.project for each in read_files([logs])] == ["src", "tern"]


def test_codex_names_its_remote(tmp_path):
    git = {"branch": "main", "repository_url": "git@github.com:ada/tern.git"}
    meta = {"id": "c", "timestamp": "2025-03-03T10:00:00Z", "cwd": "/src/tern/web", "git": git}
    said = {"type": "event_msg", "payload": {"type": "user_message", "message": "Hello"}}
    path = write(tmp_path / "a.jsonl", {"type": "session_meta", "payload": meta}, said)
    assert [each.project for each in read_files([path])] == ["tern"]


def test_a_worktree_on_this_machine_leads_to_its_repository(tmp_path):
    (tmp_path / "main/.git").mkdir(parents=True)
    (tmp_path / "main/.git/config").write_text('[remote "origin"]\n\turl = git@a.b:ada/tern.git\n')
    (tmp_path / "fix/web").mkdir(parents=True)
    (tmp_path / "fix/.git").write_text(f"gitdir: {tmp_path}/main/.git/worktrees/fix\n")
    assert projects_at(tmp_path / "fix/web")[:4] == ["web", "fix", "tern", "main"]
