"""Questions about time, in words or as typed operations: checked, planned and carried out.

Matching loads heavy libraries, so it is imported only once a question is put.
"""

from __future__ import annotations

from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

from yester.errors import InputError
from yester.query.asking.plans import LONGEST_QUESTION, Operation, Plan, checked_text
from yester.records.results import Answer
from yester.resources import Moment, Resources
from yester.settings import validated

if TYPE_CHECKING:
    from yester.query.asking.assistance import Assistant
    from yester.query.asking.inquiry import Inquiry

_COMPUTED = ("order", "between", "ago", "duration")


class Questions:
    """Keeps the named model's assistant from one question to the next."""

    def __init__(self, resources: Resources) -> None:
        self._resources = resources

    def ask(self, question: str, now: Moment | None) -> Answer:
        from yester.query.asking.answering import carry_out

        inquiry = _inquiry(self._resources, now, checked_text(question))
        plan = inquiry.matcher.planner.plan(inquiry.question)
        answer = carry_out(inquiry, plan)
        if answer.status != "unknown" or not self._assistant:
            return answer
        plan = self._assistant.plan(question) or plan
        matcher = replace(inquiry.matcher, chooser=self._assistant.choose)
        return carry_out(replace(inquiry, matcher=matcher), plan)

    def do(self, operation: Operation, now: Moment | None, **fields: object) -> Answer:
        from yester.query.asking.answering import carry_out

        plan = validated(Plan, "argument", operation=operation, **fields)
        for text in (*plan.events, plan.about, plan.period, plan.before, plan.after):
            if text is not None:
                checked_text(text)
        if not plan.is_complete:
            raise InputError("Name two events or more, or a kind of event in `about`.")
        return carry_out(_inquiry(self._resources, now), plan)

    @cached_property
    def _assistant(self) -> Assistant | None:
        from yester.query.asking.assistance import Assistant

        server = self._resources.server
        return Assistant(server) if server else None


def computed(resources: Resources, question: str, now: Moment | None) -> Answer | None:
    """The answer, if the question is about order or elapsed time and the rules settle it."""
    from yester.query.asking.answering import MOST_EVENTS, carry_out

    if len(question) > LONGEST_QUESTION:
        return None
    inquiry = _inquiry(resources, now, question)
    plan = inquiry.matcher.planner.plan(inquiry.question)
    if plan.operation not in _COMPUTED or len(plan.events) > MOST_EVENTS:
        return None
    answer = carry_out(inquiry, plan)
    return answer if answer.status != "unknown" else None


def _inquiry(resources: Resources, now: Moment | None, question: str = "") -> Inquiry:
    from yester.language.spelling import mended
    from yester.query.asking.inquiry import Inquiry
    from yester.query.asking.matching import Matcher
    from yester.query.asking.planning import Planner
    from yester.query.search.archive import Archive
    from yester.query.search.postings import forms

    space = resources.space
    archive = space.cached(Archive)
    models = resources.embedder, space.verifier, Planner(resources.settings.model_folder)
    said = archive.ledger.turn_words
    question = mended(question, lambda word: bool(len(said.holding(forms(word)))))
    return Inquiry(Matcher(archive, *models, resources.moment(now)), question)
