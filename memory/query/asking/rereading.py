"""When no row fits, the question is put to the turns, and the grammar dates what is found."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from yester.dates import spot_phrases
from yester.ingest.merging.tellings import date_columns
from yester.ingest.pasted import is_marked_pasted
from yester.ingest.resolving import date_row
from yester.language.sentences import split_sentences
from yester.language.stems import stems
from yester.language.terms import plain_words
from yester.models.verifier import Scene
from yester.query.asking.matching import LIKELY, Match, Search
from yester.query.search.ledger import Candidate
from yester.records.results import Event, Receipt
from yester.records.rows import EventRow, Status
from yester.records.transcript import Turn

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
    row, archive = match.candidate, search.archive
    if row.found or row.told_as != "happened":
        return match
    place = archive.of_ledger_turn[row.turn]
    sentence = _Sentence(place, archive.turn(place), archive.turn_before(place), row.start, row.end)
    dated = _dated(search, sentence, "happened")
    return match._replace(candidate=dated) if dated.dated == "stated" and dated.best_day else match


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
    return _candidate(search, sentence, quoted, phrase, status)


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
    search: Search, sentence: _Sentence, quoted: _Sentence, phrase: str | None, status: Status
) -> Candidate:
    turn, id_ = sentence.turn, f"{sentence.turn.id}:{sentence.start}"
    receipt = Receipt.of(turn, quoted.start, quoted.end, EXTRACTOR, "1")
    said_on = turn.said_at.date() if turn.said_at else None
    words = {"subject": turn.speaker, "predicate": sentence.text, "quote": quoted.text}
    row = EventRow(**words, turn=0, time_phrase=phrase, status=status, revises=False)
    dating = date_row(
        row,
        receipt,
        said_on=said_on,
        tense="future" if status == "planned" else "past",
        date_order=search.archive.ledger.date_order,
    )
    shared = {**words, "id": id_, "status": status, **date_columns(dating)}
    event = Event.model_validate(
        {
            **shared,
            "span": dating.span,
            "time_phrase": phrase,
            "said_at": turn.said_at,
            "receipts": [receipt],
        }
    )
    own = {"row_id": id_, "type": "event", "speaker": turn.speaker, "said_on": said_on}
    fields = {**shared, **own, "start": quoted.start, "end": quoted.end, "found": event}
    return Candidate._make(map(fields.get, Candidate._fields))
