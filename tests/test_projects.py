"""Projects and metadata: where sessions get them, and what they keep apart."""

import io
import json

import pytest
from chats import chat, run, session, unpacked, write

from yester import InputError, Memory, NotFoundError
from yester.formats import project_of, read_files
from yester.query.browsing import known_project
from yester.query.focusing import focused
from yester.query.search.ledger import Ledger

NOW = "2025-04-01"
SESSIONS = [
    session("a", "2025-03-03", "Our database is Postgres. I live in Graz.")
    | {"project": "tern", "metadata": {"channel": "web", "a/b~*": 1, "paid": True}},
    session("b", "2025-03-10", "Our database is SQLite. We released version 2 yesterday.")
    | {"project": "heron", "metadata": {"channel": "mail"}},
    session("c", "2025-03-10", "We released version 2 yesterday.", "The kestrel build is green.")
    | {"project": "tern"},
    session("d", "2025-03-20", "I moved to Porto yesterday.") | {"project": "heron"},
]


@pytest.fixture(scope="module")
def filled(tmp_path_factory):
    folder = tmp_path_factory.mktemp("projects")
    memory = Memory(folder / "home", timezone="UTC", model="builtin")
    memory.consolidate(write(folder / "chats.jsonl", *SESSIONS))
    return memory


def held(memory, **only):
    return {(f.value, f.project) for f in memory.facts(**only) if not f.superseded}


@pytest.mark.parametrize(
    ("folder", "project"),
    [
        ("/Users/ada/src/tern", "tern"),
        ("/Users/ada/src/tern/", "tern"),
        ("C:\\Users\\ada\\src\\tern", "tern"),
        ("/home/ada/tern/.worktrees/ada/fix-login", "tern"),
        ("/home/ada/tern/.claude/worktrees/quiet-owl", "tern"),
        ("/home/ada/tern.worktrees/fix", "tern"),
        ("/home/ada/.codex/worktrees/1f3a/tern", "tern"),
        ("/home/ada/worktrees/tern", "tern"),
        ("/home/ada", None),
        ("/", None),
        (7, None),
    ],
)
def test_a_folder_names_its_repository(folder, project):
    assert project_of(folder) == project


def test_each_agents_log_gives_its_project(tmp_path):
    time, words = "2025-03-03T10:00:00Z", {"role": "user", "content": "Hello"}
    line = {"type": "user", "sessionId": "s", "timestamp": time, "message": words}
    write(tmp_path / "a.jsonl", line | {"cwd": "/src/one"}, line | {"cwd": "/src/one/docs"})
    write(
        tmp_path / "b.jsonl",
        {"type": "session_meta", "payload": {"id": "c", "timestamp": time, "cwd": "/src/two"}},
        {"type": "event_msg", "payload": {"type": "user_message", "message": "Hello"}},
    )
    gemini = {"sessionId": "g", "startTime": time, "messages": [{"type": "user", "content": "Hi"}]}
    chats = write(tmp_path / "c/chats/session.json", gemini)
    (tmp_path / "c/.project_root").write_text("/src/three\n")
    read = read_files([tmp_path / "a.jsonl", tmp_path / "b.jsonl", chats])
    assert [each.project for each in read] == ["one", "two", "three"]


def test_facts_hold_in_their_project_and_the_persons_everywhere(filled):
    assert held(filled) == {("Postgres", "tern"), ("SQLite", "heron"), ("Porto", None)}
    assert held(filled, project="Tern") == {("Postgres", "tern"), ("Porto", None)}


def test_events_of_two_projects_are_two(filled):
    assert sorted(event.project for event in filled.timeline(about="released")) == ["heron", "tern"]
    assert {event.project for event in filled.timeline(project="tern")} == {"tern"}


def test_questions_see_one_project(filled):
    def ask(question, project):
        return filled.ask(question, now=NOW, project=project).value

    assert ask("What is our database?", "tern") == "Postgres"
    assert ask("What is our database?", "heron") == "SQLite"
    assert ask("Where do I live now?", "tern") == "Porto"
    assert filled.when("released version 2", where={"channel": "web"}).status == "unknown"


@pytest.mark.parametrize(
    ("question", "favour", "project", "left"),
    [
        ("What is our database in tern?", None, "tern", "What is our database?"),
        ("What is heron's database?", "tern", "heron", "What is our database?"),
        ("In the tern repo, what broke?", None, "tern", "what broke?"),
        ("What did I do on tern last week?", None, "tern", "What did I do last week?"),
        ("When did I see a heron?", None, None, "When did I see a heron?"),
        ("What broke?", "tern", "tern", "What broke?"),
        ("Is tern older than heron?", "tern", None, "Is tern older than heron?"),
    ],
)
def test_a_question_that_names_a_project_is_put_to_it(filled, question, favour, project, left):
    resources, words = focused(filled._narrowed({"favour": favour}), question)
    assert (resources.within.project, words) == (project, left)


def test_a_project_is_forgotten_for_good(memory, tmp_path):
    memory.consolidate(write(tmp_path / "chats.jsonl", *SESSIONS))
    assert memory.forget(project="Tern").sessions == 2
    assert memory.forget(project="tern").sessions == 0
    memory.consolidate(write(tmp_path / "copy.jsonl", *SESSIONS))
    assert [each.name for each in memory.projects()] == ["heron"]
    assert "postgres" not in unpacked(memory)
    with pytest.raises(NotFoundError):
        memory.forget(project="trn")
    memory.forget(text="heron")
    memory.forget(text="mail")
    assert "heron" not in unpacked(memory) and "mail" not in unpacked(memory)
    assert memory.forget(id=memory.facts(about="SQLite")[0].id).turns == 1
    assert sum(day.events for day in memory.event_counts()) == len(memory.timeline()) == 1


def test_recall_sees_one_project_and_names_it(filled):
    text = filled.recall("Which database, and is the kestrel build green?", project="heron").text
    assert "# Conversation in heron" in text and "SQLite" in text
    assert "Postgres" not in text and "kestrel" not in text
    assert not filled.recall("Which database?", project="new").passages
    assert "SQLite" not in filled.brief(project="tern").text


@pytest.mark.parametrize(
    ("where", "projects"),
    [
        ({"channel": "web"}, ["tern"]),
        ({"channel": ["web", "mail"]}, ["heron", "tern"]),
        ({"channel": "web", "paid": False}, []),
        ({"a/b~*": 1, "paid": True}, ["tern"]),
        ({"a/b~*": "1"}, []),
        ({"*": "web"}, []),
        ({"channel": "web' OR true --"}, []),
    ],
)
def test_where_matches_metadata(filled, where, projects):
    assert sorted(each.project for each in filled.search("database", where=where)) == projects
    assert sorted(each.project for each in filled.facts(about="database", where=where)) == projects


def test_a_narrowed_read_loads_nothing_again(filled, monkeypatch):
    filled.search("database")
    monkeypatch.setattr(Ledger, "__init__", None)
    assert filled.search("database", project="tern")


@pytest.mark.parametrize("only", [{"project": " "}, {"where": "web"}, {"where": {"a": {"b": 1}}}])
def test_a_bad_filter_is_refused(filled, only):
    with pytest.raises(InputError):
        filled.timeline(**only)


def test_an_export_keeps_projects_and_metadata(filled, memory, tmp_path):
    filled.export(out := io.StringIO())
    (tmp_path / "export.jsonl").write_text(out.getvalue())
    memory.import_(tmp_path / "export.jsonl")
    assert held(memory) == held(filled)
    assert len(memory.search("database", where={"channel": "mail"})) == 1


def test_stored_sessions_get_their_project_when_read_again(filled, memory, tmp_path):
    path = tmp_path / "chats.jsonl"
    memory.consolidate(write(path, *(each | {"project": None} for each in SESSIONS)))
    assert held(memory) == {("SQLite", None), ("Porto", None)}
    assert memory.consolidate(write(path, *SESSIONS)).turns == 0
    assert (memory.facts(), memory.timeline()) == (filled.facts(), filled.timeline())
    assert memory.doctor() == filled.doctor()


def test_the_same_words_in_two_projects_are_two_sessions(memory):
    for project in ("tern", "heron", "tern"):
        memory.add(chat("Our database is Postgres."), said_at=f"{NOW}T10:00", project=project)
    assert {(each.name, each.sessions) for each in memory.projects()} == {("tern", 1), ("heron", 1)}


def test_metadata_adds_up_and_holds_no_secret(memory):
    memory.add(chat("Hello there"), session_id="s", metadata={"channel": "web", "turn": 1})
    memory.add(chat("Goodbye"), session_id="s", metadata={"turn": 2, "password": "Xk29-ffq0Lm"})
    [[stored]] = memory.sql("SELECT metadata FROM sessions").rows
    assert json.loads(stored) == {"channel": "web", "turn": 2, "password": "[REDACTED]"}
    assert "xk29" not in unpacked(memory)


def test_a_projects_name_is_found_without_the_turns(memory, tmp_path):
    memory.add([{"role": "user", "content": "Hello."}], project="Tern")
    with memory._space.writing() as connection:
        connection.execute("DROP TABLE turns")
    assert [known_project(memory._space, name) for name in ("tern", "trn")] == ["Tern", None]
    assert memory.project_at(tmp_path / "tern/src") == "tern"


def test_commands_take_a_project_and_refuse_a_mistyped_one(filled):
    home = filled._resources.settings.home
    assert "SQLite" not in run("facts", "--project", "tern", "--home", home).stdout
    assert "no project 'trn'" in run("facts", "--project", "trn", "--home", home).stderr
