"""Secrets, replaced before anything is stored, embedded, logged or sent."""

from collections.abc import Iterator

from yester.ingest.redaction.addresses import secrets_in_addresses
from yester.ingest.redaction.assignments import assigned_secret
from yester.ingest.redaction.cards import card_numbers
from yester.ingest.redaction.commands import secrets_in_commands
from yester.ingest.redaction.labels import find_labels, lower_case
from yester.ingest.redaction.prose import told_secrets
from yester.ingest.redaction.shapes import secrets_by_shape
from yester.ingest.redaction.values import MARK, Offsets

__all__ = ["MARK", "redact"]

_MOST_PASSES = 8
_LONG_VALUE = 80


def redact(text: str) -> str:
    """The text with a mark in place of each secret. Redacting it again changes nothing."""
    # A mark can be shorter than its secret, and so bring another within a label's reach.
    for _ in range(_MOST_PASSES):
        if (cleaned := _replaced(text)) == text:
            break
        text = cleaned
    return text


def _replaced(text: str) -> str:
    pieces, at = [], 0
    for start, end in sorted(_secrets(text)):
        if start >= at:
            pieces += [text[at:start], MARK]
        at = max(at, end)
    return "".join(pieces) + text[at:]


def _secrets(text: str) -> Iterator[Offsets]:
    lowered = lower_case(text)
    yield from secrets_by_shape(text)
    yield from card_numbers(text)
    yield from secrets_in_addresses(text, lowered)
    yield from secrets_in_commands(text, lowered)
    done = 0
    for label in find_labels(text, lowered):
        if label.start >= done:
            assigned = assigned_secret(text, label)
            spans = [assigned] if assigned else []
            spans += told_secrets(text, label)
            # A label inside a value that goes needs no reading.
            done = max((end for start, end in spans if end - start > _LONG_VALUE), default=0)
            yield from spans
