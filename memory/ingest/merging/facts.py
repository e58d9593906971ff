"""Fold a thread's facts into values, each with the span in which it held."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta

from yester.ingest.merging.events import Occurrence, through_anchor
from yester.ingest.merging.tellings import Telling, value_terms
from yester.records.digests import digest
from yester.records.rows import ONE_VALUED
from yester.records.spans import Locale
from yester.store.tables import Record


@dataclass(slots=True)
class Value:
    tellings: list[Telling]
    last_day: date | None = None
    superseded: bool = False

    @property
    def id(self) -> str:
        return digest("fact", min(self.tellings, key=lambda each: each.order).id)

    @property
    def first_day(self) -> date | None:
        """The stated start, else the first day on which it is known to have held."""
        held = (each for each in self.tellings if not each.ended)
        return min(filter(None, map(_start, held)), default=None)

    def record(self, thread: str) -> Record:
        first = self.tellings[0]
        starts = [each.dating.dated for each in self.tellings if _start(each) == self.first_day]
        return {
            "id": self.id,
            "subject": first.subject,
            "attribute": first.attribute,
            "value": first.predicate,
            "kind": first.kind,
            "first_day": self.first_day,
            "last_day": self.last_day,
            "dated": "stated" if "stated" in starts else next(iter(starts), first.dating.dated),
            "reason": next((each.reason for each in reversed(self.tellings) if each.reason), None),
            "superseded": self.superseded,
            "thread": thread,
        }

    def is_retold_by(self, telling: Telling) -> bool:
        words = value_terms(telling.predicate)
        return any(
            each.id == telling.links.parent_id
            or (each.family == telling.family and value_terms(each.predicate) == words)
            for each in (self.tellings[0], *reversed(self.tellings))
        )

    def is_ended_by(self, telling: Telling) -> bool:
        if _is_to_come(telling) or all(map(_is_to_come, self.tellings)):
            return False
        return any(
            each.id == telling.links.replaced_id or each.family == telling.family
            for each in self.tellings
        )

    def is_named_by(self, ending: Telling) -> bool:
        """ "I used to live in Leeds" ends Leeds, and not the home of today."""
        own, named = (value_terms(each.predicate) for each in (self.tellings[0], ending))
        is_alike = ending.kind not in ONE_VALUED or own <= named or named <= own
        return self.is_retold_by(ending) or (is_alike and self.is_ended_by(ending))

    def retire(self, successor: Telling) -> None:
        """It held until its successor began, and at least as long as it was said to."""
        self.superseded = True
        began = _start(successor)
        eve = began - timedelta(days=1) if began and began > date.min else None
        self.last_day = max(filter(None, [eve, *map(_held_on, self.tellings)]), default=None)


def fold(thread: list[Telling], events: Sequence[Occurrence], locale: Locale) -> list[Value]:
    """The values of a thread that is given in the order said. Its events end them, or date them."""
    event_of = {each.id: event for event in events for each in event.tellings}
    thread = [_dated(each, event_of, locale) for each in thread]
    values: list[Value] = []
    holding: list[Value] = []
    bearing = (each for each in thread if each.kind or each.links.replaced_id)
    for telling in sorted(bearing, key=lambda each: _held_on(each) or date.min):
        if telling.ended:
            _end(values, telling)
            holding = [value for value in holding if not value.superseded]
            continue
        own = next((v for v in holding if telling.kind and v.is_retold_by(telling)), None)
        for value in holding:
            if value is not own and value.is_ended_by(telling):
                value.retire(telling)
        holding = [value for value in holding if not value.superseded]
        if own:
            own.tellings.append(telling)
        elif telling.kind:
            values.append(Value([telling]))
            holding.append(values[-1])
    return values


def _dated(telling: Telling, event_of: Mapping[str, Occurrence], locale: Locale) -> Telling:
    event = event_of.get(telling.id)
    dating = event.dating if event else through_anchor(telling, event_of, locale)
    return replace(telling, dating=dating) if dating and dating.span.days else telling


def _end(values: list[Value], ending: Telling) -> None:
    """A value that was never told while it held is kept, with an open start."""
    value = next((each for each in reversed(values) if each.is_named_by(ending)), None)
    if value is None:
        values.append(value := Value([]))
    if not value.superseded:
        value.retire(ending)
    value.tellings.append(ending)


def _start(telling: Telling) -> date | None:
    span, guessed = telling.dating.span, telling.dating.precision == "about"
    return (span.best if guessed else span.first) or _held_on(telling)


def _held_on(telling: Telling) -> date | None:
    """The latest day by which the telling shows the value to hold."""
    span = telling.dating.span
    if _is_to_come(telling):
        return span.first
    if telling.dating.ongoing and telling.said_on:
        return telling.said_on
    return min(filter(None, (span.last, telling.said_on)), default=span.first)


def _is_to_come(telling: Telling) -> bool:
    """Like a plan, a value that is announced does not take effect because its date has passed."""
    first = telling.dating.span.first
    return bool(first and telling.said_on and first > telling.said_on)
