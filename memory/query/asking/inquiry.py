"""One question's view of a space: it finds the events that the question names."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import date
from itertools import combinations, zip_longest
from typing import Literal

import numpy as np

from yester.dates import find_durations, read_period
from yester.language.terms import plain_words
from yester.query.asking.descriptions import Description, Phase, describe
from yester.query.asking.ledger import Ledger, Telling
from yester.query.asking.matching import Match, Matcher
from yester.query.asking.phrasing import split_aside, split_period
from yester.query.asking.wording import names_in, told
from yester.query.asking.words import listed
from yester.records.results import Answer
from yester.records.spans import Span, Tense

Chooser = Callable[[str, Sequence[Telling]], list[int]]
"""Says which of some rows are what a description means."""

AS_GOOD = 0.1
"""Rows that score within this of the best are other occurrences of the same thing."""
EVIDENCE = 3
_STORY_TURNS = 2
_PLAN_SLIPS = 14
_OUTCOME_THINGS = 0.3
_RETOLD_GAP = 0.22
_EVENT_STATUSES = ("happened", "planned", "denied", "cancelled")
_NOT_SO = {"planned": "was only planned", "denied": "was denied", "cancelled": "was cancelled"}


class UnansweredError(Exception):
    def __init__(
        self,
        text: str,
        evidence: Sequence[Telling],
        status: Literal["unknown", "undecided"] = "unknown",
    ) -> None:
        super().__init__(text)
        self.text, self.evidence, self.status = text, evidence, status


@dataclass(frozen=True, slots=True)
class Inquiry:
    ledger: Ledger
    matcher: Matcher
    today: date
    chooser: Chooser | None = None

    def answer(self, tellings: Sequence[Telling], **fields: object) -> Answer:
        """An answer that carries these rows, each with all its receipts."""
        events = self.ledger.rows.events([t.row_id for t in tellings if t.type == "event"])
        facts = self.ledger.rows.facts([t.row_id for t in tellings if t.type == "fact"])
        return Answer.model_validate(
            {"status": "answered", **fields, "events": events, "facts": facts}
        )

    def span_of(self, period: str | None, *, planned: bool = False) -> Span:
        if period is None:
            return Span()
        tense: Tense = "future" if planned else "past"
        return read_period(period, today=self.today, date_order=self.ledger.date_order, tense=tense)

    def told_by(self, description: Description) -> np.ndarray:
        people = description.people
        return self.ledger.said_by(people[0]) if people else np.ones(self.ledger.size, bool)

    def within(self, span: Span) -> np.ndarray:
        """The tellings of rows that overlap the span; an open one counts on its one known day."""
        ledger = self.ledger
        inside = np.ones(ledger.size, bool)
        if span.first:
            inside &= np.fmax(ledger.last_day, ledger.first_day) >= np.datetime64(span.first)
        if span.last:
            inside &= np.fmin(ledger.first_day, ledger.last_day) <= np.datetime64(span.last)
        return inside

    def find(self, text: str, *, planned: bool = False, phase: Phase | None = None) -> Match:
        return self.candidates(text, planned=planned, phase=phase)[0]

    def find_each(
        self,
        texts: Sequence[str],
        hint: str = "",
        period: str | None = None,
        phases: Sequence[Phase | None] = (),
    ) -> list[Match]:
        """A row of its own for each text. Where two want one row, the better fit keeps it."""
        # In "from the Acme demo to them signing", the pronoun stands for the other event's name.
        named = " ".join(name for text in texts for name in names_in(text))
        options = [
            self.candidates(
                text, hint=f"{hint} {named * _points_back(text)}", period=period, phase=phase
            )
            for text, phase in zip_longest(texts, phases)
        ]
        for _ in texts:
            for one, other in combinations(options, 2):
                if one[0].telling.row == other[0].telling.row:
                    _give_way(one, other, texts)
        return [each[0] for each in options]

    def candidates(
        self,
        text: str,
        *,
        hint: str = "",
        period: str | None = None,
        planned: bool = False,
        phase: Phase | None = None,
    ) -> list[Match]:
        """The rows that the text may mean, the likeliest first, and never none."""
        bare, own_period = split_period(text)
        core, aside = split_aside(bare)
        description = describe(core, self.ledger, f"{hint} {aside}")
        if not description.terms:
            description, own_period = describe(text, self.ledger, hint), None
        description = replace(description, phase=description.phase or phase)
        planned = planned or not listed("planning").isdisjoint(plain_words(bare))
        span = self.span_of(own_period or period, planned=planned)
        allowed = self.ledger.with_status(_EVENT_STATUSES) & self.within(span)
        matches = self.matcher.matches(description, allowed)
        fitting = self.fitting(description, matches)
        plans = [m for m in fitting if m.telling.status == "planned"]
        if planned and plans and fitting[0].score - plans[0].score <= AS_GOOD:
            return _dated_first(plans)
        if fitting and (outcome := _outcome(fitting[0], matches)):
            return [outcome]
        wanted = [m for m in fitting if m.telling.status == "happened"]
        # An undated remark does not outweigh a denial that matches better.
        if not wanted or fitting[0].score - wanted[0].score > (
            AS_GOOD if wanted[0].telling.best_day else 0
        ):
            raise not_found(description, fitting, matches, span)
        if phase:
            wanted_best = wanted[0].score
            wanted.sort(
                key=lambda match: match.phase != phase or wanted_best - match.score > _RETOLD_GAP
            )
        best, *others = _nth_first(_dated_first(wanted), description.nth)
        return [self._dated(best, matches), *others]

    def fitting(self, description: Description, matches: list[Match]) -> list[Match]:
        if self.chooser and matches:
            chosen = self.chooser(description.text, [match.telling for match in matches])
            return [match for index, match in enumerate(matches) if index in chosen]
        return [match for match in matches if match.fits]

    def _dated(self, match: Match, matches: list[Match]) -> Match:
        """For a row with no date, the dated one that its story began with, if that is like it."""
        telling, ledger = match.telling, self.ledger
        if telling.best_day or find_durations(telling.predicate):
            return match
        session = ledger.session_of_turn[ledger.turn] == ledger.session_of_turn[telling.turn]
        near = (
            session & (ledger.turn <= telling.turn) & (ledger.turn >= telling.turn - _STORY_TURNS)
        )
        beside = ledger.one_of_each_row(
            near & ledger.said_by(telling.speaker) & ledger.with_status([telling.status])
        )
        dated = [each for each in beside if each.best_day and not each.ongoing]
        latest = [each for each in dated if each.turn == max(each.turn for each in dated)]
        if len({each.best_day for each in latest}) != 1:
            return match
        is_like = any(m.telling.row == latest[0].row and m.fits for m in matches)
        # Friends tell one story over several turns; with an assistant, people mix their news.
        return (
            replace(match, telling=latest[0])
            if is_like or telling.speaker in ledger.people
            else match
        )


def _points_back(text: str) -> bool:
    return not names_in(text) and not {"they", "them", "their", "it"}.isdisjoint(plain_words(text))


def _outcome(plan: Match, matches: list[Match]) -> Match | None:
    """What came of a plan is often told in fewer words: "we went on the 24th instead"."""
    day, told_on = plan.telling.best_day, plan.telling.said_on
    if plan.telling.status != "planned" or not day or not told_on:
        return None
    for match in matches:
        later = match.telling
        if (
            later.status == "happened"
            and later.best_day
            and later.said_on
            and later.said_on > told_on
        ):
            is_due = told_on <= later.best_day and abs(later.best_day - day).days <= _PLAN_SLIPS
            if is_due and match.is_near(plan.score / 2) and match.things >= _OUTCOME_THINGS:
                return match
    return None


def _dated_first(matches: list[Match]) -> list[Match]:
    """A retelling with no date gives way to a telling of the same thing that has one."""
    best = matches[0]
    for match in matches:
        covers = (
            best.things - match.things <= _RETOLD_GAP and best.score - match.score <= _RETOLD_GAP
        )
        if (
            match.telling.best_day
            and covers
            and match.telling.best_day <= (best.telling.last_day or date.max)
        ):
            return [match, *(other for other in matches if other is not match)]
    return matches


def _give_way(one: list[Match], other: list[Match], texts: Sequence[str]) -> None:
    def loss(matches: list[Match]) -> float:
        return matches[0].score - (matches[1].score if matches[1:] else 0)

    loser = min(one, other, key=loss)
    if len(loser) == 1:
        named = " and ".join(f'"{text}"' for text in texts)
        raise UnansweredError(f"I found no separate events for {named}.", [loser[0].telling])
    del loser[0]


def not_found(
    description: Description, fitting: list[Match], matches: list[Match], span: Span | None = None
) -> UnansweredError:
    evidence = [match.telling for match in (fitting or matches)[:EVIDENCE]]
    if fitting:
        best = fitting[0].telling
        return UnansweredError(
            f'"{description.text}" {_NOT_SO[best.status]}: {told(best)}.', evidence
        )
    within = f" ({span})" if span and span != Span() else ""
    return UnansweredError(f'I found no event for "{description.text}"{within}.', evidence)


def _nth_first(matches: list[Match], nth: int | None) -> list[Match]:
    """Put "the last checkup" in front, counting among rows that match about as well as the best."""
    alike = [m for m in matches if m.telling.best_day and matches[0].score - m.score <= AS_GOOD]
    alike.sort(key=lambda match: match.telling.best_day or date.min)
    if nth is None or not -len(alike) <= nth < len(alike):
        return matches
    return [alike[nth], *(match for match in matches if match is not alike[nth])]
