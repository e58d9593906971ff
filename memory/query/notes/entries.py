"""Events and facts as the lines of a note."""

import re
from datetime import date, datetime
from typing import NamedTuple

from duckdb import DuckDBPyConnection as Connection

from yester.formats.work import title_and_reference
from yester.query.fences import one_line
from yester.records.spans import Span
from yester.records.transcript import Work
from yester.store.notes import read_note_rows

_MARKUP = re.compile(r"[\\\[\]<>`]")
_CODE = re.compile(r"`([^`]+)`")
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
    reason: str | None
    speaker: str
    by_user: bool
    last_said: date | None
    sessions: int
    project: str | None
    session_id: str
    said_at: datetime | None
    work: Work | None

    @property
    def deed(self) -> str:
        """An event in few words: with no subject if that is its speaker, and with no branch."""
        if self.work:
            return title_and_reference(self.words)[0]
        is_own = self.subject == self.speaker and self.speaker in ("user", "assistant")
        return self.words if is_own else f"{self.subject} {self.words}"

    @property
    def headline(self) -> str:
        if self.attribute:
            return f"Decided on {self.attribute}: {self.words}"
        if self.work == "plan":
            return f"Worked on: {self.deed}"
        is_day = self.first_day == self.last_day
        return self.deed if is_day else f"{self.deed} ({Span.of(self.first_day, self.last_day)})"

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
            is_agents = self.project and self.subject == "assistant"
            words = self.words if is_agents else f"{self.subject} {self.words}"
            return f"- {span}: {as_text(words)}{state}"
        label = self.subject if self.attribute == "about" else f"{self.subject}, {self.attribute}"
        if self.project and self.subject == self.speaker in ("user", "assistant"):
            label = self.attribute
        words = f"{self.words}. Reason: {self.reason}" if self.reason else self.words
        return f"- {as_text(f'{label}: {words}')} ({'superseded; ' * self.superseded}{span})"


def read_entries(connection: Connection) -> list[Entry]:
    """The latest first."""
    return list(map(Entry._make, read_note_rows(connection)))


def as_text(words: str) -> str:
    """One line of Markdown that holds no link, tag or code."""
    return _MARKUP.sub(r"\\\g<0>", one_line(_CONTROL.sub(" ", _CODE.sub(r"\1", words))))
