"""All the events of one kind within a question's limits, each once."""

import re
from collections.abc import Sequence
from datetime import timedelta

import numpy as np

from yester.language.lexicon import lemma
from yester.query.asking.descriptions import describe
from yester.query.asking.inquiry import EVIDENCE, Inquiry, UnansweredError, not_found
from yester.query.asking.ledger import Telling
from yester.query.asking.matching import Match
from yester.query.asking.plans import Plan
from yester.query.asking.wording import names_in, span_of, told
from yester.query.asking.words import listed, table
from yester.records.spans import Span

SAME_KIND = 0.13
"""Rows that score within this of the best are of the kind that was asked about."""
_DOUBT = 0.04
_FIRST_LOOK = 32
_LEAST_OF_A_KIND = 0.25
_STANDS_OUT = 0.015
_HOW_MANY = re.compile(rf"\b({'|'.join(table('numbers'))}|[2-9]) ", re.IGNORECASE)
_BEFORE_THE_VERB = re.compile(r" (?=(?:did|have|has|had|i|we) )", re.IGNORECASE)


def occurrences(inquiry: Inquiry, plan: Plan) -> list[Telling]:
    """Never none: a kind that nothing matches is unknown, not zero."""
    stated = _HOW_MANY.search(plan.about or "") if plan.operation == "order" else None
    about = _HOW_MANY.sub("", plan.about or "") if stated else plan.about or ""
    description = describe(
        about, inquiry.ledger, sought=_sort_counted(about, inquiry), is_kind=True
    )
    span, allowed = within_limits(inquiry, plan)
    limit = _FIRST_LOOK
    while True:
        matches = inquiry.matcher.matches(description, allowed, limit)
        is_whole = len(matches) < limit
        if matches and matches[0].telling.speaker != "assistant" and not inquiry.chooser:
            # The assistant's writing about an outage is no outage.
            matches = [match for match in matches if match.telling.speaker != "assistant"]
        fitting = inquiry.fitting(description, matches)
        alike = [m for m in fitting if inquiry.chooser or _is_alike(m, fitting[0])]
        if is_whole or len(alike) < len(matches):
            break
        limit *= 8
    if stated:
        return _exactly(
            int(table("numbers").get(stated[1].lower(), stated[1])), description.text, matches
        )
    if not alike:
        raise not_found(description, [], matches, span)
    found = distinct(alike)
    maybe = [
        m
        for m in matches
        if m.telling.best_day and m.is_near(alike[-1].score - _DOUBT) and not m.telling.ongoing
    ]
    if not inquiry.chooser and (
        doubtful := distinct([*alike, *maybe], keep_order=True)[
            len(distinct(alike, keep_order=True)) :
        ]
    ):
        text = f'I could not tell whether {told(doubtful[0])} is also "{description.text}".'
        raise UnansweredError(text, [*found, *doubtful[:EVIDENCE]], "undecided")
    return found


def _exactly(number: int, kind: str, matches: list[Match]) -> list[Telling]:
    """For "the three trips": the likeliest three, if they stand out from the rest."""
    dated = [m for m in matches if m.telling.best_day and not m.telling.ongoing and not m.is_other]
    once = distinct(dated, keep_order=True)
    scores = [next(m.score for m in dated if m.telling is telling) for telling in once] + [0.0]
    if (
        len(once) < number
        or scores[number - 1] < _LEAST_OF_A_KIND
        or scores[number - 1] - scores[number] < _STANDS_OUT
    ):
        raise UnansweredError(
            f'I could not tell which {number} events are "{kind}".', once[: number + 1]
        )
    return once[:number]


def within_limits(inquiry: Inquiry, plan: Plan) -> tuple[Span, np.ndarray]:
    """The days that a question is about, and the tellings in them."""
    span, bounds = limits(inquiry, plan)
    allowed = inquiry.ledger.with_status(["planned" if plan.planned else "happened"])
    return span, allowed & inquiry.within(span) & ~inquiry.ledger.in_rows(
        [bound.row for bound in bounds]
    )


def _is_alike(match: Match, best: Match) -> bool:
    return best.score - match.score <= SAME_KIND and best.coverage - match.coverage <= 2 * SAME_KIND


def _sort_counted(about: str, inquiry: Inquiry) -> str:
    """In "companies did I apply to", rows have the verb and name each company, not the sort."""
    sort, *rest = _BEFORE_THE_VERB.split(about, maxsplit=1)
    verbs = describe(rest[0], inquiry.ledger).terms if rest else ()
    return sort if any(lemma(term.word) not in listed("light") for term in verbs) else ""


def limits(inquiry: Inquiry, plan: Plan) -> tuple[Span, list[Telling]]:
    """The days that a question is about, and the events that bound them."""
    span = inquiry.span_of(plan.period, planned=plan.planned)
    firsts, lasts, bounds = [span.first], [span.last], []
    for text, is_end in ((plan.after, False), (plan.before, True)):
        if text:
            bound = inquiry.find(text).telling
            if not bound.best_day:
                raise UnansweredError(f"{told(bound)} has no date to go by.", [bound])
            (lasts if is_end else firsts).append(bound.best_day + timedelta(-1 if is_end else 1))
            bounds.append(bound)
    first, last = max(filter(None, firsts), default=None), min(filter(None, lasts), default=None)
    return Span(first=first, last=last), bounds


def distinct(matches: Sequence[Match], *, keep_order: bool = False) -> list[Telling]:
    """Tellings that merging left apart, but that may be of one occurrence, count once."""
    kept: list[Telling] = []
    tightest_first = sorted(matches, key=lambda each: span_of(each.telling).days or float("inf"))
    for match in matches if keep_order else tightest_first:
        if not any(_may_be_one(match.telling, other) for other in kept):
            kept.append(match.telling)
    return kept


def _may_be_one(one: Telling, other: Telling) -> bool:
    if not span_of(one).overlaps(span_of(other)):
        return False
    own, others = set(names_in(one.predicate)), set(names_in(other.predicate))
    return not (own - others and others - own)
