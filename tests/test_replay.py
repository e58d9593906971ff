import json
import os
import subprocess
import sys

import pytest
from scripted import event, rows

from yester.errors import InputError
from yester.eval.benchmark import Benchmark
from yester.eval.replaying import Replay
from yester.models.requests import ReplyAwaitedError, ask_each
from yester.records.report import no_progress
from yester.settings import load_settings

SAID = ("I sold the van yesterday.", "I bought goats on Monday.")
CASE = {
    "id": "history-name",
    "sessions": [
        {"started_at": f"2024-05-2{8 + at}T10:00", "messages": [{"role": "user", "content": text}]}
        for at, text in enumerate(SAID)
    ],
    "questions": [
        {
            "id": "question-name",
            "type": "question-type",
            "text": "When did I buy the boat?",
            "now": "2024-06-01T10:00",
            "answer": "gold-answer",
            "key": {"kind": "unknown"},
        }
    ],
}
ROWS = (
    event(SAID[0], "sold the van", "yesterday"),
    event("I crashed the yacht", "crashed the yacht"),
)


@pytest.fixture
def cases(tmp_path):
    path = tmp_path / "cases.jsonl"
    path.write_text(json.dumps(CASE), encoding="utf-8")
    return path


def lines_of(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def least(schema, root):
    """The emptiest value that fits."""
    if "$ref" in schema:
        return least(root["$defs"][schema["$ref"].rpartition("/")[2]], root)
    if "anyOf" in schema:
        return least(schema["anyOf"][-1], root)
    if "enum" in schema:
        return schema["enum"][0]
    if "properties" in schema:
        return {name: least(part, root) for name, part in schema["properties"].items()}
    return {"array": [], "string": "", "boolean": False, "integer": 0}.get(schema["type"])


def answer(saved, replies):
    """As a model would, from the saved file alone."""
    lines = lines_of(saved)
    schemas = {line["task"]: line["schema"] for line in lines if "schema" in line}
    with replies.open("a", encoding="utf-8") as out:
        for line in (each for each in lines if "key" in each):
            schema = schemas[line["task"]]
            reply = least(schema, schema)
            if line["task"].startswith("Rows") and SAID[0] in line["input"]:
                reply = json.loads(json.loads(rows(*ROWS).body)["choices"][0]["message"]["content"])
            out.write(json.dumps({"key": line["key"], "reply": reply}) + "\n")


def one_round(cases, *replies):
    replay, folder = Replay(replies), cases.parent
    run = Benchmark(cases, folder / "run", load_settings(), ["ask"], [500], replay=replay)
    [record] = run.run(no_progress)
    replay.save_requests(folder / "requests.jsonl")
    return record, run.costs, folder / "requests.jsonl"


def test_rounds_end_in_a_score_and_no_round_before_has_one(cases, tmp_path):
    replies, seen = tmp_path / "replies.jsonl", []
    replies.touch()
    for _ in range(6):
        record, costs, saved = one_round(cases, replies)
        if not lines_of(saved):
            break
        assert record.failure and record.correct is None and record.declined is None
        seen.append(saved.read_text(encoding="utf-8"))
        answer(saved, replies)
    assert len(seen) > 1 and "boat" not in seen[0] and "boat" in seen[-1]
    assert record.correct and not record.failure
    labels = ("gold-answer", "question-name", "question-type", "history-name")
    assert not any(label in text for label in labels for text in seen)
    assert (costs.kept, costs.rejected) == (1, 1)
    assert costs.transcript_characters == sum(map(len, SAID)) < costs.consolidating.characters
    assert costs.questions[0].calls and costs.questions[0].tokens == record.tokens > 0
    assert "yacht" in (tmp_path / "run/rejections.jsonl").read_text(encoding="utf-8")


def test_the_command_saves_each_task_once_and_the_same_keys_in_every_process(cases, tmp_path):
    def saved(seed):
        path = tmp_path / f"{seed}.jsonl"
        command = ["eval", "cases", cases, "--strategy", "ask", "--requests", path]
        done = subprocess.run(
            [sys.executable, "-m", "yester", *command, "--out", tmp_path / seed],
            env=os.environ | {"PYTHONHASHSEED": seed},
            capture_output=True,
            text=True,
        )
        assert done.returncode == 1 and "Requests that lack a reply: 2." in done.stderr
        assert "%" not in done.stdout
        return lines_of(path)

    lines = saved("1")
    assert [next(iter(line)) for line in lines] == ["how_to_answer", "task", "key", "key"]
    assert saved("2") == lines


def test_verdicts_are_asked_for_only_once_every_session_has_its_reply(tmp_path):
    said = [{"role": "user", "content": f"{SAID[0]} That is {n}."} for n in range(3)]
    sessions = [{"started_at": "2024-05-28T10:00", "messages": [each]} for each in said]
    cases, replies = tmp_path / "cases.jsonl", tmp_path / "replies.jsonl"
    cases.write_text(json.dumps(CASE | {"sessions": sessions}))
    answer(one_round(cases)[2], replies)
    replies.write_text("".join(replies.read_text().splitlines(keepends=True)[:2]))
    for task in ("Rows", "Verdicts"):
        record, _, saved = one_round(cases, replies)
        asked = [line["task"].partition("-")[0] for line in lines_of(saved) if "key" in line]
        assert asked == [task] and record.failure
        answer(saved, replies)


def test_a_reply_that_does_not_fit_is_asked_for_again(cases, tmp_path):
    key = lines_of(one_round(cases)[2])[-1]["key"]
    (tmp_path / "replies").mkdir()
    (tmp_path / "replies/a.jsonl").write_text(json.dumps({"key": key, "reply": {"events": 3}}))
    record, _, saved = one_round(cases, tmp_path / "replies")
    assert record.failure and lines_of(saved)[-1]["last_reply_was_unfit"]


@pytest.mark.parametrize("line", ["{", '{"key": "a"}', '{"key": "a", "reply": null}', "[]"])
def test_a_bad_line_of_replies_is_named(tmp_path, line):
    (tmp_path / "replies.jsonl").write_text(f"\n{line}\n")
    with pytest.raises(InputError, match=r"replies\.jsonl, line 2"):
        Replay([tmp_path / "replies.jsonl"])


def test_calls_that_do_not_depend_on_each_other_are_all_noted():
    asked = []

    def ask(item):
        asked.append(item)
        raise ReplyAwaitedError

    with pytest.raises(ReplyAwaitedError):
        ask_each(ask, "ab")
    assert asked == ["a", "b"]
