"""The value that something has now, or had on a day, and the reason for it."""

from datetime import date, timedelta

from yester.language.particulars import numbers
from yester.language.terms import terms
from yester.query.asking.finding import UnansweredError, scope_of, with_other_values
from yester.query.asking.inquiry import Inquiry
from yester.query.asking.plans import Plan
from yester.query.asking.wording import clause, told
from yester.query.search.ledger import Candidate
from yester.records.results import Answer
from yester.records.rows import ONE_VALUED


def value(inquiry: Inquiry, plan: Plan) -> Answer:
    rows = _values(inquiry, plan.about or "")
    day = _day(inquiry, plan, rows)
    held = inquiry.finder.held_then(plan.about or "")
    if held and _may_stand(inquiry, plan, held, rows, day) and (item := _item(inquiry, held, plan)):
        return _answer(inquiry, plan, held, scope_of([held]).label(held.row_id, item))
    labels = {row.row_id: item for row in rows if (item := _item(inquiry, row, plan))}
    if not labels:
        raise UnansweredError(f'What was said gives no value for "{plan.about}".', rows)
    if len(projects := {row.project for row in rows if row.row_id in labels} - {None}) > 1:
        text = f"It depends on the project. Name one of {', '.join(sorted(map(str, projects)))}."
        raise UnansweredError(text, rows, "undecided")
    scope = scope_of(rows)
    chosen_id = inquiry.computed(scope.value(labels, day, of="id"))
    if chosen_id is None:
        text = f'No value that I have for "{plan.about}" holds {f"on {day}" if day else "now"}.'
        raise UnansweredError(text, rows)
    chosen, sql = next(row for row in rows if row.row_id == chosen_id), scope.value(labels, day)
    for row in rows:
        is_due = row.status == "planned" and (row.first_day or date.max) <= (day or inquiry.today)
        if is_due and (row.first_day or date.max) > (chosen.first_day or date.min):
            text = f"It was {told(chosen)}, but a change was due: {told(row)}."
            raise UnansweredError(text, [chosen, row], "undecided")
    return _answer(inquiry, plan, chosen, sql)


def _answer(inquiry: Inquiry, plan: Plan, row: Candidate, sql: str) -> Answer:
    item, unit = inquiry.computed(sql), None
    text = f"{item}: {told(row)}."
    if plan.counts_things and (number := whole_number(item)):
        sql = scope_of([row]).count(of_things=False, least=number)
        item, unit = inquiry.computed(sql), "count"
    return inquiry.answer([row], value=item, unit=unit, text=text, sql=sql)


def whole_number(words: str) -> int | None:
    found = [int(each) for each in numbers(words) if each.isdecimal()]
    return found[0] if len(found) == 1 else None


def _is_left_open(held: Candidate, rows: list[Candidate], day: date) -> bool:
    """Whether the dates cannot settle that this value held on the day, and do not deny it.

    A value that was told with no start may have held before it was told.
    """
    start = held.first_day or held.last_day
    if (
        not start
        or held.status not in ("fact", "happened")
        or len({row.project for row in rows}) > 1
    ):
        return False
    starts = [row.first_day for row in rows if row.first_day and row.row_id != held.row_id]
    if start > day:
        return held.dated != "stated" and not any(day < each < start for each in starts)
    is_newest = not any(start < each <= day for each in starts)
    return is_newest and (start in starts or held.type == "event")


def _may_stand(
    inquiry: Inquiry, plan: Plan, held: Candidate, rows: list[Candidate], day: date | None
) -> bool:
    """Whether the value that a model read from the story fits the dates."""
    then, first = day or inquiry.today, held.first_day or date.max
    if held.status == "planned":
        # An announced change holds from its day, until the next value.
        return first <= then and not any(first < (r.first_day or first) <= then for r in rows)
    if held.superseded and day:
        return first <= day <= (held.last_day or date.min) or _is_left_open(held, rows, day)
    if held.superseded:
        # "While I was at sea" names no day. The model saw today's value, and chose an older.
        seen = inquiry.finder.values(plan.about or "")
        if any(row.type == "fact" and not row.superseded for row in seen):
            return True
    return _is_left_open(held, rows, then)


def why(inquiry: Inquiry, plan: Plan) -> Answer:
    rows = inquiry.finder.values(plan.events[0])
    for row in rows:
        if reason := inquiry.finder.reason(row):
            sql = scope_of([row]).label(row.row_id, reason)
            text = f'{reason}: {told(row)}. What was said: "{row.quote}"'
            return inquiry.answer([row], value=inquiry.computed(sql), text=text, sql=sql)
    raise UnansweredError(f'The words give no reason: "{rows[0].quote}"', rows)


def _values(inquiry: Inquiry, about: str) -> list[Candidate]:
    rows = inquiry.matcher.with_ids(about) or inquiry.finder.values(about)
    return with_other_values(inquiry.ledger, rows)


def _day(inquiry: Inquiry, plan: Plan, rows: list[Candidate]) -> date | None:
    for text, step in ((plan.before, -1), (plan.after, 1)):
        if text:
            bound = inquiry.find(text)
            if not bound.best_day:
                raise UnansweredError(f"{told(bound)} has no date to go by.", [bound])
            return bound.best_day + timedelta(step)
    span = inquiry.matcher.span_of(plan.period)
    if not plan.period and not plan.planned:
        # A value that is announced for later is not today's.
        days = ((row.first_day, row.said_on) for row in rows if row.type == "fact")
        is_ahead = any(first and said and first > max(said, inquiry.today) for first, said in days)
        return inquiry.today if is_ahead else None
    # "My time in May" is that of a race on any day of May.
    is_of_events = all(row.type == "event" for row in rows)
    return span.last if is_of_events else span.best or span.last


def _item(inquiry: Inquiry, row: Candidate, plan: Plan) -> str | None:
    """The words that answer. Where no short answer is sought, all of the row does."""
    # "Which pill" may be told as "aspirin dose: 75mg".
    named = inquiry.finder.chosen_words(row) if plan.sought not in (None, "amount") else None
    if named and set(terms(named)).isdisjoint(terms(row.predicate)):
        return named
    # "Who is the lead" may be told of the person: "Ada's job is lead".
    if row.kind in ONE_VALUED and not set(terms(row.predicate)) <= set(terms(plan.about or "")):
        return row.predicate
    return inquiry.short_answer(plan, row) if plan.sought else clause(row)
