"""Which came first, and in what order."""

from collections.abc import Sequence
from itertools import pairwise

from yester.query.asking.inquiry import Inquiry, UnansweredError
from yester.query.asking.ledger import Telling
from yester.query.asking.occurrences import occurrences
from yester.query.asking.plans import Plan
from yester.query.asking.wording import DAY, clause, shortened, span_of, sql_ids, told
from yester.records.results import Answer

BY_GUESS = " The spans overlap, so this goes by their best guesses."


def order(inquiry: Inquiry, plan: Plan) -> Answer:
    if plan.events:
        matches = inquiry.find_each(plan.events, plan.about or "", plan.period)
        tellings, labels = [match.telling for match in matches], plan.events
    else:
        tellings = [each for each in occurrences(inquiry, plan) if each.best_day]
        labels = [clause(telling) for telling in tellings]
        if not tellings[0 if plan.pick else 1 :]:
            raise UnansweredError(
                f'Too few dated events are "{plan.about}" to put in order.', tellings
            )
    label_of = {telling.row_id: label for telling, label in zip(tellings, labels, strict=True)}
    ranked, sql = sorted_in_time(inquiry, tellings)
    guessed = _check_decided(ranked, plan)
    names = [label_of[telling.row_id] for telling in ranked]
    text = f"{', then '.join(map(told, ranked))}.{BY_GUESS if guessed else ''}"
    return inquiry.answer(ranked, value=_value(names, plan), text=text, sql=sql)


def sorted_in_time(inquiry: Inquiry, tellings: Sequence[Telling]) -> tuple[list[Telling], str]:
    sql = f"SELECT id FROM events WHERE id IN ({sql_ids(tellings)}) ORDER BY {DAY}, said_at, id"
    by_id = {telling.row_id: telling for telling in tellings}
    return [by_id[id_] for (id_,) in inquiry.ledger.rows.query(sql)], sql


def _value(names: list[str], plan: Plan) -> str | list[str]:
    if plan.pick:
        return shortened(names[0 if plan.pick == "first" else -1])
    if plan.side:
        side = "before" if names[0] == plan.events[0] else "after"
        return side if plan.side == "either" else "yes" if side == plan.side else "no"
    return names[::-1] if plan.newest_first else names


def _check_decided(ranked: list[Telling], plan: Plan) -> bool:
    """Raise if the words leave the order open. Return whether best guesses had to settle it."""
    pairs = list(pairwise(ranked))
    if plan.pick == "first":
        pairs = [(ranked[0], other) for other in ranked[1:]]
    elif plan.pick == "last":
        pairs = [(other, ranked[-1]) for other in ranked[:-1]]
    close = [pair for pair in pairs if span_of(pair[0]).overlaps(span_of(pair[1]))]
    for one, other in close:
        if not _guesses_differ(one, other):
            text = f"The words do not say which came first: {told(one)} or {told(other)}."
            raise UnansweredError(text, ranked, "undecided")
    return bool(close)


def _guesses_differ(one: Telling, other: Telling) -> bool:
    """A guess counts against another guess, or against a span that lies wholly to one side."""
    if not one.best_day or not other.best_day:
        return False
    guesses = [telling.precision == "about" for telling in (one, other)]
    earlier = one.best_day if guesses[0] else one.last_day
    later = other.best_day if guesses[1] else other.first_day
    return bool(earlier and later and earlier < later)
