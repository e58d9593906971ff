"""Questions about time, in words or as typed operations: checked, planned and carried out.

Matching loads heavy libraries, so it is imported only once a question is put.
"""

from __future__ import annotations

from datetime import date
from typing import TYPE_CHECKING

from yester.errors import InputError
from yester.query.asking.plans import LONGEST_QUESTION, Operation, Plan, checked_text
from yester.records.results import Answer, Recap
from yester.resources import Moment, Resources
from yester.settings import validated

if TYPE_CHECKING:
    from yester.models.chat import Chat
    from yester.query.asking.assistance import Assistant
    from yester.query.asking.local import LocalFinder
    from yester.query.asking.matching import Matcher

_TOO_LONG = "The question is too long to plan. Shorten it, or call an operation such as `order`."
COMPUTED = ("order", "between", "ago", "duration")


class Questions:
    def __init__(self, resources: Resources) -> None:
        self._resources = resources

    def ask(self, question: str, now: Moment | None) -> Answer:
        question, matcher = checked_text(question), _matcher(self._resources, now)
        assistant = self._assistant()
        plan = assistant and assistant.plan(question)
        if not plan:
            local = _local(self._resources, matcher)
            if not local.planner.can_read(question):
                return Answer(status="unknown", text=_TOO_LONG)
            plan = local.plan(question)
        return self._carry_out(matcher, assistant, plan, question)

    def do(self, operation: Operation, now: Moment | None, **fields: object) -> Answer:
        plan = validated(Plan, "argument", operation=operation, **fields)
        for text in (*plan.events, plan.about, plan.period, plan.before, plan.after):
            if text is not None:
                checked_text(text)
        if not plan.is_complete:
            raise InputError("Name two events or more, or a kind of event in `about`.")
        return self._carry_out(_matcher(self._resources, now), self._assistant(), plan)

    def _carry_out(
        self, matcher: Matcher, assistant: Assistant | None, plan: Plan, question: str = ""
    ) -> Answer:
        from yester.query.asking.answering import carry_out
        from yester.query.asking.choosing import ModelFinder
        from yester.query.asking.inquiry import Inquiry

        finder = (
            ModelFinder(matcher, assistant, plan, question)
            if assistant
            else _local(self._resources, matcher)
        )
        return carry_out(Inquiry(matcher, finder, question), plan)

    def _assistant(self) -> Assistant | None:
        if not (chat := self._resources.kept(_chat)):
            return None
        from yester.query.asking.assistance import Assistant
        from yester.query.asking.replies import KeptReplies

        return Assistant(chat, KeptReplies(self._resources.space))


def _chat(resources: Resources) -> Chat | None:
    """It keeps what the server has shown of itself from one question to the next."""
    if not resources.server:
        return None
    from yester.models.chat import Chat

    return Chat(resources.server)


def computed(resources: Resources, question: str, now: Moment | None) -> Answer | None:
    """The answer, if the question is about order or elapsed time and local models settle it."""
    if not may_be_computed(resources, question):
        return None
    from yester.query.asking.answering import MOST_EVENTS, carry_out
    from yester.query.asking.inquiry import Inquiry

    finder = _local(resources, _matcher(resources, now))
    plan = finder.plan(question)
    if plan.operation not in COMPUTED or len(plan.events) > MOST_EVENTS:
        return None
    answer = carry_out(Inquiry(finder.matcher, finder, question), plan)
    return answer if answer.status != "unknown" else None


def may_be_computed(resources: Resources, question: str) -> bool:
    from yester.models.sieve import may_ask_for_a_sum

    folder = resources.settings.model_folder
    return len(question) <= LONGEST_QUESTION and may_ask_for_a_sum(question, folder)


def _matcher(resources: Resources, now: Moment | None) -> Matcher:
    from yester.query.asking.matching import Matcher
    from yester.query.search.archive import archive_of

    def recap(first: date | None, last: date | None) -> Recap:
        from yester.query.recap import make_recap

        return make_recap(resources, first, last)

    return Matcher(archive_of(resources), resources.embedder, resources.moment(now), recap)


def _local(resources: Resources, matcher: Matcher) -> LocalFinder:
    from yester.query.asking.local import LocalFinder
    from yester.query.asking.planning import Planner

    planner = Planner(resources.settings.model_folder)
    return LocalFinder(matcher, resources.space.verifier, planner)
