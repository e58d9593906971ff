"""Whether a value can be the kind of secret that its label announces."""

import re

from yester.ingest.redaction import values
from yester.ingest.redaction.labels import Label, SecretKind, parts_of
from yester.ingest.redaction.words import LABELS, VALUES

_PIN = re.compile(r"[#*]?\d[\d-]{2,18}[#*]?")
_USER_AND_PASSWORD = re.compile(r"\w+[:/]\w{4}")
# A commit hash, a UUID or a path, which a plain "key" is no reason to hide.
_IDENTIFIER = re.compile(r"[0-9a-f-]+|[\w.-]*(?:[/:][\w.{}-]{1,40})+")
_SETTINGS = VALUES["remark"] | VALUES["function"] | VALUES["setting"]
_SHORTEST_LITERAL, _SHORTEST_TOKEN, _SHORTEST_KEY = 6, 8, 12
_HEX_KEY_LENGTH = 32


def fits(label: Label, value: str, *, is_literal: bool = False) -> bool:
    """The surer the label, and that the value is no code or prose, the less it has to show."""
    name = label.name.lower()
    if values.is_stand_in(value) or value.lower() == name:
        return False
    if label.kind is SecretKind.PIN:
        return bool(_PIN.fullmatch(value)) and (values.is_odd(value) or "cv" in name)
    if label.kind is SecretKind.PASSWORD or (label.kind is SecretKind.PASS and is_literal):
        return _fits_password(label, value, is_literal)
    if label.kind is SecretKind.PASS:
        return _is_short_for_password(label, value) and values.is_odd(value)
    if label.kind is SecretKind.LOGIN and is_literal and name.endswith("_auth"):
        return bool(_USER_AND_PASSWORD.match(value)) or _fits_token(label, value, False)
    if label.kind is SecretKind.TOKEN or (is_literal and name in ("secret", "token")):
        return _fits_token(label, value, is_literal)
    is_key = label.kind in (SecretKind.KEY, SecretKind.LOGIN) or (
        label.kind is SecretKind.CODE and label.is_in_query
    )
    return is_key and _fits_key(label, value)


def _fits_password(label: Label, value: str, is_literal: bool) -> bool:
    if " " in value:
        return value == value.strip() and not values.is_sentence(value)
    if is_literal:
        return len(value) > 2 and value.lower() not in _SETTINGS and not _is_a_name(label, value)
    return values.is_odd(value)


def _fits_token(label: Label, value: str, is_literal: bool) -> bool:
    name = label.name.lower()
    if len(value) < _SHORTEST_LITERAL or values.is_everyday(value):
        return False
    if " " in value:
        return is_literal and "secret" in name and not values.is_sentence(value)
    if values.is_random(value):
        return True
    # A plain `token` is as often a parser's.
    if is_literal and (name != "token" or (value.isalnum() and len(value) >= _SHORTEST_KEY)):
        return not values.is_remark(value) and not _is_a_name(label, value)
    return len(value) >= _SHORTEST_TOKEN and values.has_digit(value) and values.is_odd(value)


def _fits_key(label: Label, value: str) -> bool:
    name = label.name.lower()
    is_long = len(value) >= _SHORTEST_KEY
    if name in ("secret", "token"):
        is_mixed = is_long and value.isalnum() and sum(map(str.isdigit, value)) > 4
        return len(value) >= _SHORTEST_TOKEN and (is_mixed or values.is_random(value))
    if not is_long or not values.is_random(value):
        return False
    if LABELS["lookup"].intersection([label.previous_word, *parts_of(label.name)]):
        return False
    is_variable = label.name.isupper() and name.endswith("_key")
    is_issued = name.endswith("key") and len(value) == _HEX_KEY_LENGTH and value.isalnum()
    is_parameter = label.is_in_query and name != "session"
    return is_variable or is_issued or is_parameter or not _IDENTIFIER.fullmatch(value[:200])


def _is_a_name(label: Label, value: str) -> bool:
    """As in `ACCESS_TOKEN = "access_token"`, or a header's name, or another variable's."""
    parts = parts_of(value)
    if values.has_digit(value) or len(parts) < 2:
        return False
    is_made_up = value.islower() and parts[0] in VALUES["made_up"]
    repeats_label = set(parts) <= set(parts_of(label.name))
    return repeats_label or (values.names_a_secret(value) and not is_made_up)


def _is_short_for_password(label: Label, value: str) -> bool:
    if label.name == "PASS" and label.starts_line:
        return False  # A test's verdict.
    is_mixed = all(re.search(kind, value) for kind in (r"[a-z]", r"\d", r"[!@#$%&*]"))
    return not label.previous_word or label.previous_word in LABELS["before_pass"] or is_mixed
