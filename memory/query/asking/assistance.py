"""The two calls that a named model gets for a question: to plan it, and to choose among rows."""

import json
from collections.abc import Callable, Iterable, Sequence
from itertools import accumulate, chain, takewhile

from pydantic import BaseModel, ConfigDict

from yester.dates import read_phrase
from yester.errors import YesterError
from yester.language.particulars import missing_figures
from yester.models.chat import Chat, estimate_call
from yester.models.requests import Messages, Parsed
from yester.prompts import as_messages
from yester.query.asking.plans import EVENTS_NAMED, Plan
from yester.query.asking.replies import KeptReplies
from yester.records.digests import digest

MOST_TOKENS = 3000
"""For both calls of a question, with their replies."""
_MAX_OUTPUT = 500
_LEAST_ROWS_A_CLAIM = 2
_BYTES_A_TOKEN = 3.3
"""Fewer than in prose, since rows are full of dates and marks."""


class Choice(BaseModel):
    model_config = ConfigDict(extra="forbid")

    row: int
    answer: str | None
    time_words: str | None
    counts_from: int | None = None


class Choices(BaseModel):
    model_config = ConfigDict(extra="forbid")

    chosen: list[list[Choice]]


class Assistant:
    def __init__(self, chat: Chat, kept: KeptReplies) -> None:
        self._chat, self._kept = chat, kept

    def plan(self, question: str) -> Plan | None:
        """None if the plan lacks its events, or holds a date that the model worked out."""
        plan = self._reply(as_messages("plan_question", question), Plan)
        if plan.operation == "other":
            return Plan(operation="other", about=question)
        if EVENTS_NAMED.get(plan.operation) == 1 and plan.about and not plan.events:
            plan = plan.model_copy(update={"events": [plan.about]})
        if plan.period and missing_figures(plan.period, question):
            return None
        if plan.period and not read_phrase(plan.period, said_on=None, tense="past"):
            # Only the story says when "last season" was, and the model will read that.
            about = plan.about and f"{plan.about} ({plan.period})"
            events = [f"{each} ({plan.period})" for each in plan.events]
            if plan.operation == "duration" or not (about or events):
                return None
            plan = plan.model_copy(update={"period": None, "about": about, "events": events})
        return plan if plan.is_complete else None

    def room_for(self, question: str, sought: Sequence[str], lines: Iterable[list[str]]) -> int:
        """How many of the rows fit in what is left of the question's tokens."""
        spent = estimate_call(as_messages("plan_question", question), Plan, _MAX_OUTPUT)
        spent += estimate_call(_choosing(question, sought, []), Choices, _MAX_OUTPUT)
        sizes = (len(json.dumps([99, *line], ensure_ascii=False).encode()) for line in lines)
        room = (MOST_TOKENS - spent) * _BYTES_A_TOKEN
        fitting = len(list(takewhile(lambda size: size <= room, accumulate(sizes))))
        return max(fitting, _LEAST_ROWS_A_CLAIM * len(sought))

    def choose(
        self, question: str, sought: Sequence[str], lines: Sequence[list[str]]
    ) -> list[list[Choice]]:
        """For each thing that is sought, the rows that tell it. They are numbered from 1."""
        if not lines:
            return [[] for _ in sought]

        def check(reply: Choices) -> None:
            named = (n for each in chain(*reply.chosen) for n in (each.row, each.counts_from or 1))
            is_shown = all(1 <= number <= len(lines) for number in named)
            if not is_shown or (any(reply.chosen) and len(reply.chosen) != len(sought)):
                raise YesterError(
                    f"{self._chat.server.model} did not choose among the rows that it was shown. "
                    "Ask again, or name a more capable model."
                )

        chosen = self._reply(_choosing(question, sought, lines), Choices, check).chosen
        return chosen if any(chosen) else [[] for _ in sought]

    def _reply(
        self, messages: Messages, shape: type[Parsed], check: Callable[[Parsed], object] = bool
    ) -> Parsed:
        key = digest(self._chat.server.model, self._chat.server.base_url, messages)
        if (reply := self._kept.read(key, shape)) is None:
            reply = self._chat.complete(messages, shape, max_output=_MAX_OUTPUT).parsed
            check(reply)
            self._kept.write(key, reply)
        return reply


def _choosing(question: str, sought: Sequence[str], lines: Sequence[list[str]]) -> Messages:
    rows = [[number, *line] for number, line in enumerate(lines, 1)]
    return as_messages("choose_rows", {"question": question, "sought": sought, "rows": rows})
