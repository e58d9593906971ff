"""One question's view of a space: it finds the events that the question names."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from itertools import combinations, islice
from typing import Any, Literal, get_args

import numpy as np

from yester.dates import read_period
from yester.language.terms import plain_words
from yester.query.asking.matching import DOUBTFUL, LIKELY, Match, Matcher, Search
from yester.query.asking.phrasing import split_ordinal, split_period, with_names, with_shared_end
from yester.query.asking.plans import Plan
from yester.query.asking.rereading import redated, reread
from yester.query.asking.wording import told
from yester.query.search.ledger import Candidate, Ledger
from yester.records.results import Answer, Event
from yester.records.rows import Status
from yester.records.spans import Span, Tense
from yester.store.answers import Scope

Phase = Literal["", "start of ", "end of "]
"""Words before a claim, with which the verifier is asked for one end of what lasted."""

EVIDENCE = 3
ROUNDS = 2
AS_LIKELY = 0.2
"""Among rows whose chance is within this of the best, the one with the best date is taken."""
_NOT_SO = {"planned": "was only planned", "denied": "was denied", "cancelled": "was cancelled"}


class UnansweredError(Exception):
    def __init__(
        self,
        text: str,
        evidence: Sequence[Candidate],
        status: Literal["unknown", "undecided"] = "unknown",
        not_so: Candidate | None = None,
    ) -> None:
        super().__init__(text)
        self.text, self.evidence, self.status = text, evidence, status
        self.not_so = not_so
        """The event that was asked for, if it was only planned, denied or cancelled."""


@dataclass(frozen=True, slots=True)
class Inquiry:
    matcher: Matcher
    question: str = ""

    @property
    def ledger(self) -> Ledger:
        return self.matcher.archive.ledger

    @property
    def today(self) -> date:
        return self.matcher.now.date()

    def answer(self, candidates: Sequence[Candidate], **fields: object) -> Answer:
        """An answer that carries these rows, each with all its receipts."""
        rows, ids = self.ledger.rows, [each.row_id for each in candidates]
        events = {event.id: event for event in (*rows.events(ids), *found_in(candidates))}
        shown = {"events": [events[id_] for id_ in dict.fromkeys(ids) if id_ in events]}
        return Answer.model_validate(
            {"status": "answered", **fields, **shown, "facts": rows.facts(ids)}
        )

    def computed(self, sql: str) -> Any:
        rows = self.ledger.rows.query(sql)
        return rows[0][0] if rows else None

    def short_answer(self, plan: Plan, row: Candidate) -> str | None:
        """The name or figure that is sought, as the row's own words have it."""
        if not (plan.sought and plan.about):
            return None
        archive, planner = self.matcher.archive, self.matcher.planner
        if answer := planner.short_answer(plan.about, row.quote):
            return answer
        return None if row.found else planner.short_answer(plan.about, archive.sentence_of(row))

    def in_time(self, candidates: Sequence[Candidate], scope: Scope) -> list[Candidate]:
        """Those of them that are in the scope, the earliest first."""
        by_id = {each.row_id: each for each in candidates}
        members = self.ledger.rows.query(scope_of(candidates, scope).members())
        return [by_id[id_] for (id_,) in members]

    def span_of(self, period: str | None, *, planned: bool = False) -> Span:
        if period is None:
            return Span()
        tense: Tense = "future" if planned else "past"
        return read_period(period, today=self.today, tense=tense, **self.ledger.locale._asdict())

    def allowed(self, scope: Scope) -> np.ndarray:
        """The mentions that are worth verifying."""
        return self.ledger.in_rows(scope.members())

    def find(self, text: str, *, planned: bool = False, phase: Phase = "") -> Candidate:
        return self.matches(text, planned=planned, phase=phase)[0].candidate

    def find_each(
        self,
        texts: Sequence[str],
        period: str | None = None,
        phases: Sequence[Phase] = (),
        *,
        planned: bool = False,
    ) -> list[Candidate]:
        """A row of its own for each text. Where two want one row, the better fit keeps it."""
        texts = [with_shared_end(text, texts[-1]) for text in texts]
        options = [
            self.matches(
                with_names(text, texts),
                period=period,
                planned=planned,
                phase=phases[at] if phases else "",
            )
            for at, text in enumerate(texts)
        ]
        for _ in texts:
            for one, other in combinations(options, 2):
                if _are_one(one[0].candidate, other[0].candidate):
                    _give_way(one, other, texts)
        return [each[0].candidate for each in options]

    def matches(
        self, text: str, *, period: str | None = None, planned: bool = False, phase: Phase = ""
    ) -> list[Match]:
        """The events that the text may mean, the likeliest first, and never none."""
        claim, own_period = split_period(text)
        if not plain_words(claim):
            claim, own_period = text, None
        span = self.span_of(own_period or period, planned=planned)
        wanted = ("planned", "happened") if planned else ("happened",)
        scope = Scope(statuses=wanted, period=span)
        kind, nth = split_ordinal(claim)
        try:
            if nth is None or nth >= 0:
                return self._likeliest(Search(self.matcher, claim), scope, phase)
        except UnansweredError:
            if nth is None:
                raise
        search = Search(self.matcher, kind)
        alike = [
            each for each in self.all_of(search, scope) if each.fits and each.candidate.best_day
        ]
        ranked = self.in_time([each.candidate for each in alike], scope)
        if not ranked and nth in (0, -1):
            return self._likeliest(search, scope, phase)
        if nth >= len(ranked):
            raise not_found(claim, alike, span)
        return [Match(ranked[nth], 1.0)]

    def all_of(self, search: Search, scope: Scope) -> list[Match]:
        """The best mention of each row that was read. Reading stops where nothing more fits."""
        read: list[Match] = []
        fruitless = 0
        for some in search.rounds(self.allowed(scope)):
            read += some
            fruitless = 0 if any(each.chance >= DOUBTFUL for each in some) else fruitless + 1
            if fruitless == ROUNDS:
                break
        return one_a_row(read)

    def _likeliest(self, search: Search, scope: Scope, phase: Phase) -> list[Match]:
        read: list[Match] = []
        allowed = self.allowed(replace(scope, statuses=get_args(Status)))
        for some in islice(search.rounds(allowed, lead=phase), ROUNDS):
            read = one_a_row(read + some)
            if _is_settled(_ranked(read, scope), scope):
                return _ranked(read, scope)
        best = _ranked(read, scope)
        if best and not _is_settled(best, scope):
            best[0] = redated(search, best[0], lead=phase)
        if not _is_settled(best, scope) and not self.matcher.chooser:
            settled = [each.candidate for each in read if each.fits]
            found = reread(search, settled, planned="planned" in scope.statuses, lead=phase)
            inside = self.in_time([each.candidate for each in found], scope)
            best = _ranked(best + [each for each in found if each.candidate in inside], scope)
        if not best:
            raise not_found(search.claim, read, scope.period)
        return best


def found_in(candidates: Sequence[Candidate]) -> list[Event]:
    return [each.found for each in candidates if each.found]


def scope_of(candidates: Sequence[Candidate], limits: Scope | None = None) -> Scope:
    """Just these events, within the limits."""
    statuses = sorted({"happened", *(each.status for each in candidates)} & {"happened", "planned"})
    limits = limits or Scope(statuses=statuses)
    ids = list(dict.fromkeys(each.row_id for each in candidates))
    found = {event.id: event for event in (*limits.found, *found_in(candidates))}
    return replace(limits, ids=ids, found=list(found.values()))


def one_a_row(matches: Sequence[Match]) -> list[Match]:
    """Each row's likeliest mention, in the order in which search offered the rows."""
    best: dict[str, Match] = {}
    for match in matches:
        known = best.setdefault(match.candidate.row_id, match)
        best[match.candidate.row_id] = max(known, match, key=lambda each: each.chance)
    return list(best.values())


def _ranked(matches: list[Match], scope: Scope) -> list[Match]:
    fitting = [each for each in matches if each.fits and each.candidate.status in scope.statuses]
    top = max((each.chance for each in fitting), default=0)

    def rank(match: Match) -> tuple[object, ...]:
        row = match.candidate
        is_wanted = row.status == scope.statuses[0]
        dated = bool(row.best_day), row.dated == "stated" or row.precision == "day"
        return top - match.chance <= AS_LIKELY, is_wanted, *dated, round(match.chance, 1)

    return sorted(fitting, key=rank, reverse=True)


def _is_settled(ranked: list[Match], scope: Scope) -> bool:
    if not ranked:
        return False
    row = ranked[0].candidate
    is_dated = bool(row.best_day) and row.dated == "stated"
    return is_dated and row.status == scope.statuses[0] and ranked[0].chance >= 1 - AS_LIKELY


def _are_one(one: Candidate, other: Candidate) -> bool:
    """A sentence that was read again may be the one that gave a row."""
    is_reread = bool(one.found or other.found) and one.said_on == other.said_on
    shares_words = one.quote in other.quote or other.quote in one.quote
    return one.row_id == other.row_id or (
        is_reread and shares_words and one.best_day == other.best_day
    )


def _give_way(one: list[Match], other: list[Match], texts: Sequence[str]) -> None:
    def loss(matches: list[Match]) -> float:
        return matches[0].chance - (matches[1].chance if matches[1:] else 0)

    loser = min(one, other, key=loss)
    if len(loser) == 1:
        named = " and ".join(f'"{text}"' for text in texts)
        raise UnansweredError(f"I found no separate events for {named}.", [loser[0].candidate])
    del loser[0]


def not_found(claim: str, read: Sequence[Match], span: Span | None = None) -> UnansweredError:
    near = [each.candidate for each in read if each.fits or each.support.untold < 1 - LIKELY]
    evidence = (near or [each.candidate for each in read])[:EVIDENCE]
    if row := next((each for each in near if each.status in _NOT_SO), None):
        is_meant = any(each.fits and each.candidate is row for each in read)
        text = f'"{claim}" {_NOT_SO[row.status]}: {told(row)}.'
        return UnansweredError(text, evidence, not_so=row if is_meant else None)
    within = f" ({span})" if span and span != Span() else ""
    return UnansweredError(f'I found no event for "{claim}"{within}.', evidence)
