"""Events that are in no table: sentences that were dated for one question."""

from datetime import date
from typing import Any

from yester.ingest.merging.tellings import date_columns
from yester.ingest.resolving import Dating, counted_from, date_row, is_told_range
from yester.query.asking.matching import Sentence
from yester.query.asking.wording import span_of
from yester.query.search.archive import Archive
from yester.query.search.ledger import Candidate
from yester.records.results import Receipt
from yester.records.rows import EventRow, Status
from yester.records.spans import Span, Tense
from yester.store.rows import as_event

EXTRACTOR = "reread"
"""What the receipt of a sentence that was found this way names as its extractor."""


def dated_by(
    archive: Archive,
    sentence: Sentence,
    quoted: Sentence,
    phrase: str | None,
    status: Status,
    base: Candidate | None = None,
) -> Candidate:
    """`quoted` holds the time words, which may count from `base`."""
    words: dict[str, Any] = _words(sentence, quoted)
    said_on, locale = quoted.turn.said_at and quoted.turn.said_at.date(), archive.ledger.locale
    tense: Tense = "future" if status == "planned" else "past"
    row = EventRow(**words, turn=0, time_phrase=phrase, status=status, revises=False)
    dating = date_row(row, _receipt(quoted), said_on=said_on, tense=tense, locale=locale)
    if base and phrase:
        known = Dating(span_of(base), "range" if base.precision == "range" else "day", "stated")
        lasts = is_told_range(known, base.time_phrase, base.said_on, locale)
        tense = "future" if base.told_as == "planned" and base.said_on == said_on else tense
        dating = counted_from(known, phrase, said_on, tense, locale, lasts=lasts) or dating
    return _candidate(sentence, quoted, phrase, status, dating)


def on_the_day_said(sentence: Sentence) -> Candidate:
    said_at = sentence.turn.said_at
    dating = (
        Dating(Span.day(said_at.date()), "day", "implied")
        if said_at
        else Dating(Span(), "open", "undated")
    )
    return _candidate(sentence, sentence, None, "happened", dating)


def on_day(archive: Archive, row: Candidate, day: date, status: Status) -> Candidate:
    """One day of a routine, or one end of a range."""
    own, dating = Sentence.of(archive, row), Dating(Span.day(day), "day", "stated")
    return _candidate(own, own, row.time_phrase, status, dating, f":{day}")


def as_one_end(archive: Archive, row: Candidate, *, is_start: bool) -> Candidate:
    """ "Gave up the gym on Monday" is stored as a denial, and yet it ended something."""
    if row.found:
        return row
    if row.status in ("denied", "cancelled"):
        own = Sentence.of(archive, row)
        return dated_by(archive, own, own, row.time_phrase, "happened")
    day = row.first_day if is_start else row.last_day
    is_range = row.precision == "range" and row.status == "happened"
    return on_day(archive, row, day, "happened") if is_range and day else row


def _receipt(sentence: Sentence) -> Receipt:
    return Receipt.of(sentence.turn, sentence.start, sentence.end, EXTRACTOR, "1")


def _words(sentence: Sentence, quoted: Sentence) -> dict[str, str]:
    return {"subject": sentence.turn.speaker, "predicate": sentence.text, "quote": quoted.text}


def _candidate(
    sentence: Sentence,
    quoted: Sentence,
    phrase: str | None,
    status: Status,
    dating: Dating,
    suffix: str = "",
) -> Candidate:
    turn, id_ = sentence.turn, f"{sentence.turn.id}:{sentence.start}{suffix}"
    shared = {
        **_words(sentence, quoted),
        **date_columns(dating),
        "id": id_,
        "status": status,
        "project": turn.project,
        "time_phrase": phrase,
    }
    receipts = {id_: _receipt(quoted)} | ({} if quoted.turn == turn else {"": _receipt(sentence)})
    event = as_event({**shared, "said_at": turn.said_at, "mention_id": id_}, receipts)
    said_on = turn.said_at and turn.said_at.date()
    own = {"row_id": id_, "type": "event", "speaker": turn.speaker, "said_on": said_on, "times": 1}
    fields = {**shared, **own, "start": quoted.start, "end": quoted.end, "found": event}
    return Candidate._make(map(fields.get, Candidate._fields))
