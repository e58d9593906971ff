import json
import zipfile
from datetime import UTC, datetime

import pytest

from yester.formats import Problem, read_file

AT = "2024-03-01T10:00:00Z"
SAID = [("user", "I sold the van."), ("assistant", "Well done.")]


def claude_line(uuid, parent, role, content, **more):
    message = {"role": role, "content": content}
    return {
        "type": role,
        "uuid": uuid,
        "parentUuid": parent,
        "sessionId": "s",
        "timestamp": AT,
        "message": message,
        **more,
    }


def codex_line(role, text):
    payload = {"type": "message", "role": role, "content": [{"type": "input_text", "text": text}]}
    return {"timestamp": AT, "type": "response_item", "payload": payload}


def chatgpt_node(id_, parent, role, text):
    content = {"content_type": "text", "parts": [text]}
    message = {
        "id": id_,
        "author": {"role": role},
        "create_time": 1709287200.0,
        "recipient": "all",
        "content": content,
    }
    return id_, {"id": id_, "parent": parent, "message": message}


CHATGPT = {
    "id": "c",
    "current_node": "b",
    "mapping": dict(
        [
            ("root", {"id": "root", "parent": None, "message": None}),
            chatgpt_node("edited", "root", "user", "I sold the vam."),
            chatgpt_node("a", "root", *SAID[0]),
            chatgpt_node("b", "a", *SAID[1]),
        ]
    ),
}
NATIVE = {"id": "s", "started_at": AT, "messages": [{"role": r, "content": t} for r, t in SAID]}
FORMATS = {
    "native.jsonl": [NATIVE],
    "openai.json": [
        {"role": "system", "content": "Be nice."},
        *({"role": r, "content": t, "timestamp": AT} for r, t in SAID),
    ],
    "claude-code.jsonl": [
        {"type": "summary", "summary": "Vans", "leafUuid": "x"},
        claude_line("1", None, "user", "<command-name>/clear</command-name>"),
        claude_line("2", "1", "user", "I sold the van.<system-reminder>Be nice.</system-reminder>"),
        claude_line(
            "3", "2", "assistant", [{"type": "tool_use", "id": "t", "name": "ls", "input": {}}]
        ),
        claude_line("4", "3", "user", [{"type": "tool_result", "content": "a huge listing"}]),
        claude_line("side", None, "user", "Search for vans.", isSidechain=True),
        claude_line("5", "4", "assistant", [{"type": "text", "text": "Well done."}]),
        claude_line("6", "5", "user", "Earlier, a van was sold.", isCompactSummary=True),
    ],
    "codex.jsonl": [
        {"timestamp": AT, "type": "session_meta", "payload": {"id": "s"}},
        codex_line("user", "<environment_context>cwd</environment_context>"),
        codex_line(*SAID[0]),
        {
            "timestamp": AT,
            "type": "event_msg",
            "payload": {"type": "user_message", "message": SAID[0][1]},
        },
        codex_line(*SAID[1]),
        {
            "timestamp": AT,
            "type": "event_msg",
            "payload": {"type": "agent_message", "message": SAID[1][1]},
        },
    ],
    "gemini.json": {
        "sessionId": "s",
        "startTime": AT,
        "messages": [
            {"id": "1", "timestamp": AT, "type": "user", "content": [{"text": SAID[0][1]}]},
            {"id": "2", "timestamp": AT, "type": "info", "content": "Update available."},
            {"id": "3", "timestamp": AT, "type": "gemini", "content": SAID[1][1]},
        ],
    },
    "chatgpt.json": [CHATGPT, CHATGPT | {"id": "private", "is_do_not_remember": True}],
    "claude-ai.json": [
        {
            "uuid": "c",
            "created_at": AT,
            "chat_messages": [
                {
                    "uuid": "1",
                    "sender": "human",
                    "created_at": AT,
                    "text": SAID[0][1],
                    "content": [],
                },
                {
                    "uuid": "2",
                    "sender": "assistant",
                    "created_at": AT,
                    "text": SAID[1][1],
                    "content": [{"type": "text", "text": SAID[1][1]}],
                },
            ],
        }
    ],
}


def text_of(name):
    value = FORMATS[name]
    return (
        "".join(json.dumps(each) + "\n" for each in value)
        if name.endswith("l")
        else json.dumps(value, indent=1)
    )


def read(path, data):
    path.write_bytes(data if isinstance(data, bytes) else data.encode())
    items = list(read_file(path))
    problems = [item for item in items if isinstance(item, Problem)]
    return [m for item in items if item not in problems for m in item.messages], problems


@pytest.mark.parametrize("name", FORMATS)
@pytest.mark.parametrize("resave", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n\r\n")])
def test_only_what_was_said_is_read(tmp_path, name, resave):
    messages, problems = read(tmp_path / name, resave(text_of(name)))
    assert ([(m.role, m.text) for m in messages], problems) == (SAID, [])
    assert {m.said_at for m in messages} == {datetime(2024, 3, 1, 10, tzinfo=UTC)}


@pytest.mark.parametrize(
    "spelling", ["1 March 2024 10:00 UTC", "2024/03/01 11:00 +01:00", 1709287200000]
)
def test_other_spellings_of_a_time(tmp_path, spelling):
    messages, _ = read(tmp_path / "a.jsonl", json.dumps(NATIVE | {"started_at": spelling}))
    assert messages[0].said_at == datetime(2024, 3, 1, 10, tzinfo=UTC)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (json.dumps(NATIVE | {"started_at": "03/01/2024"}) + "\n", "day or month first"),
        (json.dumps(NATIVE).encode("utf-16"), "not UTF-8"),
        ("[" * 100_000 + "\n", "nested deeper"),
        (
            json.dumps({"messages": [{"role": "user", "content": "x" * 2_000_001}]}),
            "over the limit",
        ),
        ('{"colour": "blue"}\n', "not a transcript"),
    ],
    ids=lambda value: value[:12],
)
def test_what_cannot_be_read_is_named(tmp_path, data, cause):
    messages, [problem] = read(tmp_path / "a.jsonl", data)
    assert not messages
    assert cause in problem.cause


def test_a_line_that_is_still_being_written_is_no_failure(tmp_path):
    messages, [problem] = read(tmp_path / "a.jsonl", text_of("claude-code.jsonl") + '{"type": "us')
    assert (len(messages), problem.kind) == (2, "unfinished")


def test_zips_are_read_unless_they_expand_too_far(tmp_path):
    for name, text in (("export.zip", text_of("chatgpt.json")), ("bomb.zip", " " * 50_000_000)):
        with zipfile.ZipFile(tmp_path / name, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("conversations.json", text)
    assert len(next(read_file(tmp_path / "export.zip")).messages) == 2
    assert "expands to" in next(read_file(tmp_path / "bomb.zip")).cause
