"""What happened in a period, how often, and which was the latest."""

from yester.language.particulars import ORDINAL_WORDS
from yester.language.terms import plain_words
from yester.query.asking.inquiry import AS_LIKELY, Inquiry, UnansweredError, not_found, scope_of
from yester.query.asking.matching import LIKELY, Search
from yester.query.asking.occurrences import limits, occurrences
from yester.query.asking.plans import PLACES, Plan
from yester.query.asking.rereading import reread
from yester.query.asking.wording import told
from yester.query.search.ledger import Candidate
from yester.records.results import Answer
from yester.store.answers import Scope

MOST_LISTED = 20
IN_A_FEW_DAYS = 0.2
"""Little happens in so short a period, so a lower chance still marks the event that is meant."""
_FEW_DAYS = 7


def count(inquiry: Inquiry, plan: Plan) -> Answer:
    scope = limits(inquiry, plan)
    events = occurrences(inquiry, plan, scope)
    is_limited = plan.period or plan.before or plan.after
    least = 0 if is_limited else _told_of(inquiry, plan, events)
    sql = scope_of(events, scope).count(of_things=plan.counts_things, least=least)
    if (number := inquiry.computed(sql)) is None:
        raise UnansweredError(
            f"The words do not say how many: {_listed(events)}.", events, "undecided"
        )
    text = f"{number}: {_listed(events)}."
    return inquiry.answer(events, value=number, unit="count", text=text, sql=sql)


def _told_of(inquiry: Inquiry, plan: Plan, events: list[Candidate]) -> int:
    """A "third visit" means three, even if the first two were never told."""
    ordinals = [
        (event, word)
        for event in events
        for word in plain_words(event.quote)
        if ORDINAL_WORDS.get(word, 0) > len(events)
    ]
    if not ordinals:
        return 0
    search = Search(inquiry.matcher, plan.about or "")
    pairs = [(search.scene(e), f"{plan.about} for the {word} time") for e, word in ordinals]
    told_so = zip(ordinals, search.verify(pairs), strict=True)
    return max((ORDINAL_WORDS[word] for (_, word), s in told_so if s.told >= LIKELY), default=0)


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
    search = Search(inquiry.matcher, plan.about or inquiry.question or "what")
    names_a_kind = plan.about and search.query.words
    events = _of_a_kind(inquiry, search, scope) if names_a_kind else _all(inquiry, search, scope)
    events = inquiry.in_time([each for each in events if each.best_day] or events, scope)
    answers = _short_answers(inquiry, plan, events)
    if not answers and plan.sought in ("who", "where", "amount"):
        raise UnansweredError(f"The words do not say: {_listed(events)}.", events)
    events = [each for each in events if each.row_id in answers] or events
    sql = scope_of(events, scope).clauses(answers)
    return inquiry.answer(events, value=inquiry.computed(sql), text=f"{_listed(events)}.", sql=sql)


def _short_answers(inquiry: Inquiry, plan: Plan, events: list[Candidate]) -> dict[str, str]:
    found = {event.row_id: inquiry.short_answer(plan, event) for event in events[:MOST_LISTED]}
    return {id_: words for id_, words in found.items() if words}


def _of_a_kind(inquiry: Inquiry, search: Search, scope: Scope) -> list[Candidate]:
    read = inquiry.all_of(search, scope)
    least = IN_A_FEW_DAYS if 0 < (scope.period.days or 0) <= _FEW_DAYS else LIKELY
    fitting = [each for each in read if each.chance >= least]
    if not any(each.candidate.best_day for each in fitting):
        planned = "planned" in scope.statuses
        found = reread(search, [each.candidate for each in fitting], planned=planned)
        inside = inquiry.in_time([each.candidate for each in found], scope)
        fitting += [each for each in found if each.candidate in inside and each.candidate.best_day]
    if not fitting:
        raise not_found(search.claim, read, scope.period)
    best = max(each.chance for each in fitting)
    return [each.candidate for each in fitting if best - each.chance <= AS_LIKELY]


def _all(inquiry: Inquiry, search: Search, scope: Scope) -> list[Candidate]:
    ledger, allowed = inquiry.ledger, inquiry.allowed(scope)
    for speaker in search.query.people[:1] or ["assistant"] * ("you" in plain_words(search.claim)):
        allowed = allowed & ledger.said_by(speaker)
    if not allowed.any():
        raise UnansweredError(f"I found no event for that time ({scope.period}).", [])
    return ledger.one_of_each_row(allowed)


def _listed(events: list[Candidate]) -> str:
    more = f", and {len(events) - MOST_LISTED} more" if events[MOST_LISTED:] else ""
    return "; ".join(map(told, events[:MOST_LISTED])) + more
