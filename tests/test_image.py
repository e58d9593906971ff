"""A new process that maps a space's image sees what the record holds, and nothing forgotten."""

import shutil

import pytest
from chats import chat, files_with, session, write
from test_live import SAID, seen_by

from yester import Memory, StoreError
from yester.query.search import archive, imaging
from yester.store import image, index


@pytest.fixture
def memory(monkeypatch, tmp_path):
    """Its image has the first five exchanges."""
    monkeypatch.setattr(imaging, "MOST_BEHIND", 5)
    memory = Memory(timezone="UTC")
    told = (session(day, f"2024-{day}", *texts) for day, *texts in SAID[:5])
    assert memory.consolidate(write(tmp_path / "a.jsonl", *told)).warnings == []
    return memory


@pytest.fixture
def turns_read(monkeypatch):
    """How many each look at the record gave."""
    counts, original = [], archive.read_additions

    def read(*given):
        additions = original(*given)
        counts.append(additions and len(additions.turns))
        return additions

    monkeypatch.setattr(archive, "read_additions", read)
    return counts


def images(home):
    return list(home.rglob("*.image"))


def add_the_rest(memory):
    for day, *texts in SAID[5:]:
        memory.add(chat(*texts), said_at=f"2024-{day}T12:00:00", metadata={"late": True})


def test_only_what_came_after_it_is_read(memory, home, turns_read):
    add_the_rest(Memory())
    filters = ({}, {"where": {"late": True}})
    mapped = [seen_by(Memory(), **only) for only in filters]
    [path] = images(home)
    path.unlink()
    assert mapped == [seen_by(Memory(), **only) for only in filters]
    assert turns_read == [4, 4, 14, 14]
    assert "Porto" in mapped[0][0][0].text


def test_a_reader_that_began_with_it_follows_writes(memory, home):
    reader = Memory()
    reader.recall("the van")
    add_the_rest(reader)
    images(home)[0].unlink()
    assert seen_by(reader) == seen_by(Memory())


def test_adds_alone_keep_it_near(memory, home, monkeypatch, turns_read):
    monkeypatch.setattr(index, "MOST_WAITING", 1)
    for number in range(3):
        memory.add(chat(f"Any tip number {number}?", "Rest."))
    turns_read.clear()
    assert Memory().search("tip number 2")[0].text == "Any tip number 2?"
    assert (turns_read, len(images(home))) == ([0], 1)


def test_forgotten_text_leaves_it(memory, home, monkeypatch):
    [path] = images(home)
    assert path in files_with(home, "quillfeather")
    generation, tables = memory._space.generation, archive.whole_archive(memory._space).tables()
    Memory().forget(text="van")
    # As a run would that had loaded the space just before.
    image.write_image(memory._space, generation, tables)
    assert files_with(home, "quillfeather") == files_with(home, "quillfeath") == []
    memory.consolidate()
    assert len(images(home)) == 1
    assert files_with(home, "quillfeath") == []


def test_a_correction_outdates_it(memory):
    [sold] = memory.timeline(about="van")
    memory.correct(sold.id, date="2024-02-01")
    assert str(Memory().when("sold the van").value) == "2024-02-01"


@pytest.mark.parametrize("share", [0, 0.001, 0.3, 0.999])
def test_one_that_is_cut_short_is_passed_over_and_remade(memory, home, share):
    expected, [path] = seen_by(Memory()), images(home)
    whole = path.read_bytes()
    path.unlink()
    path.write_bytes(whole[: int(share * len(whole))])
    assert seen_by(Memory()) == expected
    Memory().consolidate()
    assert path.stat().st_size == len(whole)


def test_an_older_copy_of_the_record_decides(memory, home, tmp_path, monkeypatch):
    record = home / "spaces/default/record.duckdb"
    shutil.copy(record, tmp_path / "backup")
    later = (
        session(f"s{n}", f"2024-05-1{n}", "I bought a kayak today.", "Nice.") for n in range(3)
    )
    memory.consolidate(write(tmp_path / "b.jsonl", *later))
    assert files_with(home / "spaces/default/index", "kayak")
    shutil.copy(tmp_path / "backup", record)
    assert "kayak" not in Memory().recall("kayak").text
    monkeypatch.setattr(imaging, "MOST_BEHIND", 100)
    Memory().add(chat("I found a fossil.", "Which?"))
    (tmp_path / "b.jsonl").rename(tmp_path / "c.jsonl")
    Memory().consolidate(tmp_path / "c.jsonl")
    assert Memory().search("fossil")[0].text == "I found a fossil."


def test_the_doctor_finds_a_changed_byte(memory, home):
    [path] = images(home)
    assert (memory.doctor(), path.stat().st_mode & 0o777) == ([], 0o600)
    path.write_bytes(path.read_bytes().replace(b"Quillfeather", b"Quillfeathex"))
    assert "image" in str(Memory().doctor())
    Memory().rebuild()
    assert Memory().doctor() == []
    assert "Quillfeather" in Memory().recall("van insurance").text


def test_forgetting_while_it_is_written_leaves_nothing(memory, home, monkeypatch):
    original = image._write
    monkeypatch.setattr(image, "_write", lambda *a: (Memory().forget(text="van"), original(*a)))
    imaging.renew_image(memory._space)
    assert files_with(home, "quillfeath") == images(home) == []


@pytest.mark.parametrize("role", ["user", "assistant"])
def test_a_space_with_no_rows_has_one_too(memory, home, tmp_path, role, turns_read):
    messages = [{"role": role, "content": f"Which is tip {number}?"} for number in range(6)]
    other = Memory(space="other")
    other.consolidate(write(tmp_path / "b.jsonl", {"id": "b", "messages": messages}))
    assert Memory(space="other").search("tip 4")[0].text == "Which is tip 4?"
    assert turns_read == [6, 0]
    later = Memory(space="other")
    later.search("tip")
    later.add(chat("I sold the van yesterday."))
    assert later.when("sold the van").status == "answered"


def test_a_missing_index_is_an_error_all_the_same(memory, home):
    shutil.rmtree(images(home)[0].with_name("turns.lance"))
    with pytest.raises(StoreError, match="rebuild"):
        Memory().recall("the van")


def test_a_run_that_cannot_write_it_warns(memory, home):
    [path] = images(home)
    path.unlink()
    (path / "in the way").mkdir(parents=True)
    report = memory.consolidate()
    assert report.ok
    assert "slow to open" in report.warnings[0]
    assert "Quillfeather" in Memory().recall("van insurance").text
