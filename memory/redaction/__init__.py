"""Secrets, replaced before anything is stored, embedded, logged or sent."""

import re

_SECRET = re.compile(
    r"\b(?:sk-[\w-]{20,}|gh[pousr]_\w{30,}|AKIA[0-9A-Z]{16})"
    r"|(?i:(?:(?<=token=)|(?<=key=)|(?<=password=)|(?<=secret=))[^\s\[]{6,})"
)


def redact(text: str) -> str:
    return _SECRET.sub("[REDACTED]", text)
