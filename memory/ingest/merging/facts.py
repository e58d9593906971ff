"""Fold the tellings of one attribute into its values, each with the span in which it held."""

from dataclasses import dataclass
from datetime import date, timedelta
from itertools import pairwise

from yester.ingest.merging.tellings import FactTelling, value_terms
from yester.records.digests import digest
from yester.store.tables import Record


@dataclass(slots=True)
class Value:
    tellings: list[FactTelling]
    last_day: date | None = None
    superseded: bool = False

    @property
    def id(self) -> str:
        return digest("fact", min(self.tellings, key=lambda each: (each.moment, each.place)).id)

    @property
    def first_day(self) -> date | None:
        """The stated start, else the first day on which it is known to have held."""
        return min(filter(None, map(_start, self.tellings)), default=None)

    def record(self) -> Record:
        first = self.tellings[0]
        starts = [each.dated for each in self.tellings if _start(each) == self.first_day]
        return {
            "id": self.id,
            "subject": first.subject,
            "attribute": first.attribute,
            "value": first.value,
            "kind": first.kind,
            "first_day": self.first_day,
            "last_day": self.last_day,
            "dated": "stated" if "stated" in starts else starts[0],
            "superseded": self.superseded,
            "thread": first.thread,
        }

    def retire(self, successor: "Value") -> None:
        """It held until its successor began, and at least as long as it was said to."""
        self.superseded = True
        began = successor.first_day
        eve = began - timedelta(days=1) if began and began > date.min else None
        self.last_day = max(filter(None, [eve, *map(_held_on, self.tellings)]), default=None)


def fold(thread: list[FactTelling]) -> list[Value]:
    """The values of a thread that is given in the order said."""
    values: list[Value] = []
    for telling in sorted(thread, key=lambda each: _held_on(each) or date.min):
        # "Porto" retells "Porto, Portugal", but "senior engineer" is not "engineer".
        if values and value_terms(telling.value) <= value_terms(values[-1].tellings[0].value):
            values[-1].tellings.append(telling)
        else:
            values.append(Value([telling]))
    begun = [value for value in values if not all(map(_is_to_come, value.tellings))]
    for value, successor in pairwise(begun):
        value.retire(successor)
    return values


def _start(telling: FactTelling) -> date | None:
    guessed = telling.precision == "about"
    return (telling.best_day if guessed else telling.first_day) or _held_on(telling)


def _held_on(telling: FactTelling) -> date | None:
    """The latest day by which the telling shows the value to hold."""
    if _is_to_come(telling):
        return telling.first_day
    if telling.ongoing and telling.said_on:
        return telling.said_on
    return min(filter(None, (telling.last_day, telling.said_on)), default=telling.first_day)


def _is_to_come(telling: FactTelling) -> bool:
    """Like a plan, a value that is announced does not take effect because its date has passed."""
    return bool(telling.first_day and telling.said_on and telling.first_day > telling.said_on)
