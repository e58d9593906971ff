"""Questions about time: in words, or as typed operations."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

from yester.api.base import Base, Moment
from yester.errors import InputError
from yester.query.asking.plans import Pick, Plan, TimeUnit, checked_text
from yester.records.results import Answer
from yester.settings import validated

if TYPE_CHECKING:
    from yester.query.asking.assistance import Assistant
    from yester.query.asking.inquiry import Inquiry


class Asking(Base):
    """`now` anchors "ago" and "last week", and hides nothing. Events are named in plain words."""

    def ask(self, question: str, *, now: Moment | None = None) -> Answer:
        """With a model named, it gets a try at what the rules leave unknown."""
        from yester.query.asking.answering import carry_out
        from yester.query.asking.grammar import parse
        from yester.query.asking.inquiry import Inquiry

        plan, inquiry = parse(checked_text(question)), self._inquiry(now)
        answer = carry_out(inquiry, plan)
        if answer.status != "unknown" or not self._assistant:
            return answer
        plan = self._assistant.plan(question) or plan
        return carry_out(Inquiry(replace(inquiry.matcher, chooser=self._assistant.choose)), plan)

    def order(
        self,
        events: Sequence[str] = (),
        *,
        about: str | None = None,
        period: str | None = None,
        pick: Pick | None = None,
        now: Moment | None = None,
    ) -> Answer:
        """The named events, or those of the kind in `about`, earliest first; or the one to
        `pick`.
        """
        return self._do(
            now, operation="order", events=events, about=about, period=period, pick=pick
        )

    def between(
        self, one: str, other: str, *, unit: TimeUnit = "days", now: Moment | None = None
    ) -> Answer:
        """The time between two events."""
        return self._do(now, operation="between", events=[one, other], unit=unit)

    def ago(self, event: str, *, unit: TimeUnit = "days", now: Moment | None = None) -> Answer:
        """The time since an event."""
        return self._do(now, operation="ago", events=[event], unit=unit)

    def when(self, event: str, *, planned: bool = False, now: Moment | None = None) -> Answer:
        """The days in which an event happened, or for which it is planned."""
        return self._do(now, operation="when", events=[event], planned=planned)

    def during(
        self,
        period: str,
        *,
        about: str | None = None,
        planned: bool = False,
        now: Moment | None = None,
    ) -> Answer:
        """What happened in a period such as "last week"."""
        return self._do(now, operation="during", period=period, about=about, planned=planned)

    def count(
        self,
        about: str,
        *,
        period: str | None = None,
        before: str | None = None,
        after: str | None = None,
        now: Moment | None = None,
    ) -> Answer:
        """How many times something happened, within a period or before or after other events."""
        return self._do(
            now, operation="count", about=about, period=period, before=before, after=after
        )

    def latest(self, about: str, *, period: str | None = None, now: Moment | None = None) -> Answer:
        """The most recent event of a kind."""
        return self._do(now, operation="latest", about=about, period=period, pick="last")

    def duration(
        self,
        event: str,
        *,
        until: str | None = None,
        ongoing: bool = False,
        unit: TimeUnit = "days",
        now: Moment | None = None,
    ) -> Answer:
        """How long something lasted: in all, `until` another event, or so far if it is
        `ongoing`.
        """
        period = "today" if ongoing else None
        return self._do(
            now, operation="duration", events=[event], before=until, period=period, unit=unit
        )

    def value(self, about: str, *, as_of: str | None = None, now: Moment | None = None) -> Answer:
        """The value that something has now, or had at a time such as "2024-03-09" or "mid May"."""
        return self._do(now, operation="value", about=about, sought=about, period=as_of)

    def _do(self, now: Moment | None, **fields: object) -> Answer:
        from yester.query.asking.answering import carry_out

        plan = validated(Plan, "argument", **fields)
        for text in (*plan.events, plan.about, plan.period, plan.before, plan.after):
            if text is not None:
                checked_text(text)
        if not plan.is_complete:
            raise InputError("Name two events or more, or a kind of event in `about`.")
        return carry_out(self._inquiry(now), plan)

    def _inquiry(self, now: Moment | None) -> Inquiry:
        from yester.query.asking.inquiry import Inquiry
        from yester.query.asking.matching import Matcher
        from yester.query.search.archive import Archive

        archive = self._space.cached(Archive)
        return Inquiry(Matcher(archive, self._embedder, self._space.verifier, self._today(now)))

    @cached_property
    def _assistant(self) -> Assistant | None:
        from yester.query.asking.assistance import Assistant

        return Assistant(self._server) if self._server else None
