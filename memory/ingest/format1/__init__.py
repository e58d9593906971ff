"""The redaction of release 0.1.0, frozen. Never change it, and never store its output.

Format 1 named each turn by a hash of what these rules left. Of a forgotten turn only that name
remains, so these rules are the one way to know the turn again.
"""

import re
from collections.abc import Iterator

from yester.ingest.format1.context import secrets_by_context
from yester.ingest.format1.shapes import secrets_by_shape

MARK = "[REDACTED]"
_PRIVATE_KEY = re.compile(
    r"(?:-{4,5} ?BEGIN[ A-Z0-9]{0,30}PRIVATE KEY(?: BLOCK)? ?-{4,5}|PuTTY-User-Key-File-\d:.*)"
    # The body, also where it is cut short, or has its line breaks escaped.
    r"(?:(?:\s|\\[rn]|>)*+(?:[A-Z][\w-]{2,20}: [^\n\\]*+|[A-Za-z0-9+/=]{16,}+"
    r"|[A-Za-z0-9+/=]++(?=(?:\s|\\[rn]|>)*+(?:=\w{4}\s*+)?-{4})))*+"
    r"(?:(?:\s|\\[rn]|>)*+-{4,5} ?END[ A-Z0-9]{0,40}-{4,5})?"
)


def redact(text: str) -> str:
    pieces, at = [], 0
    for start, end in sorted(_secrets(text)):
        if start >= at:
            pieces += [text[at:start], MARK]
        at = max(at, end)
    return "".join(pieces) + text[at:]


def _secrets(text: str) -> Iterator[tuple[int, int]]:
    if "PRIVATE KEY" in text or "PuTTY-" in text:
        yield from (found.span() for found in _PRIVATE_KEY.finditer(text))
    yield from secrets_by_shape(text)
    yield from secrets_by_context(text)
