import json
import re
from pathlib import Path

import pytest
from chats import files_with, session, unpacked, write
from hypothesis import given, settings
from hypothesis import strategies as st
from scripted import Response, fact, rows

from yester import Memory
from yester.ingest.redaction import MARK, redact

# Put together here, so that no scanner takes this file for a leak.
RANDOM = "Zq8v1Xk27pLm3Rt9Yw4Bn6Cd0Fg5Hj2Ks7Ta"
KEY_LINE = "-----{} RSA PRIVATE KEY-----"


def cases(name):
    lines = (Path(__file__).parent / "redaction" / name).read_text(encoding="utf-8").splitlines()
    return [line.replace("⏎", "\n") for line in lines if not line.startswith("# ")]


def unmarked(case):
    return re.sub("[«»]", "", case)


SECRETS, ORDINARY = cases("secrets.txt"), cases("ordinary.txt")


@pytest.mark.parametrize(
    ("template", "secret"),
    [
        ("my token is {}, keep it", "ghp" + "_" + RANDOM),
        ("use {} for now", "sk" + "-ant-api03-" + RANDOM),
        ("id {} here", "AKIA" + "Q7ZP3M8K2V5X9R4T"),
        ("({})", "xoxb" + "-1234567890-1234567890-" + RANDOM),
        ("jwt {} ok", "eyJhbGciOiJIUzI1NiJ9" + ".eyJzdWIiOiIxMjM0In0." + RANDOM),
        ("export SERVICE_TOKEN={}", "plainwords"),
        ("export AWS_SECRET_ACCESS_KEY={}", RANDOM + "/+ab"),
        ('{{"api_key": "{}"}}', "abcd1234efgh"),
        ("db_password: {}", "swordfish"),
        ("password = '{}'", "correct horse"),
        ("My password is {}.", "hunter2"),
        ("my password is {}", "purple-monkey-dishwasher"),
        ("postgres://admin:{}@db.example/app", "p@ss!word"),
        ("curl -u ada:{} localhost", "swordfish"),
        ("Authorization: Bearer {}", "abcdefghijkl"),
        (
            "see {} and so on",
            f"{KEY_LINE.format('BEGIN')}\n{RANDOM}\nAb==\n{KEY_LINE.format('END')}",
        ),
        ("cut short: {}", f"{KEY_LINE.format('BEGIN')}\n{RANDOM}\n{RANDOM}"),
    ],
)
def test_secrets_go_and_the_rest_stays(template, secret):
    cleaned = redact(template.format(secret))
    assert cleaned == template.format(MARK) == redact(cleaned)


@pytest.mark.parametrize(
    "text",
    [
        "commit 9fceb02d0ae598e95dc970b74767f19372d61af8",
        "key: 123e4567-e89b-12d3-a456-426614174000",
        "The key is consistency, and the secret: practice.",
        "I forgot my password yesterday. The password is too short.",
        "max_tokens=4096, sort(key=len), token = lexer.next()",
        "API_KEY=$OTHER_KEY or API_KEY=<your key>",
        "https://example.com:8080/a@b and scikit-learn-compatible-estimators",
        "The author: Tolstoy. A passport: 2 weeks. The monkey=banana",
    ],
)
def test_ordinary_text_is_left_alone(text):
    assert redact(text) == text


@pytest.mark.parametrize("around", ["{}", "Grüße, İpek!\n\n{}\n\nThanks."])
@pytest.mark.parametrize("case", SECRETS)
def test_a_pasted_secret_goes_and_nothing_else(case, around):
    expected = around.format(re.sub("«.*?»", MARK, case))
    assert redact(around.format(unmarked(case))) == expected == redact(expected)


@pytest.mark.parametrize("text", ORDINARY)
def test_what_only_resembles_a_secret_stays(text):
    assert redact(text) == text


@pytest.mark.parametrize(
    ("stored", "expected"),
    [
        ("My password is [REDACTED].", None),
        ("PGPASSWORD=[REDACTED] psql shop", None),
        ("Cookie: [REDACTED]", None),
        ("postgres://ada:[REDACTED]@db/shop", None),
        ("I reset my password: [REDACTED] May was the day", None),
        ("password = [REDACTED] river orange socks", "password = [REDACTED]"),
        ("token=[REDACTED] and my PIN is 7351", "token=[REDACTED] and my PIN is [REDACTED]"),
    ],
)
def test_marks_of_an_earlier_release_stay_whole(stored, expected):
    assert redact(stored) == (expected or stored)


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.lists(st.sampled_from([*map(unmarked, SECRETS), *ORDINARY, MARK]), max_size=5), st.data())
def test_redacting_twice_changes_nothing(lines, data):
    text = "".join(line[data.draw(st.integers(0, 12)) :] + " " for line in lines)
    cleaned = redact(text)
    assert redact(cleaned) == cleaned
    assert all(piece in text for piece in cleaned.split(MARK))


@pytest.mark.parametrize(
    "piece", ["a", " ", "4", "pw", "key=", "://a:", "'", "mysql ", "cookie: a="]
)
def test_a_secret_is_found_after_a_flood(piece):
    flood = piece * (60_000 // len(piece))
    assert redact(f"password {flood}\n\nmy PIN is 7351").endswith(f"my PIN is {MARK}")


def test_a_secret_as_long_as_a_message_goes_whole():
    assert redact("DB_PASSWORD=" + "x7Q" * 666_000) == f"DB_PASSWORD={MARK}"


@pytest.mark.parametrize("has_model", [False, True])
def test_told_secrets_reach_no_file_note_or_request(scripted, home, tmp_path, has_model):
    def answer(request):
        if "input" not in request.body:
            return rows(fact(f"My wifi password is {MARK}", "wifi password", MARK))
        data = [{"index": i, "embedding": [1, 2, 3]} for i in range(len(request.body["input"]))]
        return Response(json.dumps({"data": data}).encode())

    scripted.say(answer)
    told = "My wifi password is quokka-lantern-fjord. I moved to Lyon yesterday."
    chat = session("s1", "2024-03-02", told, "Noted. Run: mysql -u ada -pwombatgrotto shop")
    model = {"model": "m", "base_url": scripted.url} if has_model else {}
    memory = Memory(timezone="UTC", embedding_model="e", embedding_base_url=scripted.url, **model)
    memory.consolidate([write(tmp_path / "chat.jsonl", chat)])
    memory.add([{"role": "user", "content": "Always use the password Numbat77!"}])
    written = memory.write_brief(home / "brief") + memory.write_notes(home / "notes")
    sent = str([request.body for request in scripted.requests])
    held = unpacked(memory)
    assert written and "Lyon" in sent and "lyon" in held and files_with(home, "wifi")
    for secret in ("quokka", "fjord", "wombat", "numbat"):
        assert files_with(home, secret) == []
        assert secret not in f"{sent} {held} {list(home.rglob('*'))}".lower()
