"""Carries out a plan."""

from collections.abc import Callable
from contextlib import suppress

from yester.errors import InputError
from yester.query.asking import elapsed, listing, ordering, values
from yester.query.asking.finding import UnansweredError
from yester.query.asking.inquiry import Inquiry
from yester.query.asking.matching import Search
from yester.query.asking.plans import Operation, Plan
from yester.query.asking.references import from_records
from yester.records.results import Answer

MOST_EVENTS = 30
_EVIDENCE = 3


def carry_out(inquiry: Inquiry, plan: Plan) -> Answer:
    if len(plan.events) > MOST_EVENTS:
        raise InputError(f"A question may name up to {MOST_EVENTS} events.")
    try:
        return from_records(inquiry, plan) or _OPERATIONS[plan.operation](inquiry, plan)
    except UnansweredError as error:
        return inquiry.answer(error.evidence, status=error.status, text=error.text)


def _other(inquiry: Inquiry, plan: Plan) -> Answer:
    everything = inquiry.ledger.with_status(["fact", "happened", "planned"])
    nearest = Search(inquiry.matcher, plan.about or "").nearest(everything)[:_EVIDENCE]
    text = "That is not a question about time that I can compute."
    raise UnansweredError(text, inquiry.ledger.candidates(nearest))


def _event_or_value(inquiry: Inquiry, plan: Plan) -> Answer:
    """ "Who was the lead in May" reads like an event, and may be told as a fact from before."""
    try:
        return listing.during(inquiry, plan)
    except UnansweredError:
        if plan.planned or not (plan.about and plan.sought):
            raise
        with suppress(UnansweredError):
            if (answer := values.value(inquiry, plan)).facts:
                return answer
        raise


def _value_or_event(inquiry: Inquiry, plan: Plan) -> Answer:
    """ "Where was I on Sunday" reads like a value, and may be told as an event."""
    try:
        return values.value(inquiry, plan)
    except UnansweredError:
        if not plan.period or plan.sought == "amount":
            raise
    return listing.during(inquiry, plan)


def _count_or_value(inquiry: Inquiry, plan: Plan) -> Answer:
    """ "How many goats do I keep" reads like a count, and may be told as a fact."""
    held = inquiry.finder.held_then(plan.about or "")
    if (
        held
        and held.kind == "current"
        and plan.counts_things
        and values.whole_number(held.predicate)
    ):
        return values.value(inquiry, plan)
    return listing.count(inquiry, plan)


_OPERATIONS: dict[Operation, Callable[[Inquiry, Plan], Answer]] = {
    "order": ordering.order,
    "between": elapsed.between,
    "ago": elapsed.ago,
    "when": elapsed.when,
    "said": elapsed.said,
    "whether": listing.whether,
    "duration": elapsed.duration,
    "during": _event_or_value,
    "count": _count_or_value,
    "latest": listing.latest,
    "value": _value_or_event,
    "why": values.why,
    "other": _other,
}
