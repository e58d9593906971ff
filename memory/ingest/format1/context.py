"""Secrets of any form, known by what stands before them."""

import re
from collections.abc import Iterator

from yester.ingest.format1.shapes import looks_random

_CUE = re.compile(r"pass|pwd|secret|token|key|credential|auth|bearer|cookie|://|-u |--user ")
_ASSIGNMENT = re.compile(
    r"(?P<label>(?:pass(?:word|wd|phrase|code)?|pwd|secret|token|key|credentials?|auth)"
    r"(?:_[a-z0-9]{1,12}){0,2})"
    r"""(?:\\?["'`*\]]){0,2}(?P<sign>[ \t]{0,9}(?::=|=>|=|:)\*{0,2}[ \t]{0,9}| is:? | )"""
    r"""(?:(?P<quote>\\?["'`])(?P<quoted>[^"'`\n]{1,4000})(?P=quote)|(?P<bare>[^\s"'`]{1,4000}))""",
    re.IGNORECASE,
)
_ALWAYS = [
    re.compile(r"://[^\s:/@]{0,200}:(?P<secret>[^\s/]{1,300})@(?=[\w\[])"),
    re.compile(r"""(?:-u|--user) ["']?[^\s:]{1,100}:(?!\d+\b)(?P<secret>[^\s"']{4,300})"""),
    re.compile(
        r"""authorization["']?: ?["']?(?:basic|bearer|token) (?P<secret>[^\s"']{8,})""", re.I
    ),
    re.compile(r"bearer (?P<secret>(?=[\w.~+/=-]{0,60}\d)[\w.~+/=-]{16,})", re.I),
    re.compile(r"cookie: ?(?P<secret>[\w-]{1,100}=[^\n]{8,})", re.I),
]
_NAME_START = re.compile(r"[\w.-]{0,60}$")
_STRONG_KEY = re.compile(
    r"(?:api|access|secret|private|account|signing|encryption|master|license)[ _-]?key"
)
_PLACEHOLDER = re.compile(
    r"[$<{%\[(*]|\.\.\.|x{4}|(?:your|my)[_ -]|(?:none|null|true|false|str|string|undefined)\W*$"
    r"|(?:os\.|process\.env|self\.|settings\.|config\.)|[a-z_][\w.]*[(\[]",
    re.IGNORECASE,
)
_WORDS = re.compile(r"[^\W\d]+(?:[-_.'’/][^\W\d]+)*[\W]*")


def secrets_by_context(text: str) -> Iterator[tuple[int, int]]:
    # Lower case of the same length, so that offsets hold.
    lowered = text.encode("ascii", "replace").decode().lower()
    done = 0
    for cue in _CUE.finditer(lowered):
        if cue.start() >= done and (span := _secret_at(text, cue.start())):
            done = span[1]
            yield span


def _secret_at(text: str, at: int) -> tuple[int, int] | None:
    for rule in _ALWAYS:
        if (found := rule.match(text, at)) and not _PLACEHOLDER.match(found["secret"]):
            return found.span("secret")
    found = _ASSIGNMENT.match(text, at)
    if not found:
        return None
    group = "quoted" if found["quoted"] else "bare"
    value = found[group] if found["quoted"] else found[group].rstrip(".,;:)}]")
    prefix = _NAME_START.search(text, max(0, at - 60), at)
    before = prefix[0] if prefix else ""
    if not value or _PLACEHOLDER.match(value) or not _is_secret(found, before, value):
        return None
    return found.start(group), found.start(group) + len(value)


def _is_secret(found: re.Match[str], before: str, value: str) -> bool:
    """The surer the label and the sign, the less the value has to show."""
    label, sign = found["label"], found["sign"].strip(" \t*")
    name = before + label
    is_password = label.lower().startswith(("passw", "passp", "passc", "pwd"))
    if (
        before[-1:].islower()
        and label[0].islower()
        and not (is_password or _STRONG_KEY.search(name))
    ):
        return False  # "monkey", "compass"
    is_variable = name.isupper() and bool(before or is_password)
    is_strong = (
        is_password
        or bool(_STRONG_KEY.search(name.lower()))
        or name.lower().endswith(("secret", "token"))
    )
    is_set = sign not in ("", "is", "is:", ":") or (sign == ":" and bool(found["quote"] or before))
    if is_set and (is_password or (is_variable and len(value) >= 6 and not value.isdigit())):
        return True
    if is_set and is_strong and len(value) >= 8 and " " not in value:
        return bool(found["quote"]) or looks_random(value) or not _WORDS.fullmatch(value)
    is_odd = looks_random(value) and " " not in value and "://" not in value
    if is_password and (sign or before == "--"):
        return is_odd or bool(found["quote"]) or before == "--" or not _WORDS.fullmatch(value)
    shortest = 12 if is_strong else 20
    return is_odd and len(value) >= shortest and (is_strong or (bool(sign) and not _is_id(value)))


def _is_id(value: str) -> bool:
    """A commit hash, a UUID or a path, which a plain "key" is no reason to hide."""
    return bool(re.fullmatch(r"[0-9a-f-]+|[\w.-]*(?:[/:][\w.-]{1,19})+", value))
