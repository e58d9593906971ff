"""Secrets that only the messages around them show: a bare reply, or a repeat with no label."""

import re
from collections.abc import Iterable, Iterator

from yester.ingest import redaction
from yester.ingest.redaction import MARK
from yester.ingest.redaction.replies import redact_reply
from yester.ingest.wording import hidden_spans

Spans = list[tuple[int, int]]
_SHORTEST_ECHO = 8


def redacted_in_turn(texts: Iterable[str], before: str = "") -> Iterator[str]:
    """Only earlier texts bear on each, so a conversation that grows keeps its ids."""
    secrets: set[str] = set()
    for text in texts:
        clean = _redacted(text, before)
        # Few texts hold any, and looking is cheaper than a pattern of them all.
        pattern = echoes_of(each for each in secrets if each in clean)
        secrets.update(text[start:end] for start, end in _spans(clean, text))
        yield pattern.sub(MARK, clean) if pattern else clean
        before = text


def secret_spans(text: str, before: str = "") -> Spans:
    return _spans(_redacted(text, before), text)


def echoes_of(secrets: Iterable[str]) -> re.Pattern[str] | None:
    """A plain word may as well be meant plainly, so it has none."""
    telling = {each for each in secrets if len(each) >= _SHORTEST_ECHO and not each.isalpha()}
    return any_of(telling) if telling else None


def any_of(texts: Iterable[str], flags: int = 0) -> re.Pattern[str]:
    choices = "|".join(map(re.escape, sorted(texts, key=len, reverse=True)))
    # A mark matches itself, so that no part of one is taken for a secret.
    return re.compile(rf"{re.escape(MARK)}|(?<![A-Za-z0-9])(?:{choices})(?![A-Za-z0-9])", flags)


def _redacted(text: str, before: str) -> str:
    return redact_reply(redaction.redact(text), before)


def _spans(redacted: str, text: str) -> Spans:
    if redacted == text:
        return []
    spans = hidden_spans(redacted, text) or [(0, len(text))]
    return [(start, end) for start, end in spans if text[start:end] != MARK]
