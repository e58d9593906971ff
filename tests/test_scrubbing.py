"""A forget that is cut short, or that meets another, still ends with the text in no file."""

import pytest
from chats import files_with, tell

from yester import Memory
from yester.store import Space
from yester.store.meta import write_meta
from yester.upkeep import scrubbing


@pytest.fixture
def told(memory):
    tell(memory, "2024-03-02", "I moved to Lyon yesterday.")
    tell(memory, "2024-03-05", "I adopted a quokka today.")
    return memory


def test_notes_are_clean_before_the_mark_is_cleared(told, tmp_path, monkeypatch):
    def rewrite_and_look(space, **meta):
        rewrite(space, **meta)
        left.append(files_with(tmp_path / "brief", "lyon"))

    told.write_brief(tmp_path / "brief")
    assert files_with(tmp_path / "brief", "lyon")
    rewrite, left = Space.rewrite, []
    monkeypatch.setattr(Space, "rewrite", rewrite_and_look)
    told.forget(text="Lyon")
    assert (left, told.check_brief()) == ([[]], [])


def test_one_forget_does_not_clear_the_mark_of_another(told, home, monkeypatch):
    def rewrite_after_a_killed_forget(space, **meta):
        with monkeypatch.context() as killed:
            killed.setattr("yester.upkeep.forgetting.settle", lambda *_: {})
            Memory().forget(text="quokka")
        rewrite(space, **meta)

    rewrite = Space.rewrite
    with monkeypatch.context() as meeting:
        meeting.setattr(Space, "rewrite", rewrite_after_a_killed_forget)
        told.forget(text="Lyon")
    assert scrubbing.is_due(told._space) and told.doctor()
    tell(told, "2024-03-06", "Hello there.")
    assert not (scrubbing.is_due(told._space) or told.doctor() or files_with(home, "quokka"))


def test_the_marks_of_the_first_release_keep_their_meaning(told):
    for mark in ("done", "due"):
        with told._space.writing() as connection:
            write_meta(connection, scrub=mark)
        assert scrubbing.is_due(told._space) == (mark == "due")
    told.consolidate()
    assert not scrubbing.is_due(told._space)
