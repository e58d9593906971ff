"""Which came first, and in what order."""

from itertools import pairwise

from yester.query.asking.finding import UnansweredError, scope_of
from yester.query.asking.inquiry import Inquiry
from yester.query.asking.occurrences import limits, occurrences
from yester.query.asking.plans import PLACES, Plan
from yester.query.asking.wording import span_of, told
from yester.query.search.ledger import Candidate
from yester.records.results import Answer
from yester.store.answers import Scope

BY_GUESS = " The spans overlap, so this goes by their best guesses."
_IF_FIRST = {"either": ("before", "after"), "before": ("yes", "no"), "after": ("no", "yes")}


def order(inquiry: Inquiry, plan: Plan) -> Answer:
    labels = None
    if plan.events:
        events = inquiry.find_each(plan.events, plan.period, planned=plan.planned, stem=plan.about)
        labels = {event.row_id: text for event, text in zip(events, plan.events, strict=True)}
        scope = scope_of(events)
    else:
        scope = limits(inquiry, plan)
        events = [each for each in occurrences(inquiry, plan, scope) if each.best_day]
        if not events[0 if plan.pick else 1 :]:
            text = f'Too few dated events are "{plan.about}" to put in order.'
            raise UnansweredError(text, events)
        scope = scope_of(events, scope)
    ranked = inquiry.in_time(events, scope)
    if plan.pick and PLACES[plan.pick] >= len(ranked):
        raise UnansweredError(f"There is no {plan.pick} of {len(ranked)} events.", ranked)
    guessed = _check_decided(ranked, plan)
    sql = _query(scope, labels, plan)
    text = f"{', then '.join(map(told, ranked))}.{BY_GUESS if guessed else ''}"
    return inquiry.answer(ranked, value=inquiry.computed(sql), text=text, sql=sql)


def _query(scope: Scope, labels: dict[str, str] | None, plan: Plan) -> str:
    if plan.pick:
        return scope.pick(labels, PLACES[plan.pick])
    if plan.side and labels:
        return scope.whether_first(next(iter(labels)), *_IF_FIRST[plan.side])
    return scope.in_order(labels, newest_first=plan.newest_first)


def _check_decided(ranked: list[Candidate], plan: Plan) -> bool:
    """Raise if the words leave the order open. Return whether best guesses had to settle it."""
    pairs = list(pairwise(ranked))
    if plan.pick == "first":
        pairs = [(ranked[0], other) for other in ranked[1:]]
    elif plan.pick == "last":
        pairs = [(other, ranked[-1]) for other in ranked[:-1]]
    close = [
        pair
        for pair in pairs
        if span_of(pair[0]).overlaps(span_of(pair[1])) and not _clocks_differ(*pair)
    ]
    for one, other in close:
        if not _guesses_differ(one, other):
            text = f"The words do not say which came first: {told(one)} or {told(other)}."
            raise UnansweredError(text, ranked, "undecided")
    return bool(close)


def _clocks_differ(one: Candidate, other: Candidate) -> bool:
    if one.last_time is None or other.first_time is None:
        return False
    return one.last_time < other.first_time


def _guesses_differ(one: Candidate, other: Candidate) -> bool:
    """A guess counts against another guess, or against a span that lies wholly to one side."""
    if not one.best_day or not other.best_day:
        return False
    guesses = [each.precision == "about" for each in (one, other)]
    earlier = one.best_day if guesses[0] else one.last_day
    later = other.best_day if guesses[1] else other.first_day
    return bool(earlier and later and earlier < later)
