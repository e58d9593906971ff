"""Rows and numbers as an answer says them."""

import re
from collections.abc import Sequence

from yester.query.asking.ledger import Telling
from yester.records.spans import Span

LONGEST_VALUE = 200
DAY = "coalesce(best_day, last_day, first_day)"
"""The day by which an event is sorted, in SQL."""
_NAME = re.compile(r"(?<![\w'’])(?!I\b)[A-ZÀ-Þ][\w&-]+(?: [A-ZÀ-Þ][\w&-]+)*")


def names_in(text: str) -> list[str]:
    return _NAME.findall(text)


def span_of(telling: Telling) -> Span:
    return Span(first=telling.first_day, last=telling.last_day, best=telling.best_day)


def clause(telling: Telling) -> str:
    if telling.attribute:
        return f"{telling.attribute}: {telling.predicate}"
    own = telling.subject == telling.speaker and telling.speaker in ("user", "assistant")
    return telling.predicate if own else f"{telling.subject} {telling.predicate}"


def told(telling: Telling) -> str:
    days = f"about {telling.best_day}" if telling.precision == "about" else str(span_of(telling))
    if telling.type == "fact":
        return f'"{clause(telling)}" ({days})'
    lead = "planned for " if telling.status == "planned" and telling.best_day else ""
    return f'"{clause(telling)}" ({"since " if telling.ongoing else lead}{days})'


def shortened(text: str) -> str:
    """Within the length of a value, with a mark where words are left out."""
    if len(text) <= LONGEST_VALUE:
        return text
    return text[: LONGEST_VALUE - 1].rsplit(" ", 1)[0] + "…"


def counted(number: float, unit: str) -> str:
    return f"{number:g} {unit.removesuffix('s') if number == 1 else unit}"


def sql_ids(tellings: Sequence[Telling]) -> str:
    return ", ".join("'" + telling.row_id.replace("'", "''") + "'" for telling in tellings)
