"""Events and facts as the lines of a note."""

import re
from datetime import date
from typing import NamedTuple

from duckdb import DuckDBPyConnection as Connection

from yester.query.fences import one_line
from yester.records.spans import Span
from yester.store.notes import read_note_rows

_MARKUP = re.compile(r"[\\\[\]<>`]")
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")


class Entry(NamedTuple):
    """`kind` is an event's status or a fact's kind."""

    id: str
    subject: str
    attribute: str | None
    words: str
    kind: str
    first_day: date | None
    last_day: date | None
    day: date | None
    superseded: bool
    speaker: str
    by_user: bool
    last_said: date | None
    sessions: int
    project: str | None

    @property
    def holds(self) -> bool:
        return self.attribute is not None and not self.superseded

    @property
    def section(self) -> str:
        return "now" if self.holds else f"{self.day:%Y-%m}" if self.day else "undated"

    @property
    def line(self) -> str:
        span = Span(first=self.first_day, last=self.last_day)
        if self.attribute is None:
            state = "" if self.kind == "happened" else f" ({self.kind})"
            return f"- {span}: {as_text(f'{self.subject} {self.words}')}{state}"
        label = self.subject if self.attribute == "about" else f"{self.subject}, {self.attribute}"
        return f"- {as_text(f'{label}: {self.words}')} ({'superseded; ' * self.superseded}{span})"


def read_entries(connection: Connection) -> list[Entry]:
    """The latest first."""
    return list(map(Entry._make, read_note_rows(connection)))


def as_text(words: str) -> str:
    """One line of Markdown that holds no link, tag or code."""
    return _MARKUP.sub(r"\\\g<0>", one_line(_CONTROL.sub(" ", words)))
