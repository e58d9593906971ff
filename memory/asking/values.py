"""The value that something has now, or had on a day."""

import re

from yester.asking.descriptions import Description, describe
from yester.asking.inquiry import Inquiry, UnansweredError, not_found
from yester.asking.ledger import Telling
from yester.asking.occurrences import limits
from yester.asking.plans import Plan
from yester.asking.wording import clause, names_in, shortened, sql_ids, told
from yester.asking.words import listed
from yester.language.terms import plain_words
from yester.results import Answer

SAME_MATTER = 0.2
"""Rows that score within this of the best are values of the same thing."""
_CANDIDATES = 16
_AMOUNT = re.compile(
    r"(?<![\w.])[$€£]?v?\d+(?:[.,:]\d+)*(?: ?(?:%|k|m|[mk]?g|lbs?|[ap]m|[gmt]b)\b|%|\w*)", re.IGNORECASE
)
_FORMER = re.compile(r"\b(?:(?:up |down )?from|instead of|was|not) (?:(?! to\b)[^,;])*", re.IGNORECASE)


def value(inquiry: Inquiry, plan: Plan) -> Answer:
    ledger = inquiry.ledger
    description = describe(plan.about or "", ledger, sought=plan.sought or "", needs_sought=True)
    span, _ = limits(inquiry, plan)
    matches = inquiry.matcher.matches(description, ledger.with_status(["fact", "happened"]), _CANDIDATES)
    valued = [m for m in inquiry.fitting(description, matches) if _item(m.telling, description, plan)]
    if not valued:
        raise not_found(description, [], matches)
    best = valued[0]
    tellings = [match.telling for match in valued if best.score - match.score <= SAME_MATTER]
    if fact := next((telling for telling in tellings if telling.kind == "current"), None):
        tellings = ledger.values_of(fact)
    day = span.best or span.last
    sql = _latest_by(tellings, f"DATE '{day}'" if day else "DATE 'infinity'")
    if not (found := ledger.query(sql)):
        raise UnansweredError(f'The first value that I have for "{description.text}" is later than {day}.', tellings)
    chosen = next(telling for telling in tellings if telling.row_id == found[0][0])
    item = _item(chosen, description, plan) or chosen.predicate
    return inquiry.answer([chosen], value=shortened(item), text=f"{item}: {told(chosen)}.", sql=sql)


def _latest_by(tellings: list[Telling], day: str) -> str:
    return (
        "SELECT id FROM (SELECT id, first_day AS since, superseded FROM facts UNION ALL "
        "SELECT id, coalesce(best_day, last_day), false FROM events) "
        f"WHERE id IN ({sql_ids(tellings)}) AND coalesce(since, {day}) <= {day} "
        "ORDER BY since DESC NULLS LAST, superseded, id LIMIT 1"
    )


def _item(telling: Telling, description: Description, plan: Plan) -> str | None:
    """The part of a row that is of the sort sought, such as its number. None if it has none."""
    if telling.kind == "current":
        return telling.predicate
    sought = set(plain_words(plan.sought or ""))
    text = _FORMER.sub("", clause(telling))
    if not sought.isdisjoint(listed("amount")):
        amounts = _AMOUNT.findall(text)
        return str(amounts[-1]) if amounts else None
    if not sought.isdisjoint(listed("person") | listed("place")):
        asked = {term.word for term in description.terms} | set(plain_words(telling.speaker))
        return ", ".join(name for name in names_in(text) if asked.isdisjoint(plain_words(name))) or None
    return clause(telling) if telling.type == "fact" or plan.period else None
