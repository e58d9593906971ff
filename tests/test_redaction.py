import pytest

from yester.ingest.redaction import MARK, redact

# Put together here, so that no scanner takes this file for a leak.
RANDOM = "Zq8v1Xk27pLm3Rt9Yw4Bn6Cd0Fg5Hj2Ks7Ta"
KEY_LINE = "-----{} RSA PRIVATE KEY-----"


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
