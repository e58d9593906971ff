"""Which messages are new: nothing is stored twice, and no turn is lost."""

import re

import pytest
from chats import chat, session, spans, stored, unpacked, write

from yester import Memory

PILL = "I took a painkiller today"
VAN = ["I sold the van yesterday.", "Nice.", "I met Ilka today.", "Good.", "I dug a pond.", "Oh."]


@pytest.mark.parametrize("day", [None, "2024-03-01T00:00", "2024-03-01T09:00"])
def test_chats_that_open_alike_stay_apart(memory, tmp_path, day):
    one, two, three = (["Hi", "Hello.", text] for text in VAN[::2])
    write(tmp_path / "in/a.jsonl", session("", day, *one), session("", day, *two))
    memory.consolidate(tmp_path / "in")
    assert stored(memory) == sorted([one, two])
    [[first]] = memory.sql("SELECT session_id FROM turns WHERE text LIKE '%van%'").rows
    memory.forget(session=first)
    grown = [session("", day, *texts, "More.") for texts in (one, two, three)]
    for name in "bc":
        memory.consolidate(write(tmp_path / f"in/{name}.jsonl", *grown))
        ends = sorted(texts[-2:] for texts in stored(memory))
        assert ends == sorted([[two[-1], "More."], [three[-1], "More."]])
    if day != "2024-03-01T09:00":
        assert stored(memory) == sorted([[*two, "More."], [*three, "More."]])


def test_a_list_with_no_times_grows_and_shrinks_in_place(memory, tmp_path):
    for length, new in ((1, 1), (3, 2), (2, 0), (6, 3), (6, 0)):
        assert memory.consolidate(write(tmp_path / "a.json", chat(*VAN[:length]))).turns == new
    assert stored(memory) == [VAN]


@pytest.mark.parametrize("name", ["s", None])
@pytest.mark.parametrize("texts", [[PILL], [PILL, "Noted."]])
@pytest.mark.parametrize(
    ("times", "kept"),
    [
        (["2024-03-01", "2024-03-01"], 2),
        ([None, None], 2),
        (["2024-03-01T09:00", "2024-03-01T15:00"], 2),
        (["2024-03-01T09:00", "2024-03-01T09:00+00:00"], 1),
    ],
)
def test_the_same_words_are_new_unless_said_at_the_same_instant(memory, name, texts, times, kept):
    added = [memory.add(chat(*texts), said_at=time, session_id=name).turns for time in times]
    assert sum(added) == kept * len(texts)
    assert len(memory.sql("SELECT DISTINCT id FROM turns").rows) == sum(added)


@pytest.mark.parametrize("name", ["s", None])
@pytest.mark.parametrize("lengths", [(1, 3, 5, 5), (2, 4, 6, 6)])
def test_the_whole_conversation_sent_again_adds_only_its_new_turns(memory, name, lengths):
    for day, length in enumerate(lengths, 10):
        memory.add(chat(*VAN[:length]), said_at=f"2024-03-{day}", session_id=name)
    assert stored(memory) == [VAN[: lengths[-1]]]
    assert spans(memory, about="van") == [("sold the van", "2024-03-09")]


@pytest.mark.parametrize("name", ["s", None])
def test_a_replaced_reply_is_one_new_turn(memory, name):
    other = [*VAN[:3], "Lovely.", *VAN[4:]]
    calls = (VAN[:4], other[:4], other)
    assert [memory.add(chat(*each), session_id=name).turns for each in calls] == [4, 1, 2]


def test_a_window_on_the_conversation_adds_only_its_new_turns(memory):
    for texts in (VAN[:4], VAN[2:], ["Yes", "Done."], ["Yes", "Done."]):
        memory.add(chat(*texts), session_id="s")
    assert stored(memory) == [[*VAN, "Yes", "Done.", "Yes", "Done."]]


@pytest.mark.parametrize("name", ["s", ""])
def test_a_restamped_file_adds_only_its_new_turns(memory, tmp_path, name):
    for day, length, new in ((10, 2, 2), (11, 4, 2), (11, 4, 0), (12, 6, 2)):
        path = write(tmp_path / "a.jsonl", session(name, f"2024-03-{day}", *VAN[:length]))
        assert memory.consolidate(path).turns == new
    assert stored(memory) == [VAN]


def test_the_same_words_on_other_days_or_in_other_sessions_are_kept(memory, tmp_path):
    days = [session("", f"2024-03-0{day}", PILL, "Noted.") for day in (1, 2)]
    same_day = [session(name, "2024-03-05T00:00", PILL) for name in "ab"]
    for name, new in (("a", 6), ("b", 0)):
        assert memory.consolidate(write(tmp_path / f"{name}.jsonl", *days, *same_day)).turns == new


@pytest.mark.parametrize("name", ["s", ""])
def test_a_grown_file_keeps_words_that_were_said_under_its_time_before(memory, tmp_path, name):
    texts = [PILL, "Noted.", PILL, "Thanks"]
    memory.consolidate(write(tmp_path / "a.jsonl", session("other", "2024-03-01", "Oh", "Thanks")))
    for length in (2, 3, 4):
        memory.consolidate(
            write(tmp_path / "a.jsonl", session(name, "2024-03-01", *texts[:length]))
        )
    assert stored(memory) == [texts, ["Oh", "Thanks"]]


def logged(time, *texts):
    """As Claude Code writes them, with ids of their own."""
    return [
        {
            "type": each["role"],
            "uuid": f"u{at}",
            "parentUuid": f"u{at - 1}" if at else None,
            "sessionId": "log",
            "timestamp": time,
            "message": each,
        }
        for at, each in enumerate(chat(*texts))
    ]


@pytest.mark.parametrize("what", [{"text": "van"}, {"session": "s"}, {"before": "2024-04-01"}])
def test_a_forgotten_turn_stays_out_by_any_way(memory, tmp_path, what):
    memory.add(chat(*VAN[:2]), said_at="2024-03-01T12:00", session_id="s")
    memory.forget(**what)
    sources = [
        [session("file", "2024-03-01T12:00+00:00", *VAN[:2])],
        [session("", "2024-03-01T12:00:07", *VAN[:2])],
        [chat(*VAN[:2])],
        logged("2024-03-01T12:00:00Z", *VAN[:2]),
    ]
    for source in sources:
        assert memory.consolidate(write(tmp_path / "a.jsonl", *source)).turns == 0
    memory.add(chat(*VAN[:3]), session_id="s")
    assert stored(memory) == ([] if "session" in what else [[VAN[2]]])


@pytest.mark.parametrize("name", ["s", None])
def test_a_forgotten_turn_stays_out_of_a_conversation_that_is_sent_again(memory, name):
    memory.add(chat(*VAN[:4]), said_at="2024-03-01", session_id=name)
    memory.forget(text="Ilka")
    memory.add(chat(*VAN), session_id=name)
    assert stored(memory) == [[*VAN[:2], *VAN[4:]]]


def test_forgotten_words_can_be_said_again_later(memory):
    for texts in ([PILL, "Noted."], ["Yes"]):
        memory.add(chat(*texts), said_at="2024-03-01", session_id="s")
    memory.forget(before="2024-03-02")
    for texts in ([PILL, "Noted."], ["Yes"]):
        assert memory.add(chat(*texts), said_at="2024-03-08", session_id="s").turns == len(texts)


def hiding(pattern):
    return lambda text: re.sub(pattern, "[REDACTED]", text) if pattern else text


SECRET = ["The door code is tulip-4471-fern, and I moved today.", "Noted.", "It is tulip-4471-fern"]
SOURCES = {
    "named": lambda *texts: [session("s", "2024-03-01", *texts)],
    "bare": lambda *texts: [chat(*texts)],
    "log": lambda *texts: logged("2024-03-01T12:00:00Z", *texts),
}


@pytest.mark.parametrize("source", SOURCES)
@pytest.mark.parametrize(
    "rules", [("", r"tulip[\w-]+"), (r"tulip[\w-]+", ""), ("4471", r"tulip[\w-]+")]
)
def test_other_rules_neither_double_nor_bring_back(tmp_path, monkeypatch, source, rules):
    kept, forgetful = Memory(space="kept", timezone="UTC"), Memory(space="lost", timezone="UTC")
    monkeypatch.setattr("yester.ingest.redaction.redact", hiding(rules[0]))
    for memory in (kept, forgetful):
        memory.consolidate(write(tmp_path / "a.jsonl", *SOURCES[source](*SECRET)))
    forgetful.forget(text="door code")
    monkeypatch.setattr("yester.ingest.redaction.redact", hiding(rules[1]))
    for memory in (kept, forgetful):
        for name, new in (("b", 1), ("c", 0)):
            path = write(tmp_path / f"{name}.jsonl", *SOURCES[source](*SECRET, "More."))
            assert memory.consolidate(path).turns == new
            memory.rebuild()
        assert len(stored(memory)) == 1
        assert "-4471-" not in unpacked(memory)


def test_a_mark_stands_for_no_other_name_or_message(memory, monkeypatch):
    monkeypatch.setattr("yester.ingest.redaction.redact", hiding("tulip"))
    for name, text in (("chat-tulip", "tulip"), ("chat-2", "Thanks"), ("chat-tulip", "Bye")):
        memory.add(chat(text), said_at="2024-03-01T12:00", session_id=name)
    assert stored(memory) == [["Thanks"], ["[REDACTED]", "Bye"]]


def test_nothing_stored_tells_one_secret_from_another(tmp_path):
    found = []
    for secret in ("zq8v1xk27plm3", "a9b8c7d6e5f4g3h2"):
        memory = Memory(space=secret, timezone="UTC")
        memory.consolidate(write(tmp_path / "a.json", chat(f"I set SERVICE_TOKEN={secret}")))
        found.append(memory.sql("FROM turns").rows)
    assert found[0] == found[1]
