"""Fold a thread of linked tellings, in the order said, into its events."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import date, timedelta

from yester.dates import TimeReading, is_bare_weekday, read_phrase
from yester.ingest.merging.pairing import dates_fit, may_follow
from yester.ingest.merging.tellings import Telling, date_columns
from yester.ingest.resolving import Dating, counted_from, intersect, is_told_range
from yester.language.terms import content_words
from yester.records.digests import digest
from yester.records.mentions import Extent
from yester.records.rows import Status
from yester.records.spans import Locale, Span
from yester.store.tables import Record

LONGEST_ANCHOR_CHAIN = 12
_FULL_WORDS = 3
_CLOSE_DAYS = 3
_PUT_OFF = timedelta(2), timedelta(7)
"""Plans move later more often than earlier: by so much for a weekday, and for a day's number."""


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
        telling = self._as_meant(telling, locale)
        if telling.revises and telling.dating.dated == "stated":
            self._revise(telling)
        elif self._fits(self.dating, telling):
            self._redate(telling, locale)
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

    def _as_meant(self, telling: Telling, locale: Locale) -> Telling:
        """With its time words read against this event: "on the 9th", "two days late"."""
        own, told = self.dating, telling.dating
        reading = _read(telling, locale) if own.span.days else None
        if not reading:
            return telling
        if reading.anchor:
            counts_from_this = any(each.id == telling.links.anchor_id for each in self.tellings)
            is_of_plan = reading.anchor.is_of_plan or counts_from_this
            is_open = self.status == "planned" and is_of_plan and not told.span.days
            moved = _moved(telling, own, locale) if is_open else None
            return replace(telling, dating=moved, revises=True) if moved else telling
        near = _near(self, telling, locale) if told.dated == "stated" else None
        if near is None or near.span == told.span:
            return telling
        return replace(
            telling, dating=near, revises=telling.revises or telling.status == "happened"
        )

    def _revise(self, telling: Telling) -> None:
        if self.status == telling.status == "happened":
            self.corrected = self.dating
        self.dating, self.dated_by = telling.dating, telling
        first = self.tellings[0]
        by_then = Span(last=first.said_on if first.status == "happened" else None)
        if self.dating.span.days and self.dating.span.overlaps(by_then):
            self.dating = self.dating._replace(span=intersect(self.dating.span, by_then))

    def _redate(self, telling: Telling, locale: Locale) -> None:
        told = telling.dating
        is_moved = telling.revises or (telling.status == "happened" and _is_unread(telling, locale))
        if is_moved and self.status == "planned" and telling.status != "cancelled":
            # Put off, or done at a time that cannot be read: the old date no longer holds.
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
            self.dating = plan._replace(span=intersect(plan.span, bound))
        else:
            self.dating, self.dated_by = told, telling

    def _tighten(self, telling: Telling) -> None:
        tight, loose = self.dating, telling.dating
        if _looseness(loose) < _looseness(tight):
            tight, loose, self.dated_by = loose, tight, telling
        # "Just" and "recently" are guesses at the start, but the day said is a true end.
        bound = loose.span if loose.dated == "stated" else Span(last=loose.span.last)
        if tight.span.overlaps(bound):
            tight = tight._replace(span=intersect(tight.span, bound))
        self.dating = tight


def fold(thread: list[Telling], locale: Locale) -> list[Occurrence]:
    """The thread's events. Each round dates the tellings whose anchors the last round dated."""
    anchored: dict[str, Dating] = {}
    for _ in range(LONGEST_ANCHOR_CHAIN + 1):
        event_of = _fold_once(thread, anchored, locale)
        found = {
            telling.id: dating
            for telling in thread
            if (dating := through_anchor(telling, event_of, locale))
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


def through_anchor(
    telling: Telling, event_of: Mapping[str, Occurrence], locale: Locale
) -> Dating | None:
    """`event_of` has each telling's event."""
    target = event_of.get(telling.links.anchor_id or "")
    if not target or target is event_of.get(telling.id) or not target.dating.span.days:
        return None
    told = target.dated_by
    lasts = is_told_range(target.dating, told.time_words, told.said_on, locale)
    base, side = target.dating, telling.links.anchor_side
    if lasts and side and (day := base.span.first if side == "start" else base.span.last):
        base = base._replace(span=Span.day(day))
    return _moved(telling, base, locale, lasts=lasts)


def _moved(telling: Telling, base: Dating, locale: Locale, *, lasts: bool = False) -> Dating | None:
    phrase = telling.time_words or telling.time_phrase or ""
    return counted_from(base, phrase, telling.said_on, telling.tense, locale, lasts=lasts)


def _near(event: Occurrence, telling: Telling, locale: Locale) -> Dating | None:
    """The day that "the 9th" or "Thursday" means, if it is the one close to the event's."""
    known, said_on = event.dating.span, telling.said_on
    is_move = telling.revises and telling.status == "planned"
    is_mended = telling.revises and event.status != "planned"
    if not known.best or known.best > date.max - _PUT_OFF[-1]:
        return None
    is_weekday = is_bare_weekday(telling.time_words or "")
    lean = _PUT_OFF[not is_weekday] if is_move else timedelta()
    reading = _read(telling, locale, known.best + lean)
    if not (reading and reading.span.days):
        return None
    if is_move:
        is_meant = reading.span.overlaps(Span(first=said_on))
    elif telling.status == "happened" and not reading.span.overlaps(Span(last=said_on)):
        is_meant = False
    else:
        is_meant = is_mended or (not is_weekday and known.gap(reading.span) <= _CLOSE_DAYS)
    plain = _read(telling, locale)
    return Dating.of(reading) if is_meant and reading != plain else None


def _is_unread(telling: Telling, locale: Locale) -> bool:
    """Whether its time words give no days, and do not say that it was on the same day."""
    if not (telling.time_words and telling.said_on) or telling.dating.span.days:
        return False
    reading, day = _read(telling, locale), Span.day(telling.said_on)
    return not reading or bool(reading.anchor and reading.anchor.apply(day)[0] != day)


def _read(telling: Telling, locale: Locale, near: date | None = None) -> TimeReading | None:
    phrase, said_on = telling.time_words or telling.time_phrase or "", telling.said_on
    return read_phrase(phrase, said_on=said_on, tense=telling.tense, near=near, **locale._asdict())


def _looseness(dating: Dating) -> tuple[bool, bool, bool, int]:
    days = dating.span.days
    return dating.dated == "undated", days is None, dating.dated != "stated", days or 0


def _fullness(telling: Telling) -> tuple[bool, bool, int]:
    weight = min(_FULL_WORDS, len(content_words(telling.predicate)))
    return not telling.amends and telling.status != "denied", telling.status == "happened", weight
