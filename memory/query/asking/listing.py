"""What happened in a period, how often, and which was the latest."""

from yester.language.terms import plain_words
from yester.query.asking.descriptions import describe
from yester.query.asking.inquiry import AS_GOOD, Inquiry, UnansweredError, not_found
from yester.query.asking.ledger import Telling
from yester.query.asking.occurrences import occurrences, within_limits
from yester.query.asking.ordering import sorted_in_time
from yester.query.asking.plans import Plan
from yester.query.asking.wording import clause, shortened, span_of, sql_ids, told
from yester.query.asking.words import table
from yester.records.results import Answer
from yester.records.spans import Span

MOST_LISTED = 20
_CANDIDATES = 16
_WITHIN_BONUS = 0.2
LEAST_SCORE = 0.24
"""Few events lie in a period, so a looser match than elsewhere is still the one that is meant."""


def count(inquiry: Inquiry, plan: Plan) -> Answer:
    tellings = sorted_in_time(inquiry, occurrences(inquiry, plan))[0]
    is_limited = plan.period or plan.before or plan.after
    told_of = 0 if is_limited else max(map(_least_count, tellings))
    total = "count(*)" if told_of <= len(tellings) else f"greatest(count(*), {told_of})"
    sql = f"SELECT {total} FROM events WHERE id IN ({sql_ids(tellings)})"
    [(number,)] = inquiry.ledger.rows.query(sql)
    text = f"{number}: {_listed([told(each) for each in tellings])}."
    return inquiry.answer(tellings, value=number, unit="count", text=text, sql=sql)


def _least_count(telling: Telling) -> int:
    """A "third visit" means three, even if the first two were never told."""
    counts = table("counts")
    return max(
        (int(counts[word]) for word in plain_words(telling.text) if word in counts), default=1
    )


def latest(inquiry: Inquiry, plan: Plan) -> Answer:
    found = occurrences(inquiry, plan)
    dated = [telling for telling in found if telling.best_day]
    if found[1:] and not dated:
        raise UnansweredError("None of the events has a date.", found, "undecided")
    ranked, sql = sorted_in_time(inquiry, dated or found)
    chosen = ranked[0 if plan.pick == "first" else -1]
    text = f"The {plan.pick or 'last'} of {len(ranked)} is {told(chosen)}."
    return inquiry.answer([chosen], value=shortened(clause(chosen)), text=text, sql=sql)


def during(inquiry: Inquiry, plan: Plan) -> Answer:
    ledger = inquiry.ledger
    description = describe(plan.about or "", ledger, sought=plan.sought or "", is_kind=True)
    span, allowed = within_limits(inquiry, plan)
    if description.terms:
        matches = inquiry.matcher.matches(description, allowed, _CANDIDATES)
        names_a_thing = any(not term.is_verb and not term.is_hint for term in description.terms)
        near = [m for m in matches if m.is_near(LEAST_SCORE if names_a_thing else LEAST_SCORE / 2)]
        near = inquiry.fitting(description, matches) if inquiry.chooser else near
        if not near:
            raise not_found(description, [], matches, span)
        scores = {
            match.telling: match.score + _WITHIN_BONUS * _share_within(match.telling, span)
            for match in near
        }
        best = max(scores.values())
        tellings = sorted(
            (t for t in scores if best - scores[t] <= AS_GOOD / 2), key=lambda t: -scores[t]
        )
    else:
        tellings = ledger.one_of_each_row(allowed & inquiry.told_by(description))
        tellings = [telling for telling in tellings if telling.best_day] or tellings
        if not tellings:
            raise UnansweredError(f"I found no event for that time ({span}).", [])
    ranked, sql = sorted_in_time(inquiry, tellings)
    value = shortened("; ".join(map(clause, tellings if description.terms else ranked)))
    return inquiry.answer(
        ranked, value=value, text=f"{_listed([told(t) for t in ranked])}.", sql=sql
    )


def _share_within(telling: Telling, span: Span) -> float:
    """How much of an event's span lies in the period; none, if the span is open."""
    own = span_of(telling)
    if not own.days or not own.first or not own.last:
        return 0.0
    return (
        (min(own.last, span.last or own.last) - max(own.first, span.first or own.first)).days + 1
    ) / own.days


def _listed(items: list[str]) -> str:
    more = f", and {len(items) - MOST_LISTED} more" if items[MOST_LISTED:] else ""
    return "; ".join(items[:MOST_LISTED]) + more
