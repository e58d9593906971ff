"""Secrets that no message shows by itself, and those in a session's labels."""

from datetime import datetime

import pytest
from chats import chat, files_with, session, stored, unpacked, write

from yester.ingest.identity import LIVE
from yester.ingest.prompting import said_before
from yester.ingest.redaction.replies import ANY_QUESTION, redact_reply
from yester.records.transcript import Message, Session

MARK, ASKED, SECRET = "[REDACTED]", "What is the password?", "tulip4471fern"
TALK = ["I moved to Oslo yesterday.", ASKED, SECRET, f"I logged in with {SECRET} today."]
CLEAN = [text.replace(SECRET, MARK) for text in TALK]


@pytest.mark.parametrize(
    ("question", "reply", "secret"),
    [
        (ASKED, "hunter2", "hunter2"),
        (ASKED, "sunshine", "sunshine"),
        (ASKED, "Sure, it's Tr0ub4dor&3, thanks", "Tr0ub4dor&3"),
        (ASKED, "purple horse battery staple", "purple horse battery staple"),
        ("What's the wifi password for the office?", "`c0ffee-time`", "c0ffee-time"),
        ("Please enter your PIN.", "4821", "4821"),
        ("I sent a text. What is the code?", "483 920", "483 920"),
        ("And the door code?", "7731#", "7731#"),
        ("Password:", "hunter2", "hunter2"),
        ("What password did you choose?", "hunter2", "hunter2"),
        ("Do you have the API key? I need it to deploy.", "q8Zr2LmX0vB7", "q8Zr2LmX0vB7"),
        ("What is the token?", "q8Zr2LmX0vB7", "q8Zr2LmX0vB7"),
        ("Can you give me the key?", "q8Zr2LmX0vB7kk31", "q8Zr2LmX0vB7kk31"),
        ("What is your seed phrase?", *["apple river stone cable lemon tiger"] * 2),
    ],
)
def test_a_bare_reply_is_a_secret(question, reply, secret):
    redacted = redact_reply(reply, question)
    assert redacted == reply.replace(secret, MARK) == redact_reply(redacted, question)
    assert redact_reply(reply, ANY_QUESTION) != reply


@pytest.mark.parametrize(
    ("question", "replies"),
    [
        (ASKED, "I forgot it|no idea|Dunno.|Nope|why?|What?!|hang on|let me check|It's expired"),
        (
            ASKED,
            "Not telling|good question|Forgotten|Ask Maren|Maren has it|/clear|one sec|Router?",
        ),
        ("What is the PIN?", "I changed it in 2023|2 minutes|unknown|banana"),
        ("What is the error code?", "1045|E4012"),
        ("What is your zip code?", "90210"),
        ("What is the key?", "Patience|C#m7|user_id"),
        ("Which password manager do you use?", "Bitwarden|KeePass2"),
        ("Where do you keep your password?", "Bitwarden"),
        ("Do you know the password?", "Negative|Yup"),
        ("Enter your password. Then which city?", "Oslo"),
        ("Passwords should be long.", "Interesting|Ubuntu22"),
    ],
)
def test_an_ordinary_reply_stays(question, replies):
    assert [redact_reply(each, question) for each in replies.split("|")] == replies.split("|")


def test_the_reply_and_its_echo_reach_no_file_and_are_known_again(memory, home):
    added = [memory.add(chat(*TALK[:length]), session_id="s").turns for length in (2, 3, 4, 4)]
    assert (added, stored(memory)) == ([2, 1, 1, 0], [CLEAN])
    assert SECRET not in unpacked(memory) and not files_with(home, SECRET)


def test_the_question_is_found_in_the_store(memory):
    def before(hour, *texts, name="s"):
        said = tuple(Message("user", t, None, datetime(2024, 3, 1, hour)) for t in texts)
        return said_before(memory._space, Session(LIVE, name, said))

    memory.add(chat(*TALK[:2]), session_id="s", said_at="2024-03-01T09:00")
    assert [before(10, SECRET), before(10, SECRET, name="other")] == [ASKED, ""]
    memory.add(chat(*TALK[:3], "Thanks."), session_id="s", said_at="2024-03-01T10:00")
    retried, in_a_window, new = (
        before(10, SECRET),
        before(11, SECRET, "Thanks."),
        before(11, "b52s"),
    )
    assert (retried, in_a_window, new) == (ASKED, ASKED, "")


def test_a_stored_reply_is_scrubbed_and_does_not_return(memory, home, tmp_path, monkeypatch):
    with monkeypatch.context() as earlier:
        earlier.setattr("yester.ingest.echoes.redact_reply", lambda reply, _: reply)
        memory.consolidate(write(tmp_path / "a.jsonl", session("s", "2024-03-01", *TALK)))
    assert stored(memory) == [TALK]
    assert "Secrets are stored" in memory.doctor()[0].problem
    memory.rebuild()
    memory.consolidate(write(tmp_path / "b.jsonl", session("s", "2024-03-01", *TALK)))
    assert stored(memory) == [CLEAN]
    assert SECRET not in unpacked(memory) and not files_with(home, SECRET)


@pytest.mark.parametrize("is_given_again", [False, True])
@pytest.mark.parametrize(
    ("labels", "left"),
    [
        ({"project": f"tern password={SECRET}"}, [f"tern password={MARK}", None]),
        ({"metadata": {"password": SECRET, "n": 1}}, [None, f'{{"password": "{MARK}", "n": 1}}']),
    ],
)
def test_stored_labels_are_scrubbed_under_new_rules(
    memory, home, monkeypatch, labels, left, is_given_again
):
    with monkeypatch.context() as earlier:
        for name in ("redaction.redact", "metadata.redact"):
            earlier.setattr(f"yester.ingest.{name}", lambda text: text)
        earlier.setattr("yester.ingest.run.rules_mark", lambda: "earlier")
        memory.add(chat(TALK[0]), session_id="s", **labels)
    assert "Secrets are stored" in memory.doctor()[0].problem
    assert SECRET not in memory.brief().text
    memory.add(chat("I sold the van today."), session_id="s", **labels if is_given_again else {})
    assert memory.sql("SELECT project, metadata FROM sessions").rows == [left]
    assert len(memory.timeline(project=left[0])) == 2
    assert SECRET not in unpacked(memory) and not files_with(home, SECRET)
