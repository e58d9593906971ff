"""The timeline as CSV."""

import csv
import re
from collections.abc import Iterable
from typing import IO

from yester.records.results import Event

_FORMULA_STARTS = ("=", "+", "-", "@", "＝", "＋", "－", "＠")
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")
# Some spreadsheets divide cells at semicolons, whatever the file uses.
_AFTER_A_SEMICOLON = re.compile(r";(?=[=+@-])")


def write_csv(events: Iterable[Event], out: IO[str]) -> None:
    writer = csv.writer(out, lineterminator="\n")
    writer.writerow(
        ["first", "last", "best", "subject", "predicate", "status", "said_at", "quote", "id"]
    )
    for event in events:
        span, said_at = event.span, event.said_at and event.said_at.isoformat()
        texts = map(_inert, (event.subject, event.predicate, event.status))
        writer.writerow(
            [span.first, span.last, span.best, *texts, said_at, _inert(event.quote), event.id]
        )


def _inert(text: str) -> str:
    """A spreadsheet would run text that starts like a formula."""
    text = _AFTER_A_SEMICOLON.sub("; ", _CONTROL.sub(" ", text)).strip()
    return f"'{text}" if text.startswith(_FORMULA_STARTS) else text
