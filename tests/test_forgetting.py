import json
import shutil
import unicodedata

import pytest
from chats import chat, files_with, session, spans, stored, tell, unpacked, write
from scripted import Response, event, fact, rows

from yester import Memory, YesterError
from yester.store import space_names
from yester.store.locks import locked
from yester.upkeep.phrases import SoughtWords


@pytest.mark.parametrize(
    ("words", "found", "spared"),
    [
        ("Ann", ["ANN's", "ann1985@x.org", "我和Ann去"], ["planned", "cannot", "Anne", "Anna and"]),
        ("plan", ["plans", "planned", "planning"], ["plane", "planet", "planes"]),
        ("cities", ["city", "the city's"], ["citizen"]),
        ("moved", ["move", "moving"], ["movie"]),
        ("universe", ["universes"], ["university"]),
        (
            "Zoë Müller",
            [
                unicodedata.normalize("NFD", "Zoë Müller"),
                "**Zoë** Müller",
                "zoe_muller",
                "ZoeMuller",
            ],
            ["Zoë and Müller"],
        ),
        ("Straße", ["STRASSE"], ["Straßenbahn"]),
        ("東京", ["私は東京に住む"], ["京都"]),
        ("서울", ["서울에서"], ["서귀포"]),
        ("C++", ["I like c++."], ["plan C"]),
        ("555 1234", ["555-1234", "5551234"], ["555 12345"]),
        ("a part", ["a  part"], ["apart"]),
        (".*", ["grep .* x"], ["anything"]),
    ],
)
def test_words_are_sought_whole_in_any_spelling(words, found, spared):
    assert list(filter(SoughtWords(words).is_in, found + spared)) == found


def test_the_reply_goes_too_also_when_it_comes_later(memory, tmp_path):
    texts = ["Hello.", "Hi.", "I have diabetes.", "Being diabetic is hard.", "Thanks.", "Welcome."]
    for name, length in (("whole", 6), ("cut", 3)):
        memory.consolidate(write(tmp_path / "a.jsonl", session(name, None, *texts[:length])))
    assert memory.forget(text="diabetes").turns == 3
    memory.consolidate(write(tmp_path / "a.jsonl", session("cut", None, *texts)))
    assert stored(memory) == [[*texts[:2], *texts[4:]]] * 2


@pytest.mark.parametrize("opening", ["Hello.", "I met Zoë Müller today."])
def test_a_session_loses_a_forgotten_name_for_good(memory, tmp_path, opening):
    def source(*more):
        return write(tmp_path / "a.jsonl", session("zoe-muller", "2024-03-01", opening, *more))

    memory.consolidate(source("Hi."))
    memory.forget(text="Zoë Müller")
    for more in (["Hi.", "I dug a pond."], ["Hi.", "I dug a pond.", "Nice."]):
        assert memory.consolidate(source(*more)).turns == 1
    assert len(stored(memory)) == 1
    assert "ller" not in unpacked(memory)


def test_a_folder_that_cannot_be_written_is_named_and_holds_up_nothing(memory, home, tmp_path):
    tell(memory, "2024-03-01", "I moved to Zanthorbia today.")
    for name in ("broken", "sound"):
        memory.write_brief(tmp_path / name)
    (tmp_path / "broken/.MEMORY.md.draft").mkdir()
    with pytest.raises(YesterError, match="broken"):
        memory.forget(text="Zanthorbia")
    assert files_with(home, "zanthorb") == files_with(tmp_path / "sound", "zanthorb") == []
    report = memory.consolidate()
    assert report.ok and "broken" in report.warnings[0]
    (tmp_path / "broken/.MEMORY.md.draft").rmdir()
    assert memory.forget(text="Zanthorbia").unreached == files_with(tmp_path, "zanthorb") == []


def test_it_says_what_it_could_not_reach(memory, tmp_path):
    memory.consolidate(write(tmp_path / "a.json", chat("I moved.")))
    memory.write_brief(tmp_path / "notes")
    shutil.move(tmp_path / "notes", tmp_path / "moved")
    undated, folder = memory.forget(before="2030-01-01").unreached
    assert "no time stay: 1" in undated
    assert str(tmp_path / "notes") in folder


def test_only_the_forgotten_turns_rejected_rows_go(scripted):
    scripted.say(
        rows(
            fact("I saw Zanthorbia", "sister", "Beatrix"),
            fact("I sold the van", "brother", "Gustav", turn=2),
        )
    )
    memory = Memory(timezone="UTC", model="m", base_url=scripted.url)
    tell(memory, "2024-03-01", "I saw Zanthorbia.", "Oh.", "I sold the van.")
    memory.forget(text="Zanthorbia")
    [[row]] = memory.sql("SELECT row FROM rejections").rows
    assert "Gustav" in row
    assert "beatrix" not in unpacked(memory)


def test_forgetting_everything_removes_the_space_and_its_name(home, tmp_path):
    memory = Memory(space="ilka", timezone="UTC")
    path = write(tmp_path / "a.jsonl", session("s", "2024-03-01", "I sold the van today."))
    memory.consolidate(path)
    memory.forget(all=True)
    assert (space_names(home), memory.exists) == ([], False)
    assert list(home.rglob("*ilka*")) == files_with(home, "ilka") == []
    assert memory.consolidate(path).turns == 0
    tell(memory, "2024-03-05", "I dug a pond today.")
    assert spans(memory) == [("dug a pond", "2024-03-05")]


@pytest.mark.parametrize("stage", ["yester.ingest.run.rederive_all", "yester.ingest.run.tidy"])
def test_an_import_is_whole_or_not_at_all(memory, home, tmp_path, monkeypatch, stage):
    def killed(*_):
        raise KeyboardInterrupt

    tell(memory, "2024-03-01", "I sold the van today.")
    with (tmp_path / "export.jsonl").open("w", encoding="utf-8") as out:
        memory.export(out)
    copy = Memory(space="copy")
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(stage, killed)
        # A kill leaves no time to clear up.
        patch.setattr("yester.store.space.shutil.rmtree", lambda *_, **__: None)
        copy.import_(tmp_path / "export.jsonl")
    assert space_names(home) == ["default"]
    copy.import_(tmp_path / "export.jsonl")
    assert (spans(copy), copy.doctor()) == (spans(memory), [])


def test_no_lock_is_held_while_an_embedding_server_is_called(scripted, home, monkeypatch):
    monkeypatch.setattr("yester.store.locks.WAIT_SECONDS", 1)
    blocked, embedded = [], []

    def answer(request):
        if "input" not in request.body:
            told = fact("I live in Graz", "home", "Graz", questions=["Is Graz near Zanthorbia?"])
            return rows(told, event("I sold the van today", "sold the van", "today"))
        try:
            with locked(home / "spaces/default", exclusive=True):
                embedded.extend(request.body["input"])
        except YesterError:
            blocked.append(request.body["input"])
        texts = enumerate(request.body["input"])
        data = [{"index": i, "embedding": [1, len(text), 3]} for i, text in texts]
        return Response(json.dumps({"data": data}).encode())

    scripted.say(answer)
    memory = Memory(timezone="UTC", model="m", base_url=scripted.url, embedding_model="e")
    tell(memory, "2024-03-01", "I live in Graz. I sold the van today.", "Oh.", "Zanthorbia!")
    embedded.clear()
    memory.forget(text="Zanthorbia")
    assert "user home Graz" in embedded
    memory.correct(memory.timeline()[0].id, status="cancelled")
    memory.rebuild()
    assert blocked == []
    assert [each.value for each in memory.facts()] == ["Graz"]
