"""The value that something has now, or had on a day."""

import re

import numpy as np

from yester.language.synonyms import related
from yester.language.terms import plain_words, terms
from yester.query.asking.descriptions import Description, describe
from yester.query.asking.inquiry import Inquiry, UnansweredError, not_found
from yester.query.asking.ledger import Telling
from yester.query.asking.matching import Match
from yester.query.asking.occurrences import limits
from yester.query.asking.plans import Plan
from yester.query.asking.wording import clause, names_in, shortened, sql_ids, told
from yester.query.asking.words import listed
from yester.query.search.postings import forms
from yester.records.results import Answer

SAME_MATTER = 0.2
"""Rows that score within this of the best are values of the same thing."""
_CANDIDATES = 16
_AMOUNT = re.compile(
    r"(?<![\w.])[$€£]?v?\d+(?:[.,:]\d+)*(?: ?(?:%|k|m|[mk]?g|lbs?|[ap]m|[gmt]b)\b|%|\w*)",
    re.IGNORECASE,
)
_FORMER = re.compile(
    r"\b(?:(?:up |down )?from|instead of|was|not) (?:(?! to\b)[^,;])*", re.IGNORECASE
)


def value(inquiry: Inquiry, plan: Plan) -> Answer:
    ledger = inquiry.ledger
    description = describe(
        plan.about or "", ledger, sought=plan.sought or "", needs_sought=True, is_kind=True
    )
    span, _ = limits(inquiry, plan)
    matches = inquiry.matcher.matches(
        description, ledger.with_status(["fact", "happened"]), _CANDIDATES
    )
    tellings = _whereabouts(inquiry, description, plan) or _values(
        inquiry, description, plan, matches
    )
    day = span.best or span.last
    sql = _latest_by(tellings, f"DATE '{day}'" if day else "DATE 'infinity'")
    if not (found := ledger.rows.query(sql)):
        raise UnansweredError(
            f'The first value that I have for "{description.text}" is later than {day}.', tellings
        )
    chosen = next(telling for telling in tellings if telling.row_id == found[0][0])
    item = _item(chosen, description, plan) or chosen.predicate
    return inquiry.answer([chosen], value=shortened(item), text=f"{item}: {told(chosen)}.", sql=sql)


def _values(
    inquiry: Inquiry, description: Description, plan: Plan, matches: list[Match]
) -> list[Telling]:
    near = inquiry.fitting(description, matches) or [
        m for m in matches if _names_the_attribute(m, description)
    ]
    valued = [m for m in near if _item(m.telling, description, plan)]
    if not valued:
        raise not_found(description, [], matches)
    tellings = [match.telling for match in valued if valued[0].score - match.score <= SAME_MATTER]
    fact = next((telling for telling in tellings if telling.kind == "current"), None)
    if fact is None:
        return tellings
    # A change may also have been told in words that gave an event, or a fact of another name.
    values = inquiry.ledger.values_of(fact)
    turns = {telling.turn for telling in values}
    others = (match.telling for match in matches if match.telling.turn not in turns)
    return values + [t for t in others if _is_like(t, fact) and _item(t, description, plan)]


def _names_the_attribute(match: Match, description: Description) -> bool:
    """ "My hourly rate" asks for the fact called "rate"."""
    attribute = set(terms(match.telling.attribute or ""))
    asked = set(terms(description.text))
    asked = asked.union(*(related("groups").get(word, ()) for word in asked))
    return match.telling.kind == "current" and not match.is_other and attribute <= asked


def _whereabouts(inquiry: Inquiry, description: Description, plan: Plan) -> list[Telling]:
    """For a bare "where was I", each arrival at a named place."""
    if listed("place").isdisjoint(plain_words(plan.sought or "")):
        return []
    if any(term.word not in listed("place") for term in description.terms):
        return []
    ledger = inquiry.ledger
    arrives = np.zeros(ledger.size, bool)
    arrives[
        ledger.own_words.holding(stem for verb in listed("arriving") for stem in forms(verb))
    ] = True
    tellings = ledger.one_of_each_row(
        arrives & ledger.with_status(["happened"]) & inquiry.told_by(description)
    )
    return [
        t for t in tellings if t.subject == t.speaker and t.best_day and _item(t, description, plan)
    ]


def _is_like(event: Telling, fact: Telling) -> bool:
    """It names the fact's attribute, and has a number if the fact has one."""
    own, others = set(terms(fact.attribute or "")), set(terms(event.text))
    names_it = set(terms(fact.attribute or "")[-1:]) <= others or bool(
        event.kind and len((own | set(terms(fact.predicate))) & others) > 1
    )
    return names_it and bool(_AMOUNT.search(event.text)) == bool(_AMOUNT.search(fact.predicate))


def _latest_by(tellings: list[Telling], day: str) -> str:
    return (
        "SELECT id FROM (SELECT id, first_day AS since, superseded FROM facts UNION ALL "
        "SELECT id, coalesce(best_day, last_day), false FROM events) "
        f"WHERE id IN ({sql_ids(tellings)}) AND coalesce(since, {day}) <= {day} "
        "ORDER BY since DESC NULLS LAST, superseded, id LIMIT 1"
    )


def _item(telling: Telling, description: Description, plan: Plan) -> str | None:
    """The part of a row that is of the sort sought, such as its number. None if it has none."""
    sought = set(plain_words(plan.sought or "")) | (
        set(plain_words(plan.about or "")) & {"weigh", "cost"}
    )
    text = telling.predicate if telling.kind == "current" else _FORMER.sub("", clause(telling))
    if not sought.isdisjoint(listed("amount")):
        amounts = _AMOUNT.findall(text)
        return (text if telling.kind == "current" else str(amounts[-1])) if amounts else None
    if telling.kind == "current":
        if sought.isdisjoint(listed("person")):
            return text
        # "Who is the lead" may be told of the person: "Ada's job is lead".
        is_a_role = set(terms(text)) <= set(terms(description.text))
        if is_a_role and telling.subject != telling.speaker:
            return telling.subject
        return None if _AMOUNT.match(text) else text
    if not sought.isdisjoint(listed("person") | listed("place")):
        asked = {term.word for term in description.terms} | set(plain_words(telling.speaker))
        return (
            ", ".join(name for name in names_in(text) if asked.isdisjoint(plain_words(name)))
            or None
        )
    return clause(telling) if telling.type == "fact" or plan.period else None
