"""All the events of one kind within a question's limits, each once."""

import re
from yester.asking.words import listed
from yester.language.lexicon import lemma
from collections.abc import Sequence
from datetime import timedelta

from yester.asking.descriptions import describe
from yester.asking.inquiry import Inquiry, UnansweredError, not_found
from yester.asking.ledger import Telling
from yester.asking.matching import Match
from yester.asking.plans import Plan
from yester.asking.wording import names_in, span_of, told
from yester.spans import Span

SAME_KIND = 0.17
"""Rows that score within this of the best are of the kind that was asked about."""
_FIRST_LOOK = 32
_BEFORE_THE_VERB = re.compile(r" (?=(?:did|have|has|had|i|we) )", re.IGNORECASE)


def occurrences(inquiry: Inquiry, plan: Plan) -> list[Telling]:
    """Never none: a kind that nothing matches is unknown, not zero."""
    description = describe(plan.about or "", inquiry.ledger, sought=_sort_counted(plan, inquiry))
    span, bounds = limits(inquiry, plan)
    allowed = inquiry.ledger.with_status(["planned" if plan.planned else "happened"])
    allowed &= inquiry.within(span) & ~inquiry.ledger.in_rows([bound.row for bound in bounds])
    limit = _FIRST_LOOK
    while True:
        matches = inquiry.matcher.matches(description, allowed, limit)
        fitting = inquiry.fitting(description, matches)
        alike = [m for m in fitting if inquiry.chooser or _is_alike(m, fitting[0])]
        if len(alike) < limit:
            break
        limit *= 8
    if not alike:
        raise not_found(description, [], matches, span)
    return distinct(alike)


def _is_alike(match: Match, best: Match) -> bool:
    return best.score - match.score <= SAME_KIND and best.coverage - match.coverage <= 2 * SAME_KIND


def _sort_counted(plan: Plan, inquiry: Inquiry) -> str:
    """In "companies did I apply to", rows have the verb and name each company, not the sort."""
    sort, *rest = _BEFORE_THE_VERB.split(plan.about or "", maxsplit=1)
    verbs = describe(rest[0], inquiry.ledger).terms if rest else ()
    return sort if any(lemma(term.word) not in listed("light") for term in verbs) else ""


def limits(inquiry: Inquiry, plan: Plan) -> tuple[Span, list[Telling]]:
    """The days that a question is about, and the events that bound them."""
    span = inquiry.span_of(plan.period, planned=plan.planned)
    firsts, lasts, bounds = [span.first], [span.last], []
    for text, is_end in ((plan.after, False), (plan.before, True)):
        if text:
            [bound] = inquiry.dated_each([inquiry.find(text)])
            if not bound.best_day:
                raise UnansweredError(f"{told(bound)} has no date to go by.", [bound])
            (lasts if is_end else firsts).append(bound.best_day + timedelta(-1 if is_end else 1))
            bounds.append(bound)
    first, last = max(filter(None, firsts), default=None), min(filter(None, lasts), default=None)
    return Span(first=first, last=last), bounds


def distinct(matches: Sequence[Match]) -> list[Telling]:
    """Tellings that merging left apart, but that may be of one occurrence, count once."""
    kept: list[Telling] = []
    for match in sorted(matches, key=lambda each: span_of(each.telling).days or float("inf")):
        if not any(_may_be_one(match.telling, other) for other in kept):
            kept.append(match.telling)
    return kept


def _may_be_one(one: Telling, other: Telling) -> bool:
    if not span_of(one).overlaps(span_of(other)):
        return False
    own, others = set(names_in(one.predicate)), set(names_in(other.predicate))
    return not (own - others and others - own)
