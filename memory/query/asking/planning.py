"""A question in words becomes a plan: the tagger finds its operation and its parts."""

import re
from pathlib import Path
from typing import get_args

from yester.dates import read_phrase
from yester.language.terms import content_words
from yester.models.encoder import load_encoder
from yester.models.tagger.heads import Offsets
from yester.models.tagger.questions import ADAPTER, fits, short_answer, tag
from yester.query.asking.plans import EVENTS_NAMED, Plan, TimeUnit

_EDGES = " ,:;?.!-"
_MOST_EVENTS = EVENTS_NAMED | {"ago": 2, "duration": 2}
_LAST_ITEM = re.compile(r",? (?:and|or) ([^,?]+)\??$")
_BY_INITIAL = {unit[0]: unit for unit in get_args(TimeUnit)} | {"m": "months"}


class Planner:
    def __init__(self, model_folder: Path | None) -> None:
        self._encoder = load_encoder(ADAPTER, model_folder)

    def plan(self, question: str) -> Plan:
        """A question that lacks what its operation needs gets the operation "other"."""
        question = " ".join(question.split())
        said, operations, events, parts = tag(self._encoder, question)

        def words(places: list[Offsets]) -> str | None:
            return " ".join(question[start:end].strip(_EDGES) for start, end in places) or None

        for limit in ("before", "after"):
            parts[limit] = [each for each in parts[limit] if content_words(words([each]) or "")]
        events = _rejoined(events, _MOST_EVENTS.get(said["operation"], len(events)))
        if said["operation"] == "order" and events:
            events += _last_item(question, events[-1][1], parts)
        period = words(parts["period"])
        if period and not read_phrase(period, said_on=None, tense="past"):
            return Plan(operation="other", about=question)
        is_ongoing = said["ongoing"] == "yes" and said["operation"] == "duration"
        plan = Plan.model_validate(
            {
                **{name: said[name] or None for name in ("operation", "pick", "side", "sought")},
                **{name: words(parts[name]) for name in ("about", "before", "after")},
                "events": list(filter(None, (words([each]) for each in events))),
                "period": period or ("today" if is_ongoing else None),
                "unit": _unit(words(parts["unit"]) or ""),
                "newest_first": said["reversed"] == "yes",
                "planned": said["planned"] == "yes",
                "counts_things": said["things"] == "yes",
            }
        )
        plans = (_fitted(plan, operation) for operation in operations)
        usable = (each for each in plans if each.is_complete and each.operation != "other")
        is_about_time = plan.operation != "other"
        return (is_about_time and next(usable, None)) or Plan(operation="other", about=question)

    def can_read(self, question: str) -> bool:
        return fits(self._encoder.vocabulary, question)

    def short_answer(self, question: str, text: str) -> str | None:
        return short_answer(self._encoder, question, text)


def _last_item(question: str, start: int, parts: dict[str, list[Offsets]]) -> list[Offsets]:
    """What follows a list's "and" is an item too. Left out, it would change the answer unseen."""
    found = _LAST_ITEM.match(question, start)
    is_taken = any(end > start for name, some in parts.items() if name for _, end in some)
    return [found.span(1)] if found and not is_taken else []


def _rejoined(events: list[Offsets], most: int) -> list[Offsets]:
    """A long event may be found in pieces. Those that stand closest belong together."""
    events = list(events)
    while len(events) > most:
        at = min(range(1, len(events)), key=lambda at: events[at][0] - events[at - 1][1])
        events[at - 1 : at + 1] = [(events[at - 1][0], events[at][1])]
    return events


def _fitted(plan: Plan, operation: str) -> Plan:
    """A second event may be marked as an event or as a limit. The operation says which it is."""
    events, limits = plan.events, list(filter(None, (plan.before, plan.after)))
    if operation in ("between", "ago", "duration") and len(events) + len(limits) == 2:
        if operation == "duration" and not plan.after:
            one, other = events + limits
            return plan.model_copy(
                update={"operation": operation, "events": [one], "before": other}
            )
        both = {"operation": "between", "events": events + limits, "before": None, "after": None}
        return plan.model_copy(update=both)
    return plan.model_copy(update={"operation": operation})


def _unit(words: str) -> str | None:
    """However it is spelt: "wks", "mos", "mins"."""
    found = re.search(r"\b(mi|[hdwmy])\w*$", words.lower())
    return ("minutes" if found[1] == "mi" else _BY_INITIAL[found[1]]) if found else None
