"""Forgetting everything, where the record cannot be read."""

import duckdb
import pytest
from chats import files_with, tell

from yester import Memory, StoreError
from yester.store.meta import write_meta
from yester.upkeep.status import DAMAGE


def scramble(path):
    whole = path.read_bytes()
    path.write_bytes(whole[:20_000] + b"x" * (len(whole) - 20_000))


def drop_table(path):
    with duckdb.connect(path) as connection:
        connection.execute("DROP TABLE turns")


@pytest.mark.parametrize("damage", [scramble, drop_table, lambda path: path.unlink()])
def test_a_damaged_space_goes_with_its_notes(memory, home, tmp_path, damage):
    tell(memory, "2024-03-02", "I moved to Lyon yesterday.")
    brief, *_ = memory.write_brief(tmp_path / "brief")
    brief.write_text(f"My own line.\n{brief.read_text()}")
    damage(home / "spaces/default/record.duckdb")
    with pytest.raises(DAMAGE):
        Memory().forget(text="Lyon")
    assert "damaged" in Memory().forget(all=True, dry_run=True).unreached[0]
    assert (home / "spaces/default").exists() and files_with(tmp_path / "brief", "lyon")
    assert "damaged" in Memory().forget(all=True).unreached[0]
    assert not (home / "spaces/default").exists() and not files_with(tmp_path, "lyon")
    assert brief.read_text() == "My own line.\n"


def test_a_space_of_a_newer_format_is_not_taken_for_damaged(memory):
    tell(memory, "2024-03-02", "Hello.")
    with memory._space.writing() as connection:
        write_meta(connection, format="999")
    with pytest.raises(StoreError, match="Upgrade"):
        Memory().forget(all=True)
    assert memory.exists
