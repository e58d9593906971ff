"""What a named model may do for a question: fill in its plan, and choose among rows."""

from collections.abc import Sequence

from pydantic import BaseModel, ConfigDict

from yester.language.terms import plain_words
from yester.models import ModelServer
from yester.models.chat import Chat
from yester.prompts import as_messages
from yester.query.asking.plans import Plan
from yester.query.asking.wording import clause
from yester.query.search.ledger import Candidate

_MAX_OUTPUT = 400
_MOST_CANDIDATES = 40


class Choice(BaseModel):
    model_config = ConfigDict(extra="forbid")

    matching: list[int]


class Assistant:
    def __init__(self, server: ModelServer) -> None:
        self._chat = Chat(server)

    def plan(self, question: str) -> Plan | None:
        """None if the plan lacks its events, or holds time words that the question does not."""
        plan = self._chat.complete(
            as_messages("plan_question", question), Plan, max_output=_MAX_OUTPUT
        ).parsed
        is_copied = set(plain_words(plan.period or "")) <= {"today", *plain_words(question)}
        return plan if is_copied and plan.is_complete else None

    def choose(self, description: str, candidates: Sequence[Candidate]) -> list[int]:
        chosen: list[int] = []
        for start in range(0, len(candidates), _MOST_CANDIDATES):
            some = list(enumerate(candidates))[start : start + _MOST_CANDIDATES]
            rows = [
                {"number": n, "row": clause(t), "said": t.quote, "by": t.speaker} for n, t in some
            ]
            messages = as_messages("choose_rows", {"sought": description, "rows": rows})
            chosen += self._chat.complete(messages, Choice, max_output=_MAX_OUTPUT).parsed.matching
        return chosen
