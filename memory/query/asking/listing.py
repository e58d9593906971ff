"""What happened in a period, how often, and which was the latest."""

from dataclasses import replace

from yester.language.terms import plain_words
from yester.query.asking.finding import UnansweredError, scope_of
from yester.query.asking.inquiry import Inquiry
from yester.query.asking.occurrences import limits, occurrences
from yester.query.asking.plans import PLACES, Plan
from yester.query.asking.wording import told
from yester.query.search.ledger import Candidate
from yester.query.search.queries import read_query
from yester.records.results import Answer
from yester.store.answers import Scope

MOST_LISTED = 20


def count(inquiry: Inquiry, plan: Plan) -> Answer:
    scope = limits(inquiry, plan)
    events = occurrences(inquiry, plan, scope)
    is_limited = plan.period or plan.before or plan.after
    least = 0 if is_limited else inquiry.finder.least_count(plan.about or "", events)
    sql = scope_of(events, scope).count(of_things=plan.counts_things, least=least)
    if (number := inquiry.computed(sql)) is None:
        raise UnansweredError(
            f"The words do not say how many: {_listed(events)}.", events, "undecided"
        )
    text = f"{number}: {_listed(events)}."
    return inquiry.answer(events, value=number, unit="count", text=text, sql=sql)


def whether(inquiry: Inquiry, plan: Plan) -> Answer:
    try:
        event = inquiry.matches(plan.events[0], period=plan.period)[0].candidate
    except UnansweredError as error:
        if not error.not_so or error.not_so.status == "planned":
            raise
        event = error.not_so
    sql = scope_of([event], Scope(statuses=[event.status])).whether()
    value = inquiry.computed(sql)
    return inquiry.answer(
        [event], value=value, text=f"{value}: {told(event)} ({event.status}).", sql=sql
    )


def latest(inquiry: Inquiry, plan: Plan) -> Answer:
    scope, end = limits(inquiry, plan), plan.pick or "last"
    found = occurrences(inquiry, plan, scope)
    dated = [event for event in found if event.best_day]
    if found[1:] and not dated:
        raise UnansweredError("None of the events has a date.", found, "undecided")
    ranked = dated or found
    if PLACES[end] >= len(ranked):
        raise UnansweredError(f'I found only {len(ranked)} for "{plan.about}".', ranked)
    chosen = ranked[PLACES[end]]
    sql = scope_of(ranked, scope).pick(_short_answers(inquiry, plan, [chosen]), PLACES[end])
    text = f"The {end} of {len(ranked)} is {told(chosen)}."
    return inquiry.answer([chosen], value=inquiry.computed(sql), text=text, sql=sql)


def during(inquiry: Inquiry, plan: Plan) -> Answer:
    scope = limits(inquiry, plan)
    words = plan.about or inquiry.question
    query = read_query(words, (), inquiry.ledger, inquiry.today)
    if named := inquiry.matcher.with_ids(words):
        events = inquiry.within(words, named, scope)
    elif plan.about and query.words:
        events = inquiry.finder.likeliest(plan.about, scope)
    elif not (query.people or plan.sought) and (answer := _recap(inquiry, scope)):
        return answer
    else:
        events = _all(inquiry, query.people or ["assistant"] * ("you" in plain_words(words)), scope)
    events = inquiry.in_time([each for each in events if each.best_day] or events, scope)
    answers = _short_answers(inquiry, plan, events)
    if not answers and plan.sought in ("who", "where", "amount"):
        raise UnansweredError(f"The words do not say: {_listed(events)}.", events)
    events = [each for each in events if each.row_id in answers] or events
    sql = scope_of(events, scope).clauses(answers)
    return inquiry.answer(events, value=inquiry.computed(sql), text=f"{_listed(events)}.", sql=sql)


def _recap(inquiry: Inquiry, scope: Scope) -> Answer | None:
    """For "what did I do last week"."""
    if scope != Scope(statuses=["happened"], period=scope.period, found=[]):
        return None
    recap = inquiry.matcher.recap(scope.period.first, scope.period.last)
    labels, ledger = {each.id: each.text for each in recap.entries}, inquiry.ledger
    rows = ledger.one_of_each_row(ledger.in_rows(replace(scope, ids=list(labels)).members()))
    if not rows:
        return None
    sql = scope_of(rows, scope).clauses(labels)
    rows = inquiry.in_time(rows, scope)
    return inquiry.answer(rows, value=inquiry.computed(sql), text=recap.text, sql=sql)


def _short_answers(inquiry: Inquiry, plan: Plan, events: list[Candidate]) -> dict[str, str]:
    found = {event.row_id: inquiry.short_answer(plan, event) for event in events[:MOST_LISTED]}
    return {id_: words for id_, words in found.items() if words}


def _all(inquiry: Inquiry, speakers: list[str], scope: Scope) -> list[Candidate]:
    ledger = inquiry.ledger
    allowed = ledger.in_rows(scope.members())
    for speaker in speakers[:1]:
        allowed = allowed & ledger.said_by(speaker)
    if not allowed.any():
        raise UnansweredError(f"I found no event for that time ({scope.period}).", [])
    return ledger.one_of_each_row(allowed)


def _listed(events: list[Candidate]) -> str:
    more = f", and {len(events) - MOST_LISTED} more" if events[MOST_LISTED:] else ""
    return "; ".join(map(told, events[:MOST_LISTED])) + more
