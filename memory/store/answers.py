"""The queries that compute answers. Each runs as it stands in `yester sql`.

Matching only says which events are meant. Periods, statuses, order, signs and sums are here.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime
from typing import Literal

from yester.records.results import Event
from yester.records.spans import Span

LONGEST_VALUE = 200

_EARLIEST_FIRST = "coalesce(best_day, last_day, first_day), said_at, id"
_LATEST_FIRST = "coalesce(best_day, last_day, first_day) DESC, said_at DESC, id DESC"
_CLAUSE = "if(subject IN ('user', 'assistant'), predicate, subject || ' ' || predicate)"
_COLUMNS = "id, subject, predicate, status, first_day, last_day, best_day, said_at"


@dataclass(frozen=True, slots=True)
class Scope:
    """Some events. `ids` of None means all that lie within the limits."""

    ids: Sequence[str] | None = None
    statuses: Sequence[str] = ("happened",)
    period: Span = field(default_factory=Span)
    after: str | None = None
    before: str | None = None
    """The ids of events that limit it."""
    found: Sequence[Event] = ()
    """Events that were read from the turns for this question, and so are in no table."""

    def members(self) -> str:
        return self._select("id", f"ORDER BY {_EARLIEST_FIRST}")

    def days(self) -> str:
        return self._select("first_day, last_day, best_day")

    def count(self, least: int = 0) -> str:
        return self._select(f"greatest(count(*), {least})" if least else "count(*)")

    def gap(self, days_a_unit: float) -> str:
        return self._in_units("max(best_day) - min(best_day)", days_a_unit)

    def elapsed(self, start: str | date, end: str | date, days_a_unit: float) -> str:
        """From a day or an event to another. It is negative if they come the other way round."""
        first, last = (
            _literal(each)
            if isinstance(each, date)
            else f"max(best_day) FILTER (id = {_literal(each)})"
            for each in (start, end)
        )
        return self._in_units(f"{last} - {first}", days_a_unit)

    def length(self, told_days: float | None, days_a_unit: float) -> str:
        days = "last_day - first_day" if told_days is None else f"{told_days:g}"
        return self._in_units(days, days_a_unit)

    def clauses(self) -> str:
        return self._select(_short(f"string_agg({_CLAUSE}, '; ' ORDER BY {_EARLIEST_FIRST})"))

    def in_order(self, labels: Mapping[str, str] | None, *, newest_first: bool) -> str:
        order = _LATEST_FIRST if newest_first else _EARLIEST_FIRST
        return self._select(f"list({_label(labels)} ORDER BY {order})")

    def pick(self, labels: Mapping[str, str] | None, end: Literal["first", "last"]) -> str:
        order = _EARLIEST_FIRST if end == "first" else _LATEST_FIRST
        return self._select(_short(_label(labels)), f"ORDER BY {order} LIMIT 1")

    def whether_first(self, id_: str, then: str, otherwise: str) -> str:
        first = f"first(id ORDER BY {_EARLIEST_FIRST}) = {_literal(id_)}"
        return self._select(f"if({first}, {_literal(then)}, {_literal(otherwise)})")

    def value(self, labels: Mapping[str, str], day: date | None, *, of: str = "label") -> str:
        """The newest of some facts and events that had begun by `day`; NULL if it had ended."""
        by = _literal(day) if day else "DATE 'infinity'"
        told = (
            "SELECT id, first_day AS since, if(superseded, coalesce(last_day, DATE '-infinity'), "
            "NULL) AS until FROM facts UNION ALL SELECT id, coalesce(best_day, last_day), NULL "
            f"FROM {self._source()} WHERE status = 'happened'"
        )
        shown = _short(_label(labels)) if of == "label" else of
        return (
            f"SELECT if(until < {by}, NULL, {shown}) FROM ({told}) WHERE id IN ({_listed(labels)}) "
            f"AND coalesce(since, {by}) <= {by} "
            "ORDER BY since DESC NULLS LAST, until DESC NULLS FIRST, id LIMIT 1"
        )

    def _in_units(self, days: str, days_a_unit: float) -> str:
        return self._select(f"round(({days}) / {days_a_unit}, 1)")

    def _select(self, what: str, then: str = "") -> str:
        return f"SELECT {what} FROM {self._source()} WHERE {self._condition()} {then}".strip()

    def _source(self) -> str:
        rows = ", ".join(f"({_listed(_columns(event))})" for event in self.found)
        return f"(SELECT {_COLUMNS} FROM events UNION ALL VALUES {rows})" if rows else "events"

    def _condition(self) -> str:
        # An open end is no evidence for a period, so such an event counts on its one known day.
        start, end = "coalesce(first_day, last_day)", "coalesce(last_day, first_day)"
        day_of = f"(SELECT best_day FROM {self._source()} WHERE id = "
        first, last = self.period.first, self.period.last
        tests = [
            self.ids is not None and f"id IN ({_listed(self.ids) or 'NULL'})",
            f"status IN ({_listed(self.statuses)})",
            first and f"{end} >= {_literal(first)}",
            last and f"{start} <= {_literal(last)}",
            self.after and f"coalesce(best_day, {end}) > {day_of}{_literal(self.after)})",
            self.before and f"coalesce(best_day, {start}) < {day_of}{_literal(self.before)})",
        ]
        return " AND ".join(test for test in tests if isinstance(test, str))


def _columns(event: Event) -> list[str | date | None]:
    span = event.span
    words = [event.id, event.subject, event.predicate, event.status]
    return [*words, span.first, span.last, span.best, event.said_at]


def _label(labels: Mapping[str, str] | None) -> str:
    if labels is None:
        return _CLAUSE
    cases = " ".join(f"WHEN {_literal(id_)} THEN {_literal(text)}" for id_, text in labels.items())
    return f"CASE id {cases} END"


def _short(text: str) -> str:
    return f"regexp_replace({text}, '(?s)^(.{{{LONGEST_VALUE - 1}}}).{{2,}}', '\\1…')"


def _listed(values: Iterable[str | date | None]) -> str:
    return ", ".join(map(_literal, values))


def _literal(value: str | date | None) -> str:
    if value is None:
        return "NULL"
    if isinstance(value, date):
        return f"{'TIMESTAMPTZ' if isinstance(value, datetime) else 'DATE'} '{value}'"
    return "'" + value.replace("'", "''").replace("\0", " ") + "'"
