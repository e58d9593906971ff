"""Many threads add and read at once, from before the space exists."""

from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest
from chats import chat, stored

from yester import Memory

DEEDS = [
    ["sold the van", "painted the shed", "adopted a cat"],
    ["bought a boat", "visited Riga", "broke my wrist"],
    ["signed the lease", "ran a marathon", "repaired the loom"],
]
SAID_AT = "2024-05-28T12:00:00"


def at_once(jobs):
    start = Barrier(len(jobs))

    def run(job):
        start.wait()
        return job()

    with ThreadPoolExecutor(len(jobs)) as threads:
        return list(threads.map(run, jobs))


@pytest.mark.parametrize("is_shared", [True, False], ids=["one memory", "one for each call"])
def test_adds_and_reads_at_once_lose_and_repeat_nothing(memory, is_shared):
    def opened():
        return memory if is_shared else Memory(timezone="UTC")

    def write(deeds):
        for deed in deeds:
            said = f"I {deed} yesterday."
            assert opened().add(chat(said), said_at=SAID_AT, session_id=deeds[0]).ok
            assert said in opened().recall(deed).text
            assert opened().timeline(about=deed)

    def read():
        for _ in range(6):
            opened().recall("Which came first, the van or the boat?")
            opened().close()

    at_once([read, read, *(lambda deeds=deeds: write(deeds) for deeds in DEEDS)])
    assert stored(memory) == sorted([f"I {deed} yesterday." for deed in each] for each in DEEDS)
    assert [len(event.receipts) for event in memory.timeline()] == [1] * 9
    assert memory.doctor() == []


def test_threads_that_continue_one_session_each_see_their_own_event(memory):
    def write(deed):
        memory.add(chat(f"I {deed} yesterday.", "Noted."), session_id="1")
        return len(memory.timeline(about=deed))

    deeds = [*DEEDS[0], *DEEDS[1]]
    assert at_once([lambda deed=deed: write(deed) for deed in deeds]) == [1] * len(deeds)
    assert [len(texts) for texts in stored(memory)] == [2 * len(deeds)]
    assert memory.doctor() == []


def test_the_same_messages_from_every_thread_are_stored_once(memory):
    messages = chat("I sold the van yesterday.", "Noted.")
    reports = at_once([lambda: memory.add(messages, said_at=SAID_AT, session_id="1")] * 4)
    assert sorted(report.turns for report in reports) == [0, 0, 0, 2]
    assert [len(event.receipts) for event in memory.timeline()] == [1]
