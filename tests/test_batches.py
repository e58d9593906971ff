import json
import re
from itertools import chain, repeat

import pytest
from chats import files_with, run, session, unpacked, write
from scripted import Response, completion, event, failure, rows
from scripted_batches import BatchServer, as_json

from yester import Memory, YesterError
from yester.errors import InputError
from yester.ingest.batching import courier
from yester.models import batches

TOWNS = ("Zanthorbia", "Quillmere", "Ostrevant", "Marrowby")
VISITED = re.compile(r"I (visited \w+) yesterday")


class Killed(BaseException):
    """Nothing catches it, so it leaves on disk what a kill would."""


def extract(request):
    found = [event(each[0], each[1], "yesterday") for each in VISITED.finditer(request.text)]
    return rows(*found, usage=(5000, 100))


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setattr("yester.models.faults.FIRST_PAUSE", 0.001)
    monkeypatch.setattr(courier, "FIRST_POLL_SECONDS", 0)
    with BatchServer() as running:
        running.say(extract)
        yield running


@pytest.fixture
def path(tmp_path):
    sessions = [
        session(f"s{at}", "2024-03-07", f"I visited {t} yesterday.") for at, t in enumerate(TOWNS)
    ]
    return write(tmp_path / "chats.jsonl", *sessions)


@pytest.fixture
def memory(server):
    return Memory(timezone="UTC", model="m", base_url=server.url, api_key="the-key")


def is_tidy(server, home):
    return not server.files and not list(home.glob("batches/*.json"))


def kill(monkeypatch, memory, path, step, *, after=True):
    """Interrupt a run at a call to the Batch API."""
    real = getattr(batches, step)

    def dying(*arguments):
        if after:
            real(*arguments)
        raise Killed

    with monkeypatch.context() as patch, pytest.raises(Killed):
        patch.setattr(batches, step, dying)
        memory.consolidate(path, batch=True)


def first_town(server):
    return next(town for town in TOWNS if town in json.dumps(server.uploaded[0][0]))


def test_one_ordinary_call_teaches_the_batch_its_dialect(server, memory, path, home):
    server.say(failure(400, "Use max_completion_tokens"), extract)
    server.relate = completion('{"links": []}', usage=(3000, 10))
    report = memory.consolidate(path, batch=True)
    assert (report.done, report.ok, report.tokens) == (4, True, 4 * 5100 + 3010)
    assert len(memory.timeline()) == 4 and len(server.requests) == 2
    [lines] = server.uploaded
    assert [line["body"]["model"] for line in lines] == ["m"] * 3
    assert all("max_completion_tokens" in line["body"] for line in lines)
    assert is_tidy(server, home)
    server.calls.clear()
    assert memory.consolidate(path, batch=True).ok and server.calls == []


def test_every_part_of_a_long_session_is_in_one_batch(server, memory, tmp_path):
    texts = [f"I visited {town} yesterday. " + "It is a fine place. " * 280 for town in TOWNS]
    long = session("s", "2024-03-07", *chain.from_iterable(zip(texts, repeat("Good."))))
    assert memory.consolidate(write(tmp_path / "long.jsonl", long), batch=True).done == 1
    assert len(server.requests) == len(server.uploaded) == 1


def test_only_redacted_text_and_the_servers_own_key_are_sent(server, memory, tmp_path, monkeypatch):
    monkeypatch.setenv("OPENAI_ORG_ID", "org-other")
    said = [
        session(f"name{n}", "2024-03-07", f"My password is hunter2-Xk9{n}. Try {n}.") for n in "123"
    ]
    memory.consolidate(write(tmp_path / "a.jsonl", *said), batch=True)
    sent = json.dumps([server.uploaded, server.batches, server.calls])
    assert "[REDACTED]" in sent and not re.search("hunter2|name1|org-other", sent)
    assert {headers["authorization"] for _, headers in server.calls} == {"Bearer the-key"}


@pytest.mark.parametrize(
    ("end", "unanswered"),
    [
        ("expired", None),
        ("cancelled", None),
        ("completed", None),
        ("completed", failure(500)),
        ("completed", failure(429)),
        ("completed", failure(429, type="insufficient_quota")),
    ],
)
def test_partial_results_are_kept_and_the_rest_wait(server, memory, path, home, end, unanswered):
    server.ends = [end, "completed"]
    server.lines = lambda number, request: unanswered if number else extract(request)
    report = memory.consolidate(path, batch=True)
    assert (report.done, report.pending, report.empty, report.ok) == (2, 2, 0, False)
    assert f"({end}) with 1 of 3" in report.stopped
    assert len(server.requests) == 1 and is_tidy(server, home)
    assert memory.consolidate(path, batch=True).done == 2
    assert [len(lines) for lines in server.uploaded] == [3, 1]


def test_a_failed_batch_names_its_code_and_not_its_message(server, memory, path, home):
    server.ends = ["model_not_found"]
    report = memory.consolidate(path, batch=True)
    assert (report.done, report.pending) == (1, 3) and "failed, model_not_found" in report.stopped
    assert "Zanthorbia" not in report.model_dump_json() and is_tidy(server, home)


@pytest.mark.parametrize(
    ("ends", "sizes", "done"),
    [
        (["token_limit_exceeded", "completed"], [3, 1, 1, 1], 4),
        (["token_limit_exceeded"], [3, 1], 1),
    ],
)
def test_a_batch_too_large_for_the_queue_is_halved(server, memory, path, home, ends, sizes, done):
    server.ends = ends
    assert memory.consolidate(path, batch=True).done == done
    assert [len(lines) for lines in server.uploaded] == sizes and is_tidy(server, home)


@pytest.mark.parametrize(("limit", "value"), [("MOST_REQUESTS", 1), ("MOST_BYTES", 10)])
def test_a_backlog_goes_in_several_batches(server, memory, path, monkeypatch, limit, value):
    monkeypatch.setattr(batches, limit, value)
    assert memory.consolidate(path, batch=True).done == 4
    assert [len(lines) for lines in server.uploaded] == [1, 1, 1]


@pytest.mark.parametrize(
    "reply",
    [
        completion('{"events": [', finish="length"),
        completion(None, refusal="No."),
        completion('{"other": 1}'),
        failure(400, "context_length_exceeded"),
        as_json({"hello": 1}),
    ],
)
def test_a_reply_of_no_use_is_asked_for_by_an_ordinary_call(server, memory, path, reply):
    server.lines = lambda number, request: extract(request) if number else reply
    report = memory.consolidate(path, batch=True)
    assert (report.done, len(server.requests), len(server.uploaded)) == (4, 2, 1)
    assert "no use: 1 of 3" in report.warnings[0]


def test_replies_under_other_ids_do_not_go_round_for_ever(server, memory, path):
    line = {"response": {"status_code": 200, "body": json.loads(rows().body)}}
    lines = [json.dumps(line | {"custom_id": id_}) for id_ in "abc"]
    server.before["download"] = lambda: Response("\n".join([*lines, "{oops"]).encode())
    assert memory.consolidate(path, batch=True).done == 4 and len(server.uploaded) == 1


@pytest.mark.parametrize(
    ("step", "after"),
    [
        ("upload", False),
        ("upload", True),
        ("create", False),
        ("create", True),
        ("retrieve", True),
        ("results", True),
        ("delete", False),
        ("delete", True),
    ],
)
def test_a_batch_survives_a_restart(server, memory, path, home, monkeypatch, step, after):
    kill(monkeypatch, memory, path, step, after=after)
    assert memory.consolidate(path, batch=True).ok and len(memory.timeline()) == 4
    [batch] = server.batches.values()
    paid = len(server.requests) + len(server.uploaded[int(batch["id"][6:]) - 1])
    assert paid == 4 and is_tidy(server, home)


def test_a_batch_whose_creation_went_unconfirmed_is_found(server, memory, path):
    server.after["create"] = lambda: failure(502)
    assert memory.consolidate(path, batch=True).done == 4 and len(server.batches) == 1


@pytest.mark.parametrize(
    ("calls", "response", "cause"),
    [
        (["upload", "list_files"], failure(404), "does not offer the Batch API"),
        (["upload"], Response(b"<html>"), "did not answer as the Batch API does"),
        (["upload", "list_files"], Response(b"<html>"), "did not answer as the Batch API does"),
        (["create"], failure(400, code="billing_hard_limit_reached"), "quota"),
        (["look"], failure(404), "lost"),
    ],
)
def test_a_refusal_stops_the_run_and_names_its_cause(server, memory, path, calls, response, cause):
    server.before = dict.fromkeys(calls, lambda: response)
    report = memory.consolidate(path, batch=True)
    assert cause in report.stopped and report.pending == 3 and not server.files
    assert memory.consolidate(path).done == 3


@pytest.mark.parametrize(
    ("call", "response"),
    [
        ("look", failure(503)),
        ("look", failure(401)),
        ("download", failure(500)),
        ("delete", failure(500)),
    ],
)
def test_a_fault_leaves_the_batch_for_the_next_run(server, memory, path, home, call, response):
    server.before[call] = lambda: response
    assert memory.consolidate(path, batch=True).stopped and server.files
    server.before.clear()
    assert memory.consolidate(path, batch=True).ok and len(memory.timeline()) == 4
    assert len(server.uploaded) == 1 and is_tidy(server, home)


def test_a_passing_fault_does_not_end_the_wait(server, memory, path):
    faults = [failure(503), failure(429)]
    server.before["look"] = lambda: faults and faults.pop()
    assert memory.consolidate(path, batch=True).done == 4


def test_a_batch_that_never_ends_is_not_awaited_for_ever(server, memory, path, monkeypatch):
    monkeypatch.setattr(courier, "LONGEST_WAIT_SECONDS", 0)
    assert "overdue" in memory.consolidate(path, batch=True).stopped


def test_the_token_cap_bounds_a_batch(server, memory, path):
    one = memory.consolidate(path, dry_run=True).estimated_tokens // 4
    report = memory.consolidate(path, batch=True, max_tokens=5100 + one * 3 // 2)
    assert (report.done, report.pending, report.ok) == (2, 2, True)
    assert "token cap" in report.reasons[0].cause


def test_turns_can_be_recalled_and_are_not_paid_for_twice_meanwhile(server, memory, path):
    seen = []

    def meanwhile():
        del server.before["look"]
        town = first_town(server)
        seen.append(town in memory.search(town)[0].text)
        seen.extend(memory.consolidate(path, batch=batch).pending for batch in (False, True))

    server.before["look"] = meanwhile
    assert memory.consolidate(path, batch=True).done == 4
    assert seen == [True, 3, 3] and len(server.requests) == len(server.uploaded) == 1


def test_an_ordinary_run_ends_a_batch_that_none_watches(server, memory, path, home, monkeypatch):
    kill(monkeypatch, memory, path, "create")
    server.lines = lambda number, request: None if number else extract(request)
    assert "holds text of this space" in Memory().consolidate().warnings[0]
    report = memory.consolidate(path, again=True)
    assert (report.done, report.ok, len(server.requests)) == (4, True, 3)
    assert server.batches["batch_1"]["status"] == "cancelled" and is_tidy(server, home)


@pytest.mark.parametrize("is_watched", [True, False])
@pytest.mark.parametrize("by", ["text", "session"])
def test_what_is_forgotten_meanwhile_stays_so(
    server, memory, path, home, monkeypatch, by, is_watched
):
    told = []

    def forget():
        server.before.clear()
        town = first_town(server)
        told.append(memory.forget(**{by: town if by == "text" else f"s{TOWNS.index(town)}"}))

    if is_watched:
        server.before["look"] = forget
    else:
        kill(monkeypatch, memory, path, "retrieve")
        forget()
    report = memory.consolidate(path, batch=True)
    assert (report.ok, report.pending, len(memory.timeline())) == (True, 0, 3)
    town = first_town(server).lower()
    assert town not in unpacked(memory) and files_with(home, town) == []
    assert "holds text of this space" in told[0].unreached[-1] and is_tidy(server, home)


def test_forgetting_everything_cancels_the_batch(server, memory, path, home):
    def forget():
        server.before.clear()
        memory.forget(all=True)

    server.before["look"] = forget
    with pytest.raises(YesterError, match="forgotten"):
        memory.consolidate(path, batch=True)
    assert is_tidy(server, home) and not list(home.glob("spaces/*"))


def test_a_batch_needs_a_model(path):
    with pytest.raises(InputError, match="named model"):
        Memory().consolidate(path, batch=True)


def test_the_command(server, path):
    done = run("consolidate", path, "--batch", "--model", "m", "--base-url", server.url)
    assert (done.returncode, len(server.uploaded)) == (0, 1) and "4 done" in done.stdout
