"""What happened in a period, how often, and which was the latest."""

from yester.asking.descriptions import describe
from yester.asking.inquiry import AS_GOOD, Inquiry, UnansweredError, not_found
from yester.asking.occurrences import limits, occurrences
from yester.asking.ordering import sorted_in_time
from yester.asking.plans import Plan
from yester.asking.wording import clause, shortened, sql_ids, told
from yester.results import Answer

MOST_LISTED = 20
LEAST_SCORE = 0.3
"""Few events lie in a period, so a looser match than elsewhere is still the one that is meant."""


def count(inquiry: Inquiry, plan: Plan) -> Answer:
    tellings = sorted_in_time(inquiry, occurrences(inquiry, plan))[0]
    sql = f"SELECT count(*) FROM events WHERE id IN ({sql_ids(tellings)})"
    [(number,)] = inquiry.ledger.query(sql)
    text = f"{number}: {_listed([told(each) for each in tellings])}."
    return inquiry.answer(tellings, value=number, unit="count", text=text, sql=sql)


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
    description = describe(plan.about or "", ledger, sought=plan.sought or "")
    span, bounds = limits(inquiry, plan)
    allowed = ledger.with_status(["planned" if plan.planned else "happened"])
    allowed &= inquiry.within(span) & ~ledger.in_rows([bound.row for bound in bounds])
    if description.terms:
        matches = inquiry.matcher.matches(description, allowed)
        near = inquiry.fitting(description, matches) or [m for m in matches if m.is_near(LEAST_SCORE)]
        if not near:
            raise not_found(description, [], matches, span)
        tellings = [match.telling for match in near if near[0].score - match.score <= AS_GOOD / 2]
    else:
        tellings = ledger.one_of_each_row(allowed & inquiry.told_by(description))
        tellings = [telling for telling in tellings if telling.best_day] or tellings
        if not tellings:
            raise UnansweredError(f"I found no event for that time ({span}).", [])
    ranked, sql = sorted_in_time(inquiry, tellings)
    value = shortened("; ".join(map(clause, tellings if description.terms else ranked)))
    return inquiry.answer(ranked, value=value, text=f"{_listed([told(t) for t in ranked])}.", sql=sql)


def _listed(items: list[str]) -> str:
    more = f", and {len(items) - MOST_LISTED} more" if items[MOST_LISTED:] else ""
    return "; ".join(items[:MOST_LISTED]) + more
