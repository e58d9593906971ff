"""One question's view of a space: it finds the events that the question names."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from itertools import combinations
from typing import Any

from yester.query.asking.finding import (
    Finder,
    Match,
    Phase,
    UnansweredError,
    found_in,
    in_time,
    not_found,
)
from yester.query.asking.matching import Matcher
from yester.query.asking.plans import Plan
from yester.query.search.ledger import Candidate, Ledger
from yester.records.results import Answer
from yester.store.answers import Scope


@dataclass(frozen=True, slots=True)
class Inquiry:
    matcher: Matcher
    finder: Finder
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
        return self.finder.short_answer(plan.about, row) if plan.sought and plan.about else None

    def in_time(self, candidates: Sequence[Candidate], scope: Scope) -> list[Candidate]:
        return in_time(self.ledger, candidates, scope)

    def find(self, text: str, *, planned: bool = False, phase: Phase = "") -> Candidate:
        return self.matches(text, planned=planned, phase=phase)[0].candidate

    def find_each(
        self,
        texts: Sequence[str],
        period: str | None = None,
        phases: Sequence[Phase] = (),
        *,
        planned: bool = False,
        stem: str | None = None,
    ) -> list[Candidate]:
        """A row of its own for each text. Where two want one row, the better fit keeps it."""
        claims = self.finder.claims(texts, stem)
        options = [
            self.matches(
                text if self.matcher.with_ids(text) else claim,
                period=period,
                planned=planned,
                phase=phases[at] if phases else "",
            )
            for at, (text, claim) in enumerate(zip(texts, claims, strict=True))
        ]
        for _ in texts:
            for one, other in combinations(options, 2):
                if _are_one(one[0].candidate, other[0].candidate):
                    _give_way(one, other, texts)
        return [each[0].candidate for each in options]

    def matches(
        self, text: str, *, period: str | None = None, planned: bool = False, phase: Phase = ""
    ) -> list[Match]:
        """The events that some words, or an id, may mean: the likeliest first, and never none."""
        wanted = ("planned", "happened") if planned else ("happened",)
        scope = Scope(statuses=wanted, period=self.matcher.span_of(period, planned=planned))
        if named := self.matcher.with_ids(text):
            return list(map(Match, self.within(text, named, scope)))
        return self.finder.one(text, scope, phase)

    def within(self, text: str, rows: Sequence[Candidate], scope: Scope) -> list[Candidate]:
        """An id says which row is meant, but does not make a plan happen."""
        if not (inside := self.in_time(rows, scope)):
            raise not_found(text, list(map(Match, rows)), scope.period)
        return inside


def _are_one(one: Candidate, other: Candidate) -> bool:
    """A sentence that was read again may be the one that gave a row."""
    is_reread = bool(one.found or other.found) and one.said_on == other.said_on
    shares_words = one.quote in other.quote or other.quote in one.quote
    return (one.row_id == other.row_id or (is_reread and shares_words)) and (
        one.best_day == other.best_day
    )


def _give_way(one: list[Match], other: list[Match], texts: Sequence[str]) -> None:
    def loss(matches: list[Match]) -> float:
        return matches[0].chance - (matches[1].chance if matches[1:] else 0)

    loser = min(one, other, key=loss)
    if len(loser) == 1:
        named = " and ".join(f'"{text}"' for text in texts)
        raise UnansweredError(f"I found no separate events for {named}.", [loser[0].candidate])
    del loser[0]
