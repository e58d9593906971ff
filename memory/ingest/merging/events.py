"""Fold a thread of linked tellings, in the order said, into its events."""

from dataclasses import dataclass, replace
from datetime import date

from yester.dates import TimeReading, read_phrase
from yester.ingest.merging.pairing import dates_fit, may_follow
from yester.ingest.merging.tellings import Telling, date_columns
from yester.ingest.resolving import Dating
from yester.language.terms import content_words
from yester.records.digests import digest
from yester.records.mentions import Extent
from yester.records.rows import Status
from yester.records.spans import Locale, Span
from yester.store.tables import Record

LONGEST_ANCHOR_CHAIN = 12
_FULL_WORDS = 3


@dataclass(slots=True)
class Occurrence:
    """An event as its tellings so far have it."""

    tellings: list[Telling]
    status: Status
    dating: Dating
    dated_by: Telling
    lead: Telling
    """The telling whose words name the event."""
    corrected: Dating | None = None
    """The date that a correction replaced."""

    @classmethod
    def of(cls, telling: Telling) -> "Occurrence":
        return cls([telling], telling.status, telling.dating, telling, telling)

    @property
    def id(self) -> str:
        return digest("event", self.tellings[0].id)

    def record(self) -> Record:
        return {
            "id": self.id,
            "subject": self.lead.subject,
            "predicate": self.lead.predicate,
            "status": self.status,
            **date_columns(self.dating),
            "time_phrase": self.dated_by.time_phrase,
            "time_words": self.dated_by.time_words,
            **self._extent()._asdict(),
            "mention_id": self.dated_by.id,
        }

    def take(self, telling: Telling, locale: Locale) -> bool:
        """Add a later telling, unless the event as a whole is at odds with it."""
        if not may_follow(self.status, telling) or self._is_unlike(telling):
            return False
        if telling.revises and telling.dating.dated == "stated":
            self._revise(telling, locale)
        elif self._fits(self.dating, telling):
            self._redate(telling)
        elif not telling.amends and not any(self._fits(each, telling) for each in self._others()):
            return False
        self.status = "cancelled" if telling.links.bearing == "calls off" else telling.status
        self.tellings.append(telling)
        self.lead = max(self.lead, telling, key=_fullness)
        return True

    def apply_pins(self) -> None:
        for telling in self.tellings:
            if telling.pin:
                self.status = telling.pin[0]
                # A pin that changes only the status leaves the date to all the tellings.
                if telling.pin[1].span != telling.dating.span or telling is self.dated_by:
                    self.dating, self.dated_by = telling.pin[1], telling

    def _extent(self) -> Extent:
        """A retelling that gives no number keeps the one that was given."""
        told = (each.extent for each in reversed(self.tellings) if each.extent != Extent())
        return next(told, Extent())

    def _others(self) -> list[Dating]:
        """Dates by which a retelling may still know the event."""
        pin = self.dated_by.pin
        return [each for each in (self.corrected, pin and pin[1]) if each]

    def _is_unlike(self, telling: Telling) -> bool:
        """A bare "bought a bike" must not join the red one to the blue one."""
        unlike = telling.links.unlike_ids
        return bool(unlike) and any(each.id in unlike for each in self.tellings)

    def _fits(self, dating: Dating, telling: Telling) -> bool:
        first_told = next(
            (each for each in self.tellings if each.status == self.status), self.tellings[-1]
        )
        return dates_fit(self.status, dating, first_told.said_on, telling)

    def _revise(self, telling: Telling, locale: Locale) -> None:
        reading = _read(telling, locale, near=self.dating.span.best)
        if self.status == telling.status == "happened":
            self.corrected = self.dating
        self.dating = Dating.of(reading) if reading and reading.span.days else telling.dating
        self.dated_by = telling
        first = self.tellings[0]
        by_then = Span(last=first.said_on if first.status == "happened" else None)
        if self.dating.span.days and self.dating.span.overlaps(by_then):
            self.dating = self.dating._replace(span=_intersect(self.dating.span, by_then))

    def _redate(self, telling: Telling) -> None:
        told = telling.dating
        if telling.revises and self.status == "planned" and telling.status != "cancelled":
            # Put off with no new date: the old one no longer holds.
            self.dating, self.dated_by = told, telling
        elif self.status == telling.status:
            self._tighten(telling)
        elif telling.status == "happened":
            self._confirm(telling)

    def _confirm(self, telling: Telling) -> None:
        """What happened is dated by its own words, and by the plan where they allow it."""
        told, plan = telling.dating, self.dating
        bound = told.span if told.dated == "stated" else Span(last=telling.said_on)
        if plan.precision == "range" and plan.span.last == told.span.best:
            # "Got back on Tuesday" confirms the whole trip.
            return
        if _looseness(plan) < _looseness(told) and plan.span.days and plan.span.overlaps(bound):
            self.dating = plan._replace(span=_intersect(plan.span, bound))
        else:
            self.dating, self.dated_by = told, telling

    def _tighten(self, telling: Telling) -> None:
        tight, loose = self.dating, telling.dating
        if _looseness(loose) < _looseness(tight):
            tight, loose, self.dated_by = loose, tight, telling
        # "Just" and "recently" are guesses at the start, but the day said is a true end.
        bound = loose.span if loose.dated == "stated" else Span(last=loose.span.last)
        if tight.span.overlaps(bound):
            tight = tight._replace(span=_intersect(tight.span, bound))
        self.dating = tight


def fold(thread: list[Telling], locale: Locale) -> list[Occurrence]:
    """The thread's events. Each round dates the tellings whose anchors the last round dated."""
    anchored: dict[str, Dating] = {}
    for _ in range(LONGEST_ANCHOR_CHAIN + 1):
        event_of = _fold_once(thread, anchored, locale)
        found = {
            telling.id: dating
            for telling in thread
            if (dating := _through_anchor(telling, event_of, locale))
        }
        if anchored | found == anchored:
            break
        anchored |= found
    return [event_of[each.id] for each in thread if event_of[each.id].tellings[0].id == each.id]


def _fold_once(
    thread: list[Telling], anchored: dict[str, Dating], locale: Locale
) -> dict[str, Occurrence]:
    event_of: dict[str, Occurrence] = {}
    events = []
    for told in thread:
        telling = replace(told, dating=anchored[told.id]) if told.id in anchored else told
        if telling.links.bearing == "revises":
            telling = replace(telling, revises=True)
        parent = telling.links.parent_id or ""
        if parent in event_of and event_of[parent].take(telling, locale):
            event_of[telling.id] = event_of[parent]
        else:
            event_of[telling.id] = Occurrence.of(telling)
            events.append(event_of[telling.id])
    for event in events:
        event.apply_pins()
    return event_of


def _through_anchor(
    telling: Telling, event_of: dict[str, Occurrence], locale: Locale
) -> Dating | None:
    target = event_of.get(telling.links.anchor_id or "")
    if not target or target is event_of[telling.id] or not target.dating.span.days:
        return None
    reading = _read(telling, locale)
    if not reading or not reading.anchor:
        return None
    span, precision = reading.anchor.apply(target.dating.span)
    # What was told as past cannot follow from an event that is still to come.
    bound = Span(last=telling.said_on) if telling.status == "happened" else Span()
    if not span.overlaps(bound):
        return None
    return Dating(_intersect(span, bound), precision, target.dating.dated, reading.ongoing)


def _read(telling: Telling, locale: Locale, near: date | None = None) -> TimeReading | None:
    phrase, said_on = telling.time_words or telling.time_phrase or "", telling.said_on
    return read_phrase(phrase, said_on=said_on, tense=telling.tense, near=near, **locale._asdict())


def _looseness(dating: Dating) -> tuple[bool, bool, bool, int]:
    days = dating.span.days
    return dating.dated == "undated", days is None, dating.dated != "stated", days or 0


def _intersect(span: Span, bound: Span) -> Span:
    first = max(filter(None, (span.first, bound.first)), default=None)
    last = min(filter(None, (span.last, bound.last)), default=None)
    return Span.of(first, last, span.best)


def _fullness(telling: Telling) -> tuple[bool, bool, int]:
    weight = min(_FULL_WORDS, len(content_words(telling.predicate)))
    return not telling.amends and telling.status != "denied", telling.status == "happened", weight
