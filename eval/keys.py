"""Whether a computed answer agrees with a question's key."""

import re
from datetime import date
from typing import Any

from yester.query.asking.elapsed import DAYS_IN
from yester.records.results import Answer
from yester.records.spans import Span

WIDEST_SPAN = 7


def is_declined(answer: Answer) -> bool:
    """A span with an open end names no date."""
    return answer.status != "answered" or (isinstance(answer.value, Span) and not answer.value.best)


def agrees(answer: Answer, key: dict[str, Any]) -> bool:
    match key["kind"], answer.value:
        case "unknown", _:
            return answer.status != "answered"
        case "choice" | "text", str(text):
            return _has(text, key["right"]) and not (key.get("wrong") and _has(text, key["wrong"]))
        case "order", list(names):
            return len(names) == len(key["items"]) and all(map(_has, names, key["items"]))
        case "date", Span(best=date() as best) as span:
            gold = Span(first=key["first"], last=key["last"])
            is_tight = (span.days or 0) <= max(WIDEST_SPAN, 2 * (gold.days or 0))
            return is_tight and gold.overlaps(Span.day(best))
        case "number", int(number) | float(number):
            return _is_within(number, answer.unit, key)
    return False


def _has(text: str, pattern: str) -> bool:
    return re.search(pattern, text, re.IGNORECASE) is not None


def _is_within(number: float, unit: str | None, key: dict[str, Any]) -> bool:
    days: dict[Any, float] = dict(DAYS_IN.items())
    if (unit in days) != (key["unit"] in days):
        return False
    number *= days.get(unit, 1) / days.get(key["unit"], 1)
    slack = 0.5 * (key["low"] == key["high"] and days.get(key["unit"], 1) > 1)
    return bool(key["low"] - slack <= number <= key["high"] + slack)
