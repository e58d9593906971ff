"""Turns a question in words into a plan, by the first rule of a table that fits it."""

import re
from collections.abc import Callable
from typing import Any

from yester.language.lexicon import is_past, lemma, words
from yester.language.terms import plain_words
from yester.query.asking.phrasing import plain, split_list, split_pair, split_period, tidied
from yester.query.asking.plans import Pick, Plan
from yester.query.asking.words import any_of, listed, table

Parts = dict[str, str]
Build = Callable[[Parts], Plan | None]

_PIECES = {
    "HOW_LONG": r"(?:how long|how much time|(?:(?:how many|number of|# of) (?:\w+ )??|^(?=\w+s\b))"
    r"(?P<unit>day|week|month|year)s?)\b",
    "AUX": r"(?:did|was|were|do|does|is|are|had|have|has|will)",
    "PICK": rf"(?P<pick>{any_of('first')}|{any_of('last')})",
    "SORT": any_of("sorting"),
    "WH": r"\b(?:what|which|who|whom|where|how (?:much|big|large|high|heavy))\b",
    "CALENDAR": r"(?:date|day|night|evening|morning|month|year|week|weekend)",
}
_DIRECTION = re.compile(
    r",? ?\(?(?:starting |going )?(?:from |with |by )?(?:the )?(?:"
    r"(?P<back>newest|latest|most recent|last)|oldest|earliest|first)"
    r"(?: to (?:the )?(?:most )?\w+| first|(?<=the earliest))\)?",
    re.I,
)
_BOUND = re.compile(r" (?:right |just )?(?P<side>before|prior to|after|since) (?P<event>.+)", re.I)
_SOUGHT = re.compile(
    r"\b(?:(?P<word>who|whom|where|how (?:much|big|large|high|heavy))|"
    r"(?:what|which)(?: (?:is|was|are|were))?"
    r"(?: (?:kind|type|sort) of)?(?: (?:the|my|our))? (?P<noun>(?:(?!(?:did|do|does|was|were|is"
    r"|are|am|have|has|had|will|that|i|we|of|in|on|for|with|at)\b)[\w'-]+ ?){1,3}))",
    re.I,
)
_SHARED_VERB = re.compile(r"(?:i|we) \w+ (?:(?:to|at|with|for|in) )?(?=\S)", re.I)
_RULES: list[tuple[re.Pattern[str], Build]] = []


def parse(question: str) -> Plan:
    """A question that no rule fits gets the operation "other"."""
    text = tidied(question)
    for pattern, build in _RULES:
        found = pattern.search(text)
        parts = found and {name: part or "" for name, part in found.groupdict().items()}
        if found and (plan := build({"question": text, **(parts or {})})) and plan.is_complete:
            return plan
    return Plan(operation="other", about=plain(text))


def _rule(*patterns: str) -> Callable[[Build], Build]:
    def add(build: Build) -> Build:
        for pattern in patterns:
            whole = re.sub("[A-Z_]{2,}", lambda name: _PIECES[name[0]], pattern)
            _RULES.append((re.compile(whole, re.I), build))
        return build

    return add


@_rule(
    r"HOW_LONG.*? (?:between|apart(?: AUX)?|separated?) (?P<pair>.+)",
    r"\b(?:gap|time|difference|interval)(?: in (?P<unit>day|week|"
    r"month|year)s)? between (?P<pair>.+)",
    r"HOW_LONG(?: \w+){0,5}?,? from (?P<route>.+)",
)
def _between_a_pair(parts: Parts) -> Plan | None:
    pair = split_pair(parts.get("pair", ""), "and|&")
    if pair and pair[0].split()[-1].lower() in table("ordinals") and pair[1].split()[1:]:
        # "The first and second visit".
        pair = [
            f"{pair[0]} {pair[1].split(maxsplit=1)[1]}",
            f"{pair[0].rpartition(' ')[0]} {pair[1]}".strip(),
        ]
    pair = pair or split_pair(parts.get("route", ""), "to|until|till")
    return Plan(operation="between", events=pair, unit=_unit(parts)) if pair else None


@_rule(
    r"HOW_LONG (?:before|after|since|into|ahead of|prior to) (?P<one>.+?),? "
    r"(?:did|until|till|before|(?<!\bi )(?<!\bwe )(?:was|were|is|does|do|will)) (?P<other>.+)",
    r"HOW_LONG(?: \w+){0,4}? (?:since|ago) (?P<one>.+?),? (?:when|by the time) (?P<other>.+)",
    r"HOW_LONG AUX it take (?P<other>.+?),? (?:after|since|once|"
    r"from(?= the day| when)) (?P<one>.+)",
    r"HOW_LONG(?: \w+){0,2}? after (?P<one>.+?),? (?:before|until|till) (?P<other>.+)",
)
def _between_two_clauses(parts: Parts) -> Plan:
    events = [plain(parts["one"]), plain(re.sub(r",? in \w+s$", "", parts["other"]))]
    return Plan(operation="between", events=events, unit=_unit(parts))


@_rule(
    r"HOW_LONG (?:ago|back) (?P<event>.+)",
    r"HOW_LONG(?: (?:AUX|it|been|passed|elapsed|gone|by|now))* since (?P<event>.+)",
    r"HOW_LONG(?: (?:AUX|it|i|we|left|to go|there))* "
    r"(?P<ahead>until|till|til|before) (?P<event>.+)",
    r"(?P<event>.+?),? (?:was |that was )?HOW_LONG ago$",
)
def _ago(parts: Parts) -> Plan:
    events, ahead = [plain(parts["event"])], bool(parts.get("ahead"))
    return Plan(operation="ago", events=events, unit=_unit(parts), planned=ahead)


@_rule(
    r"HOW_LONG (?:long )?(?P<aux>AUX) (?P<event>.+?)"
    r"(?:,? (?:when|before|by the time|until|at the time of) (?P<end>.+))?$"
)
def _duration(parts: Parts) -> Plan:
    event, period = split_period(parts["event"])
    goes_on = parts["aux"].lower() in ("have", "has") and not parts["end"]
    return Plan(
        operation="duration",
        events=[plain(event if goes_on else parts["event"])],
        before=plain(parts["end"]) or None,
        period=(period or "today") if goes_on else None,
        unit=_unit(parts),
    )


@_rule(
    r"WH(?P<stem>.*?)PICK(?P<more>[^,:?]*?)(?:[,:?]| -) (?P<options>.+ or .+)",
    r"WH(?P<stem>.*?)PICK (?P<options>.+ or .+)",
    r"^(?:between |out of |of )?(?P<options>.+ (?:or|and) .+?)(?:[,:?]| -) WH(?P<stem>.*?)PICK",
    r"^(?:AUX )?(?P<options>.+ or .+?) (?:come |happen )?PICK$",
    r"^(?:AUX )?(?P<one>.+) PICK,? or (?P<other>.+)",
    r"WH(?P<stem>.*?)PICK (?:out of|of|between|among) (?P<options>.+ and .+)",
)
def _which_of_these(parts: Parts) -> Plan | None:
    options = split_list(parts.get("options") or f"{parts['one']} or {parts['other']}")
    stem, period = split_period(f"{parts.get('stem', '')} {parts.get('more', '')}")
    if len(options) < 2:
        return None
    about = plain(stem) or None
    return Plan(operation="order", events=options, about=about, period=period, pick=_pick(parts))


@_rule(
    r"^AUX (?P<one>.+?) (?:before or after|after or before) (?P<other>.+)",
    r"^(?:did|was|were|had) (?P<one>.+?) (?P<side>before|after) (?P<other>.+)",
)
def _before_or_after(parts: Parts) -> Plan:
    events = [plain(parts["one"]), plain(parts["other"])]
    side: Any = parts.get("side", "either").lower()
    return Plan(operation="order", events=events, side=side)


@_rule(
    r"(?:SORT|\b(?:oldest|earliest|first|newest) to (?:newest|latest|last|oldest)\b)"
    r"[^:?]*(?:[:?]| -) (?P<items>.+)",
    r"^(?:\w+ ){0,3}?(?:put|list|give me) (?P<items>.+?) in (?:\w+ )?SORT",
    r"(?:^|\b(?:what|which|the|in|you|please|pls) )(?:chronological )?SORT(?: of| in which)? "
    r"(?P<items>.+)",
    r"^(?P<items>.+?)(?:[,:?]| -)? (?:in (?:what |which )?|what |which )SORT",
)
def _order(parts: Parts) -> Plan:
    direction = _DIRECTION.search(parts["question"])
    newest_first = bool(direction and direction["back"]) or "reverse" in parts["question"]
    text = _DIRECTION.sub("", parts["items"])
    items = split_list(re.sub(r"^(?:did|were|was) | (?:happen|occur)(?: in)?$", "", text))
    if len(items) > 1:
        # In "I visited Oslo, Riga and Bern", the verb is said once for all.
        shared = _SHARED_VERB.match(items[0])
        if shared and all(item[0].isupper() or len(item.split()) == 1 for item in items[1:]):
            about, items[0] = shared[0].strip(), items[0][shared.end() :]
            return Plan(operation="order", events=items, about=about, newest_first=newest_first)
        return Plan(operation="order", events=items, newest_first=newest_first)
    return Plan(operation="order", newest_first=newest_first, **_limits(text))


@_rule(r"\b(?:how many|how often|number of|count(?: of)?) (?P<about>.+)")
def _count(parts: Parts) -> Plan | None:
    said = plain_words(parts["about"])
    if {"do", "does", "are", "is"} & set(said) and not any(map(is_past, said)):
        return None
    return Plan(operation="count", **_limits(parts["about"]))


@_rule(
    r"(?:^|[,.?:-] |\b(?:me|know|remember|roughly|about|around|so|and|since|exactly) )when "
    r"(?P<event>.+)",
    r"\b(?:what|which) (?:exact )?CALENDAR (?P<event>(?:of the week )?AUX .+)",
    r"\bCALENDAR (?:of|for) (?P<event>[^,?]+)(?<!\bweek)(?=.*\bwhat\b)",
    r"(?:^|\bwhat AUX the (?:\w+ )?|\bthe )date (?:of|for|that|when)? ?(?P<event>[^,?]+)",
    r"^(?P<event>.+?)(?:[,?]| -)? (?:AUX )?when(?: AUX (?:that|it))?$",
    r"^(?:the )?(?P<event>(?:last|first) time .+)",
)
def _when(parts: Parts) -> Plan | None:
    said = plain_words(parts["event"])
    if said[-1:] in (["it"], ["that"]) and len(said) <= 2:
        return None
    ahead = said[:1] in (["is"], ["are"], ["am"], ["does"], ["do"])
    planned = ahead or not listed("planning").isdisjoint(said)
    return Plan(operation="when", events=[plain(parts["event"])], planned=planned)


@_rule(r"WH")
def _what(parts: Parts) -> Plan | None:
    """What, who or where: a value if the verb tells a state, and else an event."""
    text, present = re.subn(any_of("present"), "", parts["question"], flags=re.I)
    found = _SOUGHT.search(text)
    sought = found and (found["word"] or found["noun"]).strip().lower()
    limits: dict[str, Any] = _limits(text) | {"sought": sought or None}
    said = plain_words(limits["about"] or "")
    picked = re.search(_PIECES["PICK"], limits["about"] or "", re.I)
    if limits["planned"] and limits["period"]:
        return Plan(operation="during", **limits)
    if picked and not (present or (limits["period"] and _tells_a_state(said))):
        limits["about"] = limits["about"].replace(picked[0], "")
        return Plan(operation="latest", pick=_pick({"pick": picked[0]}), **limits)
    is_present = not any(map(is_past, said)) and bool({"is", "are", "am", "do", "does"} & {*said})
    bounded = limits["period"] or limits["before"] or limits["after"]
    if present or (_tells_a_state(said) and (bounded or is_present)):
        return Plan(operation="value", **limits)
    return Plan(operation="during", **limits) if bounded else None


def _tells_a_state(said: list[str]) -> bool:
    """Either "be" is the only verb, or the verb is one such as "live" or "use"."""
    helpers = [index for index, word in enumerate(said) if word in words("auxiliary")]
    if not helpers:
        return False
    later = said[helpers[0] + 1 :]
    if lemma(said[helpers[0]]) == "be":
        deeds = [word for word in later if word.endswith("ing") or is_past(word)]
        return all(lemma(word) in listed("holding") for word in deeds[:1])
    return any(lemma(word) in listed("holding") - {"have", "take", "run", "ask"} for word in later)


def _limits(text: str) -> dict[str, Any]:
    """What is asked about, apart from the period and the event that limit it."""
    text, period = split_period(text)
    bound = _BOUND.search(text)
    before = bound is not None and bound["side"].lower() in ("before", "prior to")
    about = text[: bound.start()] if bound else text
    return {
        "about": plain(about) or None,
        "period": period,
        "before": plain(bound["event"]) if bound and before else None,
        "after": plain(bound["event"]) if bound and not before else None,
        "planned": not listed("planning").isdisjoint(plain_words(about)),
    }


def _unit(parts: Parts) -> Any:
    named = parts.get("unit") or "".join(
        re.findall(r"\bin (day|week|month|year)s\b", parts["question"])[:1]
    )
    return f"{named.lower()}s" if named else None


def _pick(parts: Parts) -> Pick:
    return "first" if parts["pick"].lower() in listed("first") else "last"
