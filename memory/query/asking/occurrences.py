"""All the merged events of one kind within a question's limits."""

import re

from yester.language.particulars import CARDINAL_WORDS, conflict
from yester.query.asking.inquiry import EVIDENCE, Inquiry, UnansweredError, found_in, not_found
from yester.query.asking.matching import DOUBTFUL, Match, Search
from yester.query.asking.plans import Plan
from yester.query.asking.wording import span_of, told
from yester.query.search.ledger import Candidate
from yester.store.answers import Scope

_HOW_MANY = re.compile(rf"\b({'|'.join(CARDINAL_WORDS)}|[2-9]) ", re.IGNORECASE)


def limits(inquiry: Inquiry, plan: Plan) -> Scope:
    bounds = [inquiry.find(text) if text else None for text in (plan.after, plan.before)]
    for bound in filter(None, bounds):
        if not bound.best_day:
            raise UnansweredError(f"{told(bound)} has no date to go by.", [bound])
    after, before = (bound and bound.row_id for bound in bounds)
    period = inquiry.span_of(plan.period, planned=plan.planned)
    status = "planned" if plan.planned else "happened"
    return Scope(None, [status], period, after, before, found_in(list(filter(None, bounds))))


def _outdoes(one: Match, other: Match) -> bool:
    """ "Joined the dance marathon" is the event, and "danced for six hours" a part of it."""
    own, others = one.candidate, other.candidate
    is_beside = own.turn == others.turn and span_of(own).overlaps(span_of(others))
    if not is_beside or (own.first_time != others.first_time and others.best_day):
        return False
    is_better = (one.fits, bool(own.best_day), one.chance) > (
        other.fits,
        bool(others.best_day),
        other.chance,
    )
    return is_better and not conflict(own.predicate, others.predicate)


def occurrences(inquiry: Inquiry, plan: Plan, scope: Scope) -> list[Candidate]:
    """The earliest first, and never none: a kind that nothing matches is unknown, not zero."""
    about = plan.about or ""
    stated = _HOW_MANY.search(about) if plan.operation == "order" else None
    kind = _HOW_MANY.sub("", about) if stated else about
    read = inquiry.all_of(Search(inquiry.matcher, kind), scope)
    read = [each for each in read if not any(_outdoes(other, each) for other in read)]
    found = [each.candidate for each in read if each.fits]
    if not found:
        raise not_found(kind, read, scope.period)
    if stated:
        number = int(CARDINAL_WORDS.get(stated[1].lower(), stated[1]))
        found = [each for each in found if each.best_day]
        if len(found) != number:
            raise UnansweredError(f'I could not tell which {number} events are "{kind}".', found)
    elif doubtful := [each.candidate for each in read if not each.fits and each.chance >= DOUBTFUL]:
        text = f'I could not tell whether {told(doubtful[0])} is also "{kind}".'
        raise UnansweredError(text, [*found, *doubtful[:EVIDENCE]], "undecided")
    return inquiry.in_time(found, scope)
