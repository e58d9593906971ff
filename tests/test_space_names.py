import os
import shutil
import unicodedata
from pathlib import Path

import pytest
from chats import tell
from hypothesis import given
from hypothesis import strategies as st

from yester import InputError, Memory, NotFoundError, StoreError
from yester.store import Space, space_names
from yester.store.naming import folder_of

USER_IDS = [
    "auth0|64f1",
    "Ada.Lovelace+news@example.com",
    "ada",
    "Ada",
    "ADA",
    "../../outside",
    "/etc/passwd",
    "..",
    "C:\\Users\\ada",
    "nul",
    "ada ",
    "ada.",
    "it's -->",
    "Zoë",
    unicodedata.normalize("NFD", "Zoë"),
    "東" * 320,
]


def made(home, name):
    space = Space(home, name)
    space.create(timezone="UTC", date_order="MDY")
    return space


def test_any_user_id_has_a_folder_of_its_own_inside_the_home(home):
    folders = [made(home, name).folder for name in USER_IDS]
    assert space_names(home) == sorted(USER_IDS)
    assert sorted((home / "spaces").iterdir()) == sorted(folders)
    assert len({folder.name.casefold() for folder in folders}) == len(USER_IDS)
    assert [path.name for path in home.parent.iterdir()] == ["home"]


@given(st.text(min_size=1))
def test_a_folders_name_means_the_same_on_every_file_system(name):
    folder = folder_of(Path("no-home"), name)
    assert folder.parent == Path("no-home/spaces")
    assert folder.name.isascii() and folder.name == folder.name.lower().strip(". ")


def test_a_users_memory_is_kept_and_found_under_their_id(tmp_path):
    memory = Memory(space="auth0|64F1 it's", timezone="UTC")
    tell(memory, "2024-03-10", "I sold the van yesterday.")
    with (tmp_path / "out.jsonl").open("w") as out:
        memory.export(out)
    Memory(space="Copy/1").import_(tmp_path / "out.jsonl")
    assert space_names(tmp_path / "home") == ["Copy/1", "auth0|64F1 it's"]
    assert len(Memory(space="Copy/1").timeline()) == 1
    memory.forget(all=True)
    assert space_names(tmp_path / "home") == ["Copy/1"]


@pytest.mark.parametrize("name", ["", "  ", "a\nb", "a\x1b[2J", "a\0", "\ud800", "x" * 321])
def test_what_no_user_id_is_is_refused(home, name):
    with pytest.raises(InputError, match="cannot name a space"):
        Space(home, name)


@pytest.mark.parametrize("name", ["Work", "Zoë", "con", "ada@example.com"])
def test_a_folder_of_release_0_1_0_opens_as_before(home, name):
    made(home, "old").folder.rename(home / "spaces" / name)
    assert (Space(home, name).folder.name, Space(home, name).exists) == (name, True)
    assert (space_names(home), Space(home, name).label) == ([name], name)
    assert not Space(home, name.swapcase()).exists


def test_where_case_is_folded_another_spelling_is_still_another_space(home, monkeypatch):
    old = made(home, "old").folder.rename(home / "spaces/Ada")
    # As on a Mac: any spelling finds the folder, and a listing has only the true one.
    for spelling in ("ada", "ADA", "aDA"):
        if not old.with_name(spelling).exists():
            old.with_name(spelling).symlink_to(old)
    listed = Path.iterdir
    monkeypatch.setattr(Path, "iterdir", lambda at: (p for p in listed(at) if not p.is_symlink()))
    assert (Space(home, "Ada").folder, Space(home, "ada").exists) == (old, False)
    folder = made(home, "ada").folder
    shutil.rmtree(old)
    assert Space(home, "ada").folder == folder


def test_a_folders_name_does_not_open_it(home):
    folder = made(home, "auth0|64f1").folder
    assert Space(home, folder.name).is_unused


def test_a_folder_that_lost_its_name_is_listed_as_damaged(home):
    folder = made(home, "auth0|64f1").folder
    (folder / "name").unlink()
    assert (space_names(home), Space(home, "auth0|64f1").exists) == ([folder.name], True)
    with pytest.raises(StoreError, match="lost the file `name`"):
        Memory(space=folder.name).status()


@pytest.mark.parametrize("damage", [os.unlink, lambda path: path.write_text("no database")])
def test_a_damaged_space_is_not_a_new_one_and_its_error_has_no_path(home, damage):
    space = made(home, "ada")
    (space.folder / "index").mkdir()
    damage(space.folder / "record.duckdb")
    with pytest.raises(StoreError, match="'ada'") as failure:
        Memory(space="ada").recall("the van")
    assert str(home) not in str(failure.value)


def test_a_space_that_is_not_there_is_named_without_a_path(home):
    with pytest.raises(NotFoundError) as failure:
        Memory(space="nobody").status()
    assert (Space(home, "nobody").is_unused, str(home) in str(failure.value)) == (True, False)


def test_a_space_that_lost_its_index_is_not_unused(home):
    assert made(home, "ada").is_unused
    tell(Memory(space="ben"), "2024-03-10", "I sold the van yesterday.")
    shutil.rmtree(home / "spaces/ben/index")
    assert not Space(home, "ben").is_unused


def test_notes_are_written_again_for_a_name_that_would_end_their_stamp(tmp_path):
    memory = Memory(space="Ada Lovelace -->", timezone="UTC")
    tell(memory, "2024-03-10", "I live in Tartu.")
    assert memory.write_brief(tmp_path / "notes") == memory.write_brief(tmp_path / "notes")
    assert memory.check_brief() == []
