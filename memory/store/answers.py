"""The queries that compute answers. Each runs as it stands in `yester sql`.

Matching only says which events are meant. Periods, statuses, order, signs and sums are here.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime, time

from yester.records.results import Event
from yester.records.spans import Span

LONGEST_VALUE = 200

_EARLIEST_FIRST = "coalesce(best_day, last_day, first_day), last_time, said_at, id"
_LATEST_FIRST = (
    "coalesce(best_day, last_day, first_day) DESC, last_time DESC, said_at DESC, id DESC"
)
_CLAUSE = "if(subject IN ('user', 'assistant'), predicate, subject || ' ' || predicate)"
_COLUMNS = "id, subject, predicate, status, first_day, last_day, best_day, said_at"
_AMOUNTS = "first_time, last_time, things, times, days"
_MOMENT = "epoch(best_day + if(first_time = last_time, first_time, NULL)) / 86400"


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

    @staticmethod
    def rows_with(ids: Sequence[str]) -> str:
        """Those of the ids that an event or a fact has."""
        every = "SELECT id FROM events UNION ALL SELECT id FROM facts"
        return f"SELECT id FROM ({every}) WHERE id IN ({_listed(ids)})"

    def members(self) -> str:
        return self._select("id", f"ORDER BY {_EARLIEST_FIRST}")

    def opening_with(self, words: str) -> str:
        return self._select("id", f"AND starts_with(predicate, {_literal(words)})")

    def days(self) -> str:
        return self._select("first_day, last_day, best_day")

    def whether(self) -> str:
        return self._select("if(status = 'happened', 'yes', 'no')")

    def count(self, *, of_things: bool, least: int = 0) -> str:
        """NULL if the words leave the number of one of them open."""
        first, last = (
            _literal(day) for day in (self.period.first or date.min, self.period.last or date.max)
        )
        inside = f"len([day FOR day IN days IF day BETWEEN {first} AND {last}])"
        each = f"coalesce({inside}, times)" if self.period != Span() else "times"
        each += " * things" * of_things
        total = f"greatest(sum({each}), {least})" if least else f"sum({each})"
        return self._select(f"if(count({each}) = count(*), {total}, NULL)")

    def gap(self, days_a_unit: float) -> str:
        when = _MOMENT if days_a_unit < 1 else "best_day"
        return self._in_units(
            f"if(count({when}) = 2, max({when}) - min({when}), NULL)", days_a_unit
        )

    def elapsed(self, start: str | date, end: str | date, days_a_unit: float) -> str:
        """From a moment or an event to another. Negative if they come the other way round."""
        first, last = (_point(each, by_the_clock=days_a_unit < 1) for each in (start, end))
        return self._in_units(f"{last} - {first}", days_a_unit)

    def length(self, told_days: float | None, days_a_unit: float) -> str:
        days = "last_day - first_day + 1" if told_days is None else f"{told_days:.8g}"
        return self._in_units(days, days_a_unit)

    def clauses(self, labels: Mapping[str, str] | None) -> str:
        return self._select(
            _short(f"string_agg({_label(labels)}, '; ' ORDER BY {_EARLIEST_FIRST})")
        )

    def in_order(self, labels: Mapping[str, str] | None, *, newest_first: bool) -> str:
        order = _LATEST_FIRST if newest_first else _EARLIEST_FIRST
        return self._select(f"list({_label(labels)} ORDER BY {order})")

    def pick(self, labels: Mapping[str, str] | None, place: int) -> str:
        """The one at a place in time, counted from 0; -1 is the last."""
        order = _LATEST_FIRST if place < 0 else _EARLIEST_FIRST
        skipped = f" OFFSET {place}" if place > 0 else ""
        return self._select(_short(_label(labels)), f"ORDER BY {order} LIMIT 1{skipped}")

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
        shown = _short(_label(labels, "NULL")) if of == "label" else of
        return (
            f"SELECT if(until < {by}, NULL, {shown}) FROM ({told}) WHERE id IN ({_listed(labels)}) "
            f"AND coalesce(since, {by}) <= {by} "
            "ORDER BY since DESC NULLS LAST, until DESC NULLS FIRST, id LIMIT 1"
        )

    def label(self, id_: str, words: str) -> str:
        """Some of a row's words, as long as the row is there."""
        rows = f"SELECT id FROM facts UNION ALL SELECT id FROM {self._source()}"
        return f"SELECT {_short(_literal(words))} FROM ({rows}) WHERE id = {_literal(id_)}"

    def _in_units(self, days: str, days_a_unit: float) -> str:
        return self._select(f"round(({days}) / {days_a_unit}, 1)")

    def _select(self, what: str, then: str = "") -> str:
        return f"SELECT {what} FROM {self._source()} WHERE {self._condition()} {then}".strip()

    def _source(self) -> str:
        rows = ", ".join(f"({_listed(_columns(event))}, 1, 1, NULL)" for event in self.found)
        stored = f"SELECT {_COLUMNS}, {_AMOUNTS} FROM events"
        return f"({stored} UNION ALL VALUES {rows})" if rows else "events"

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


def _columns(event: Event) -> list[str | date | time | None]:
    span = event.span
    words = [event.id, event.subject, event.predicate, event.status]
    clock = event.at and event.at.time()
    return [*words, span.first, span.last, span.best, event.said_at, clock, clock]


def _point(end: str | date, *, by_the_clock: bool) -> str:
    if isinstance(end, str):
        return f"max({_MOMENT if by_the_clock else 'best_day'}) FILTER (id = {_literal(end)})"
    if by_the_clock:
        return f"epoch(TIMESTAMP '{end:%Y-%m-%d %H:%M:%S}') / 86400"
    return _literal(end.date() if isinstance(end, datetime) else end)


def _label(labels: Mapping[str, str] | None, otherwise: str = _CLAUSE) -> str:
    if not labels:
        return otherwise
    cases = " ".join(f"WHEN {_literal(id_)} THEN {_literal(text)}" for id_, text in labels.items())
    return f"CASE id {cases} ELSE {otherwise} END"


def _short(text: str) -> str:
    return f"regexp_replace({text}, '(?s)^(.{{{LONGEST_VALUE - 1}}}).{{2,}}', '\\1…')"


def _listed(values: Iterable[str | date | time | None]) -> str:
    return ", ".join(map(_literal, values))


def _literal(value: str | date | time | None) -> str:
    if value is None:
        return "NULL"
    if isinstance(value, time):
        return f"TIME '{value}'"
    if isinstance(value, date):
        return f"{'TIMESTAMPTZ' if isinstance(value, datetime) else 'DATE'} '{value}'"
    return "'" + value.replace("'", "''").replace("\0", " ") + "'"
