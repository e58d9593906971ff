import subprocess
import sys

import psutil
import pytest
from chats import tell

from yester.cli.terminal import table
from yester.errors import InputError

PEAK = """
import psutil, resource, sys
from yester import InputError, Memory
from yester.upkeep.sandboxing import _end_idle
try:
    Memory().sql(sys.argv[1])
except InputError as error:
    print(error)
_end_idle()
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
print(peak * (1 if sys.platform == "darwin" else 1024) + psutil.Process().memory_info().rss)
"""


@pytest.mark.parametrize(
    "query",
    [
        "FROM range(10000000000)",
        "SELECT repeat('x', 10000) || i FROM range(900000) t(i)",
        "SELECT repeat('x', 3000000) || i FROM range(5000) t(i)",
        "SELECT repeat('x', 50000000)",
        "SELECT replace(repeat('x', 100000), 'x', repeat('y', 30000))",
        "SELECT range(60000000)",
        "SELECT {'all': [range(2000000)]}",
    ],
)
def test_a_huge_result_is_refused_within_the_memory_limit(memory, query):
    tell(memory, "2024-03-02", "Hello.")
    done = subprocess.run([sys.executable, "-c", PEAK, query], capture_output=True, text=True)
    refusal, peak = done.stdout.splitlines()
    assert "over the limit" in refusal
    assert int(peak) < 2_000_000_000


def test_a_result_within_the_limits_comes_whole(memory):
    tell(memory, "2024-03-02", "Hello.")
    assert len(memory.sql("SELECT i, i::TEXT FROM range(1000000) t(i)").rows) == 1_000_000
    [[said_at, nested]] = memory.sql("SELECT said_at, {'a': [1, NULL]} FROM turns").rows
    assert (said_at.isoformat(), nested) == ("2024-03-02T12:00:00+00:00", {"a": [1, None]})


def test_a_query_that_duckdb_does_not_end_is_ended(memory, monkeypatch):
    tell(memory, "2024-03-02", "Hello.")
    monkeypatch.setattr("yester.upkeep.sandboxing._GRACE_SECONDS", -29)
    with pytest.raises(InputError, match="limit of 30 seconds"):
        memory.sql("SELECT levenshtein(repeat('a', 900000), repeat('b', 900000))")


def test_queries_share_one_process_and_outlive_its_death(memory):
    def sandboxes():
        return [p for p in psutil.Process().children() if "yester.upkeep.sandbox" in p.cmdline()]

    tell(memory, "2024-03-02", "Hello.")
    assert memory.sql("SELECT text FROM turns").rows == [["Hello."]]
    [first] = sandboxes()
    assert memory.sql("SELECT count(*) FROM duckdb_tables()").rows == [[0]]
    assert sandboxes() == [first]
    first.kill()
    first.wait()
    assert memory.sql("SELECT 1").rows == [[1]]


def test_one_long_cell_does_not_pad_every_row():
    lines = table([["x" * 100_000, 1], ["y", 2]])
    assert (len(lines[0]), len(lines[1]) < 200) == (100_003, True)
