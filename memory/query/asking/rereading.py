"""When no row fits, the question is put to the turns, and the grammar dates what is found."""

from collections.abc import Iterator, Sequence
from datetime import date
from typing import Any, NamedTuple

import numpy as np

from yester.dates import spot_phrases
from yester.ingest.merging.tellings import date_columns
from yester.ingest.pasted import is_marked_pasted
from yester.ingest.resolving import Dating, date_row
from yester.language.sentences import split_sentences
from yester.language.stems import stems
from yester.language.terms import plain_words
from yester.models.verifier import Scene
from yester.query.asking.matching import LIKELY, Match, Search
from yester.query.search.archive import Archive
from yester.query.search.ledger import Candidate
from yester.records.results import Receipt
from yester.records.rows import EventRow, Status
from yester.records.spans import Span
from yester.records.transcript import Turn
from yester.store.rows import as_event

EXTRACTOR = "reread"
"""What the receipt of a sentence that was found this way names as its extractor."""
SURE = 0.8
"""No extractor took the sentence for an event, so it takes more."""
_TURNS, _SENTENCES, _PHRASES = 6, 4, 3
_SHARED_WORK = {"we", "you", "our"}


class _Sentence(NamedTuple):
    place: int
    turn: Turn
    previous: Turn | None
    start: int
    end: int

    @property
    def text(self) -> str:
        return self.turn.text[self.start : self.end]

    @property
    def receipt(self) -> Receipt:
        return Receipt.of(self.turn, self.start, self.end, EXTRACTOR, "1")

    @property
    def scene(self) -> Scene:
        return Scene.of(self.turn, self.start, self.end, self.previous)


def reread(
    search: Search, settled: Sequence[Candidate], *, planned: bool = False, lead: str = ""
) -> list[Match]:
    """The sentences that tell the claim, apart from those of `settled` rows."""
    archive, claim = search.archive, lead + search.claim
    taken = [(archive.turn(archive.of_ledger_turn[c.turn]).id, c.start, c.end) for c in settled]
    sentences = _likeliest(search, taken + archive.ledger.corrected)
    matches = []
    for sentence, support in zip(
        sentences, search.verify([(each.scene, claim) for each in sentences]), strict=True
    ):
        status: Status = "planned" if planned and support.planned > support.told else "happened"
        if (chance := support.planned if status == "planned" else support.told) >= SURE:
            matches.append(Match(_dated(search, sentence, status), chance, support))
    return matches


def redated(search: Search, match: Match) -> Match:
    """A row with no date of its own may have one in a sentence beside it."""
    row = match.candidate
    if row.found or row.told_as != "happened":
        return match
    dated = _dated(search, _of_row(search.archive, row), "happened")
    return match._replace(candidate=dated) if dated.dated == "stated" and dated.best_day else match


def first_mention(search: Search) -> Candidate | None:
    """The likeliest sentence that speaks of the claim at all, dated to the day said."""
    sentences = _likeliest(search, [])
    supports = search.verify([(each.scene, search.claim) for each in sentences])
    pairs = zip(sentences, supports, strict=True)
    found = next((each for each, support in pairs if support.untold < 1 - LIKELY), None)
    if not found or not found.turn.said_at:
        return None
    dating = Dating(Span.day(found.turn.said_at.date()), "day", "implied")
    return _candidate(found, found, None, "happened", dating)


def on_day(archive: Archive, row: Candidate, day: date) -> Candidate:
    """One day of a routine, as a plan."""
    own = _of_row(archive, row)
    return _candidate(own, own, row.time_phrase, "planned", Dating(Span.day(day), "day", "stated"))


def _of_row(archive: Archive, row: Candidate) -> _Sentence:
    place = archive.of_ledger_turn[row.turn]
    return _Sentence(place, archive.turn(place), archive.turn_before(place), row.start, row.end)


def _likeliest(search: Search, taken: list[tuple[str, int, int]]) -> list[_Sentence]:
    """By their turn, and by how much of the claim they hold themselves."""
    archive, scores = search.archive, search.ranking.turns
    # An assistant's words are about someone's life only where they report shared work.
    if _SHARED_WORK.isdisjoint(plain_words(search.claim)):
        scores = np.where(archive.is_persons, scores, -np.inf)
    places = [at for at in np.argsort(-scores)[:_TURNS].tolist() if np.isfinite(scores[at])]
    sentences = [
        each
        for place in places
        for each in _sentences(place, archive.turn(place), archive.turn_before(place))
        if not any(id_ == each.turn.id and a < each.end and each.start < b for id_, a, b in taken)
    ]
    words = search.query.words

    def likelihood(sentence: _Sentence) -> float:
        said = set(stems(plain_words(sentence.text)))
        share = sum(not said.isdisjoint(word.stems) for word in words) / max(1, len(words))
        return float(archive.blended(scores[sentence.place], share))

    return sorted(sentences, key=likelihood, reverse=True)[:_SENTENCES]


def _sentences(place: int, turn: Turn, previous: Turn | None) -> Iterator[_Sentence]:
    for start, end in split_sentences(turn.text):
        if not is_marked_pasted(turn, start, end):
            yield _Sentence(place, turn, previous, start, end)


def _dated(search: Search, sentence: _Sentence, status: Status) -> Candidate:
    """With the nearest time words that the verifier gives to this event, and not to another."""
    options = list(_time_words(sentence))[:_PHRASES]
    supports = search.verify([(each.scene, f"{search.claim} {words}") for each, words in options])
    fitting = (
        option
        for option, support in zip(options, supports, strict=True)
        if (support.planned if status == "planned" else support.told) >= LIKELY
    )
    quoted, phrase = next(fitting, (sentence, None))
    turn = sentence.turn
    words: dict[str, Any] = {"subject": turn.speaker, "predicate": sentence.text, "quote": quoted.text}
    dating = date_row(
        EventRow(**words, turn=0, time_phrase=phrase, status=status, revises=False),
        quoted.receipt,
        said_on=turn.said_at and turn.said_at.date(),
        tense="future" if status == "planned" else "past",
        date_order=search.archive.ledger.date_order,
    )
    return _candidate(sentence, quoted, phrase, status, dating)


def _time_words(sentence: _Sentence) -> Iterator[tuple[_Sentence, str]]:
    """Those of the sentence, else of its neighbours, each with a passage that spans both."""
    text = sentence.turn.text
    spans = split_sentences(text)
    own = [at for at, (a, b) in enumerate(spans) if a < sentence.end and sentence.start < b]
    for at in (*own, own[0] - 1, own[-1] + 1, own[0] - 2) if own else ():
        if 0 <= at < len(spans):
            start, end = spans[at]
            wide = sentence._replace(start=min(start, sentence.start), end=max(end, sentence.end))
            yield from (
                (wide, text[start + a : start + b]) for a, b in spot_phrases(text[start:end])
            )


def _candidate(
    sentence: _Sentence, quoted: _Sentence, phrase: str | None, status: Status, dating: Dating
) -> Candidate:
    turn, id_ = sentence.turn, f"{sentence.turn.id}:{sentence.start}"
    words = {"subject": turn.speaker, "predicate": sentence.text, "quote": quoted.text}
    shared = {**words, **date_columns(dating), "id": id_, "status": status, "time_phrase": phrase}
    event = as_event({**shared, "said_at": turn.said_at, "mention_id": id_}, {id_: quoted.receipt})
    said_on = turn.said_at and turn.said_at.date()
    own = {"row_id": id_, "type": "event", "speaker": turn.speaker, "said_on": said_on, "times": 1}
    fields = {**shared, **own, "start": quoted.start, "end": quoted.end, "found": event}
    return Candidate._make(map(fields.get, Candidate._fields))
