"""What the log's records answer by themselves: a branch, a number, a commit, and days of work."""

import re
from dataclasses import replace

from yester.formats.work import branch_of, title_and_reference
from yester.language.lexicon import rarity
from yester.language.terms import content_words, plain_words, term
from yester.query.asking import listing
from yester.query.asking.finding import UnansweredError, scope_of
from yester.query.asking.inquiry import Inquiry
from yester.query.asking.matching import Sentence
from yester.query.asking.occurrences import limits
from yester.query.asking.plans import Plan
from yester.query.asking.reports import exchange, is_agents, share_of
from yester.query.asking.wording import counted, told
from yester.query.search.ledger import Candidate
from yester.records.results import Answer
from yester.store.answers import Scope

_REQUEST = r"(?:(?:pull|merge) request|[PM]R)"
_FIELDS = {
    "branch": r"(?:(?:on|to|in|from) )?(?:which|what) (?:git )?branch(?:es)?",
    "pull request": rf"(?:which|what) {_REQUEST}(?: number)?|what(?:'s| is| was) the "
    rf"(?:number of (?:the|our|my) {_REQUEST}|{_REQUEST} number)",
    "commit": r"(?:in )?(?:which|what) commit|what(?:'s| is| was) the "
    r"(?:(?:hash|sha) of the commit|commit (?:hash|sha))",
}
_WORKING = r"(?:did|were|was|have) (?:we|I|you) (?:been )?work(?:ed|ing)? on"
_DAYS = re.compile(rf"(?i)(?:on )?how many (?:\w+ )?days {_WORKING} (.+)")
_MATTER = re.compile(rf"(?i)(?:what|which)(?: \w+)? {_WORKING}")
_OF_RECORDS = {term(word) for word in ("work", "open", "commit", "push", "use", "make", "create")}
_MOST_WORDS, _CLEAR_LEAD = 0.85, 0.1
_LEAST_RARITY = 0.5


def from_records(inquiry: Inquiry, plan: Plan) -> Answer | None:
    """None leaves the question to the plan."""
    question = " ".join(inquiry.question.replace("’", "'").split()).rstrip("?")
    if plan.period:
        question = question.replace(plan.period, "").strip(" ,")
    if plan.period and _MATTER.fullmatch(question):
        return listing.during(
            replace(inquiry, question=""), Plan(operation="during", period=plan.period)
        )
    if found := _DAYS.fullmatch(question):
        return _days(inquiry, found[1], limits(inquiry, plan))
    for field, pattern in _FIELDS.items():
        if found := re.match(rf"(?:{pattern})\b", question, re.IGNORECASE):
            return _reference(inquiry, plan, field, question[found.end() :].strip())
    return None


def _reference(inquiry: Inquiry, plan: Plan, field: str, claim: str) -> Answer | None:
    scope = limits(inquiry, plan)
    values = {
        row: value for row in _in_projects(inquiry, scope) if (value := _of(inquiry, row, field))
    }
    values = _without_plans(inquiry, values)
    topic = " ".join(word for word in content_words(claim) if term(word) not in _OF_RECORDS)
    if not values or not (topic or plan.period):
        return None
    rows = _meant(inquiry, claim, topic, values, field) if topic else list(values)
    if not rows:
        return None
    rows = inquiry.in_time(list({values[row]: row for row in rows}.values()), scope)
    sql = scope_of(rows, scope).clauses({row.row_id: values[row] for row in rows})
    value = inquiry.computed(sql)
    text = f"{value}: {'; '.join(map(told, rows[: listing.MOST_LISTED]))}."
    return inquiry.answer(rows, value=value, text=text, sql=sql)


def _without_plans(inquiry: Inquiry, values: dict[Candidate, str]) -> dict[Candidate, str]:
    """Work is often begun on one branch, and committed on a new one."""
    turns = {row: Sentence.of(inquiry.matcher.archive, row).turn for row in values}
    ended = {turn.session_id for turn in turns.values() if turn.work != "plan"}
    return {
        row: values[row]
        for row, turn in turns.items()
        if turn.work != "plan" or turn.session_id not in ended
    }


def _meant(
    inquiry: Inquiry, claim: str, topic: str, values: dict[Candidate, str], field: str
) -> list[Candidate]:
    """The record that alone has the words, else that of the deed which the finder says is meant."""
    shares = {row: share_of(topic, row.quote) for row in values}
    best = max(shares, key=shares.__getitem__)
    near = {values[row] for row in values if shares[best] - shares[row] < _CLEAR_LEAD}
    if shares[best] >= _MOST_WORDS and len(near) == 1:
        return [best]
    try:
        deed = inquiry.find(claim)
    except UnansweredError:
        return []
    if own := [row for row in values if row.row_id == deed.row_id]:
        return own
    # A session has one pull request or branch as a rule, but many commits.
    beside = [row for row in values if _session(inquiry, row) == _session(inquiry, deed)]
    if field != "commit" and len({values[row] for row in beside}) == 1:
        return beside
    if is_agents(deed):
        raise UnansweredError(f"The log shows no one {field} for {told(deed)}.", [deed])
    return []


def _days(inquiry: Inquiry, matter: str, scope: Scope) -> Answer | None:
    """Those on which something was done whose words, or whose branch, name the matter."""
    if max(map(rarity, plain_words(matter)), default=0) < _LEAST_RARITY:
        return None
    archive, done = inquiry.matcher.archive, _in_projects(inquiry, scope)
    days = {row.best_day: row for row in done if share_of(matter, row.quote) >= _MOST_WORDS}
    if not days:
        return None
    for row in (each for each in done if each.best_day not in days):
        if share_of(matter, exchange(archive, Sentence.of(archive, row))) >= _MOST_WORDS:
            text = f'I could not tell whether {told(row)} was also work on "{matter}".'
            raise UnansweredError(text, [*days.values(), row], "undecided")
    rows = inquiry.in_time(list(days.values()), scope)
    sql = scope_of(rows, scope).count(of_things=False)
    number = inquiry.computed(sql)
    text = f"{counted(number, 'days')}: {'; '.join(map(told, rows[: listing.MOST_LISTED]))}."
    return inquiry.answer(rows, value=number, unit="count", text=text, sql=sql)


def _in_projects(inquiry: Inquiry, scope: Scope) -> list[Candidate]:
    """What agents did in them."""
    ledger = inquiry.ledger
    rows = ledger.one_of_each_row(ledger.in_rows(scope.members()) & ledger.said_by("assistant"))
    return [row for row in rows if row.project and row.best_day and row.times == 1]


def _of(inquiry: Inquiry, row: Candidate, field: str) -> str | None:
    if not (work := Sentence.of(inquiry.matcher.archive, row).turn.work):
        return None
    if field == "branch":
        return branch_of(row.quote)
    return title_and_reference(row.quote)[1] if work == field else None


def _session(inquiry: Inquiry, row: Candidate) -> str:
    if row.found:
        return row.found.receipts[0].session_id
    return Sentence.of(inquiry.matcher.archive, row).turn.session_id
