import io
import json
import zipfile
from datetime import UTC, datetime

import pyarrow
import pytest

from yester.formats import Problem, read_files
from yester.formats.marks import marked_spans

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
    items = list(read_files([path]))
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
    assert len(next(read_files([tmp_path / "export.zip"])).messages) == 2
    assert "expands to" in next(read_files([tmp_path / "bomb.zip"])).cause


def lines(*values):
    return "".join(json.dumps(each) + "\n" for each in values)


def texts(path, *values):
    messages, problems = read(path, lines(*values))
    assert problems == []
    return [each.text for each in messages]


def zipped(**members):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name.replace("_", "."), content)
    return data.getvalue()


def zstd(text):
    return pyarrow.compress(text.encode(), "zstd", asbytes=True)


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("a.jsonl.zst", zstd(text_of("codex.jsonl"))),
        ("a.jsonl.zst", b"".join(map(zstd, text_of("codex.jsonl").splitlines(keepends=True)))),
        ("a.zip", zipped(chats_zip=zipped(a_json=text_of("chatgpt.json")), report_html="")),
        ("a.zip", zipped(a_jsonl_zst=zstd(text_of("codex.jsonl")))),
        ("a.jsonl", text_of("claude-code.jsonl").replace("\n", "", 3)),
        ("a.jsonl", text_of("claude-code.jsonl").replace("\n", "\n\0\0\0", 3)),
        ("a.json", json.dumps([{"type": "new_kind"}, *NATIVE["messages"], {"type": "compaction"}])),
        ("a.json", json.dumps({"messages": [*NATIVE["messages"], {"type": "mcp_list_tools"}]})),
    ],
    ids=["zstd", "frames", "zip in zip", "zstd in zip", "one line", "padded", "items", "wrapped"],
)
def test_other_packings_are_read(tmp_path, name, data):
    messages, problems = read(tmp_path / name, data)
    assert ([(m.role, m.text) for m in messages], problems) == (SAID, [])


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.jsonl.zst", zstd(text_of("codex.jsonl"))[:-9], "damaged"),
        ("a.jsonl.zst", b"plain text", "damaged"),
        ("a.jsonl.zst", zstd(" " * 20_000_000), "expands to"),
        ("a.zip", zipped(a_zip=zipped(a_json=" " * 20_000_000)), "expands to"),
        ("a.zip", zipped(a_zip=zipped(a_zip=zipped(a_zip=zipped()))), "nested"),
        ("a.zip", zipped(a_zip="no zip"), "damaged"),
        ("a.jsonl", json.dumps(NATIVE) + " and more\n", "not valid JSON"),
        ("a.jsonl", lines({"messages": [{"type": "message", "content": "Hi"}]}), "`role`"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 20 else "",
)
def test_a_bad_packing_is_named(tmp_path, name, data, cause):
    _, [problem] = read(tmp_path / name, data)
    assert (problem.kind, cause in problem.cause) == ("bad", True)


def tool_result(content="ok", **more):
    return [{"type": "tool_result", "tool_use_id": "t", "content": content, **more}]


REFUSED = "The user doesn't want to proceed with this tool use. To go on, the user said:\n"
COMMAND = "<command-name>/log</command-name>\n<command-args>{}</command-args>"
ANSWERED = {"toolUseResult": {"answers": {"Where?": "In Graz", "When?": "In May"}}}


@pytest.mark.parametrize(
    ("tool", "content", "more", "said"),
    [
        ("Bash", COMMAND.format("I fixed <b> today"), {}, ["I fixed <b> today"]),
        ("Bash", COMMAND.format(""), {}, []),
        ("Bash", COMMAND.format("Go on"), {"origin": {"kind": "scheduler"}}, []),
        ("AskUserQuestion", tool_result(), ANSWERED, ["In Graz\n\nIn May"]),
        ("AskUserQuestion", tool_result(), ANSWERED | {"isSidechain": True}, []),
        ("survey", tool_result(), ANSWERED, []),
        ("Bash", tool_result(), {"userFeedback": "Use tabs"}, ["Use tabs"]),
        ("Bash", tool_result(REFUSED + "Use tabs", is_error=True), {}, ["Use tabs"]),
        ("Bash", tool_result(REFUSED + "a file's words"), {}, []),
        ("Bash", tool_result(), {"userFeedback": "The user wants to clarify these questions."}, []),
    ],
)
def test_claude_code_has_the_users_words_outside_prompts(tmp_path, tool, content, more, said):
    call = claude_line("1", None, "assistant", [{"type": "tool_use", "id": "t", "name": tool}])
    assert texts(tmp_path / "a.jsonl", call, claude_line("2", "1", "user", content, **more)) == said


def test_a_refusal_of_one_parallel_call_is_no_abandoned_branch(tmp_path):
    assert texts(
        tmp_path / "a.jsonl",
        claude_line("1", None, "assistant", [{"type": "tool_use", "id": "t", "name": "Bash"}]),
        claude_line("2", "1", "user", tool_result(), userFeedback="Not that one"),
        claude_line("3", "1", "user", tool_result()),
        claude_line("4", "3", "assistant", "Fine."),
    ) == ["Not that one", "Fine."]


def test_claude_ai_attachments_are_marked_as_pasted(tmp_path):
    [chat] = FORMATS["claude-ai.json"]
    first, second = chat["chat_messages"]
    attached = first | {"attachments": [{"extracted_content": "I quit today."}, {}]}
    paste, *rest = texts(tmp_path / "a.json", chat | {"chat_messages": [attached, second]})
    assert "I quit today." in paste
    assert (marked_spans(paste), rest) == ([(0, len(paste))], [text for _, text in SAID])


def rollout(thread, *typed, at=AT, base=None, first=0):
    """Each text takes two lines, after the header's one."""
    meta = {"id": thread, "timestamp": at, "history_mode": "paginated"}
    if base:
        meta["history_base"] = {"thread_id": base[0], "end_ordinal_exclusive": base[1]}
        meta["forked_from_id"] = base[0] if base[0] != thread else None
    found = [{"type": "session_meta", "payload": meta}]
    for text in typed:
        item = {"type": "UserMessage", "content": [{"type": "text", "text": text}]}
        event = {"type": "event_msg", "payload": {"type": "item_completed", "item": item}}
        found += [codex_line("user", text), event]
    return [each | {"timestamp": at, "ordinal": n} for n, each in enumerate(found, first)]


def test_in_codex_only_typed_text_is_the_users(tmp_path):
    header, *typed = rollout("t", "Tidy up.")
    injected = codex_line("user", "Keep going.")
    labelled = codex_line("user", "Plugins that may help.")
    labelled["payload"]["internal_chat_message_metadata_passthrough"] = {
        "content_item_kinds": ["plugins.recommended"]
    }
    hook = codex_line("user", '<hook_prompt hook_run_id="1">Lint.</hook_prompt>')
    assert texts(tmp_path / "a.jsonl", header, injected, *typed, injected) == ["Tidy up."]
    assert texts(tmp_path / "b.jsonl", header, labelled, hook) == []


@pytest.mark.parametrize("first", [0, 3], ids=["numbered anew", "numbered on"])
def test_codex_rewinds_take_turns_back_and_forks_do_not(tmp_path, first):
    files = {
        "z.jsonl": rollout("t", "yes", "gone"),
        "b.jsonl": rollout("t", "yes", "gone too", at="2024-03-02", base=("t", 3), first=first),
        "c.jsonl": rollout("t", "instead", at="2024-03-03", base=("t", 6)),
        "d.jsonl": rollout("fork", "yes", at="2024-03-04", base=("t", 1)),
    }
    for name, values in files.items():
        (tmp_path / f"{name}.zst").write_bytes(zstd(lines(*values)))
    messages = [each for session in read_files([tmp_path]) for each in session.messages]
    assert sorted(each.text for each in messages) == ["instead", "yes", "yes", "yes"]
    assert len({each.own_id for each in messages}) == 4


def gemini_lines(day, first, *said):
    kinds = {"user": "user", "assistant": "gemini"}
    return [
        {"id": str(n), "timestamp": f"2024-03-0{day}", "type": kinds[role], "content": text}
        for n, (role, text) in enumerate(said, first)
    ]


def test_gemini_turns_keep_their_first_time_through_compressions(tmp_path):
    summary = [
        ("user", "<state_snapshot>A van.</state_snapshot>"),
        ("assistant", "Got it. Thanks for the additional context!"),
    ]
    shell = ("user", "I ran the following shell command:\n```sh\ncat a\n```\n\nI quit today.")
    log = lines(
        {"sessionId": "s", "startTime": AT},
        *gemini_lines(1, 0, shell, *SAID),
        *gemini_lines(2, 3, *summary, *SAID),
        {"$patch": {"removeIds": ["0", "1", "2"]}},
        *gemini_lines(3, 7, *summary, *SAID),
        {"$patch": {"removeIds": ["3", "4", "5", "6"]}},
        *gemini_lines(4, 11, SAID[0]),
    )
    messages, _ = read(tmp_path / "a.jsonl", log)
    said = [(m.role, m.text, m.said_at.day) for m in messages]
    assert said == [(*SAID[0], 1), (*SAID[1], 1), (*SAID[0], 4)]
