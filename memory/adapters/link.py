"""What every adapter does, in no library's terms. All of it that uses the memory blocks."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from itertools import takewhile
from typing import Self, TypedDict

from yester.api import Memory
from yester.formats import read_messages
from yester.formats.fields import Fields
from yester.formats.frameworks import plain_messages
from yester.formats.speech import spoken
from yester.query.recall.evidence import LONGEST_MESSAGE
from yester.records.within import Filter, Where

_INPUT_ROLES = ("user", "system", "developer")
_RECENT_TURNS = 4
_log = logging.getLogger("yester")


class Options(TypedDict, total=False):
    """What every adapter takes, as `Link` has them."""

    budget: int
    project: str | None
    metadata: Mapping[str, object] | None
    where: Where | None


@dataclass
class Exchange:
    """One run. It owns the user's unanswered messages and its replies, and not the history."""

    earlier: list[Fields]
    heard: list[Fields]
    replies: list[Fields] = field(default_factory=list)
    began: datetime = field(default_factory=lambda: datetime.now(UTC))

    @classmethod
    def opened_by(cls, messages: Iterable[object]) -> Self:
        given = list(plain_messages(messages))
        start = answered(given)
        return cls.of(given[:start], given[start:])

    @classmethod
    def of(cls, history: Iterable[object], new: Iterable[object]) -> Self:
        return cls(_said(history, "user", "assistant"), _said(new, "user"))

    def add_replies(self, messages: Iterable[object]) -> None:
        """Only the assistant's: what comes in the user's name during a run is a program's."""
        self.replies += _said(messages, "assistant")


def answered(messages: Sequence[object]) -> int:
    """How many there are up to the last one from a model or a tool."""
    inputs = takewhile(lambda each: _said([each], *_INPUT_ROLES), reversed(messages))
    return len(messages) - len(list(inputs))


def _said(messages: Iterable[object], *roles: str) -> list[Fields]:
    plain = plain_messages(messages)
    return [each for each in plain if isinstance(each, dict) and each.get("role") in roles]


@dataclass(frozen=True)
class Link:
    memory: Memory
    budget: int = 2200
    project: str | None = None
    metadata: Mapping[str, object] | None = None
    where: Where | None = None

    @property
    def only(self) -> Filter:
        return Filter(project=self.project, where=self.where)

    def context(self, exchange: Exchange) -> str:
        """What bears on the user's last words, or "" if nothing is remembered."""
        asking = exchange.heard or _said(exchange.earlier, "user")[-1:]
        question = "\n".join(_texts(asking))[-LONGEST_MESSAGE:]
        if not question.strip():
            return ""
        recent = _texts(exchange.earlier[-_RECENT_TURNS:])
        found = self.memory.recall(question, budget=self.budget, recent=recent, **self.only)
        return found.text if found.passages or found.row_ids or found.answer else ""

    def remember(self, exchange: Exchange, session_id: str | None) -> None:
        messages = [*exchange.heard, *exchange.replies]
        if not read_messages(messages):
            return
        report = self.memory.add(
            messages,
            said_at=exchange.began,
            session_id=session_id,
            project=self.project,
            metadata=self.metadata,
        )
        if not report.ok:
            # The turns are stored and the next consolidation retries, so the reply need not fail.
            _log.warning("A run's messages were not extracted. %s", " ".join(report.lines()))


def _texts(messages: Sequence[Fields]) -> list[str]:
    return [spoken(each.get("content")) for each in messages]
