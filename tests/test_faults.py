"""Kills, a full disk, two writers and Ctrl-C. `--kills 200` is the long version."""

import multiprocessing
import random
import resource
import shutil
import signal
import subprocess
import time

import pytest
from chats import contents, files_with, running, session, write
from scripted import Response

from yester import Memory, YesterError

WORD = "zanthorbia"
OLD = [
    session(f"old{n}", f"2024-01-{n + 10}", f"I bought {n + 2} hens today. I live in Graz.")
    for n in range(4)
]
OLD.append(
    session(
        "secret", "2024-02-02", "I moved to Zanthorbia yesterday.", "Nice.", "I met Ilka today."
    )
)
NEW = [
    session(f"new{n}", f"2024-03-{n + 10}", f"I sold {n + 2} goats yesterday.") for n in range(9)
]
OPERATIONS = ("consolidate", "forget", "rebuild")


def operate(home, operation, started=None, largest_file=None):
    from yester.ingest import extracting

    memory = Memory(home)
    memory.recall("load everything, so that the kill lands in the work")
    if started:
        extracting.BATCH_SESSIONS = 3
        started.set()
    if largest_file:
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (largest_file, largest_file))
    try:
        if operation == "consolidate":
            memory.consolidate(home.parent / "new.jsonl")
        elif operation == "forget":
            memory.forget(text=WORD)
        else:
            memory.rebuild()
    except YesterError:
        if not largest_file:
            raise
        raise SystemExit(3) from None


@pytest.fixture
def trial(tmp_path):
    """Starts an operation on a fresh copy of one space, in a process of its own."""
    Memory(tmp_path / "start", timezone="UTC").consolidate(write(tmp_path / "old.jsonl", *OLD))
    write(tmp_path / "new.jsonl", *NEW)
    # LanceDB itself cannot be forked, but most of the time that it takes to import can be.
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["lance_namespace", "pytest", "wordfreq", "yester.dates"])

    def start(operation, processes=1, **options):
        home = tmp_path / "copy"
        shutil.rmtree(home, ignore_errors=True)
        shutil.copytree(tmp_path / "start", home)
        events = [context.Event() for _ in range(processes)]
        children = [
            context.Process(target=operate, args=(home, operation, e), kwargs=options)
            for e in events
        ]
        for child in children:
            child.start()
        assert all(event.wait(120) for event in events)
        return home, *children

    return start


def undisturbed(trial, operation):
    home, child = trial(operation)
    started = time.monotonic()
    child.join()
    assert child.exitcode == 0
    return time.monotonic() - started, contents(Memory(home))


def check_recovery(home, operation, expected):
    memory = Memory(home)
    assert len(memory.timeline(about="hens")) == 4
    operate(home, operation) if memory._space.index.exists else memory.rebuild()
    if operation == "forget":
        memory.forget(text=WORD)
        assert files_with(home, WORD) == []
    assert contents(memory) == expected
    assert memory.doctor() == []


@pytest.mark.parametrize("operation", OPERATIONS)
def test_a_kill_at_any_moment_loses_nothing(trial, operation, request):
    seconds, expected = undisturbed(trial, operation)
    chance, killed = random.Random(operation), 0
    while killed < -(-request.config.getoption("kills") // len(OPERATIONS)):
        home, child = trial(operation)
        time.sleep(chance.uniform(0, seconds))
        child.kill()
        child.join()
        killed += child.exitcode == -signal.SIGKILL
        check_recovery(home, operation, expected)


@pytest.mark.parametrize("operation", OPERATIONS)
def test_a_failed_write_is_an_error_and_loses_nothing(trial, operation):
    _, expected = undisturbed(trial, operation)
    for largest_file in (1000, 60_000):
        home, child = trial(operation, largest_file=largest_file)
        child.join()
        assert child.exitcode == 3 or (child.exitcode == 0 and largest_file > 1000)
        check_recovery(home, operation, expected)


def test_two_writers_at_once(trial):
    _, expected = undisturbed(trial, "consolidate")
    home, *children = trial("consolidate", processes=2)
    for child in children:
        child.join()
    assert [child.exitcode for child in children] == [0, 0]
    assert contents(Memory(home)) == expected


def test_ctrl_c_stops_cleanly_during_a_model_call(scripted, tmp_path):
    scripted.say(Response(delay=300))
    path = write(tmp_path / "a.jsonl", *NEW)
    with running(
        "consolidate", path, "--model", "m", "--base-url", scripted.url, stderr=subprocess.PIPE
    ) as process:
        while not scripted.requests and process.poll() is None:
            time.sleep(0.05)
        # No lock is held across the call.
        assert Memory().status().sessions["pending"] == len(NEW)
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 130
        assert "Traceback" not in process.stderr.read()
    assert Memory().consolidate().done == len(NEW)
