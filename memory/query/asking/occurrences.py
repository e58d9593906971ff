"""All the merged events of one kind within a question's limits."""

from yester.query.asking.finding import UnansweredError, found_in
from yester.query.asking.inquiry import Inquiry
from yester.query.asking.plans import Plan
from yester.query.asking.recorded import every_recorded
from yester.query.asking.wording import told
from yester.query.search.ledger import Candidate
from yester.store.answers import Scope


def limits(inquiry: Inquiry, plan: Plan) -> Scope:
    bounds = [inquiry.find(text) if text else None for text in (plan.after, plan.before)]
    for bound in filter(None, bounds):
        if not bound.best_day:
            raise UnansweredError(f"{told(bound)} has no date to go by.", [bound])
    after, before = (bound and bound.row_id for bound in bounds)
    period = inquiry.matcher.span_of(plan.period, planned=plan.planned)
    status = "planned" if plan.planned else "happened"
    return Scope(None, [status], period, after, before, found_in(list(filter(None, bounds))))


def occurrences(inquiry: Inquiry, plan: Plan, scope: Scope) -> list[Candidate]:
    """The earliest first, and never none: a kind that nothing matches is unknown, not zero."""
    kind = plan.about or ""
    found = (
        inquiry.matcher.with_ids(kind)
        or every_recorded(inquiry.ledger, kind, scope)
        or inquiry.finder.every(kind, scope, is_ordered=plan.operation == "order")
    )
    return inquiry.within(kind, found, scope)
