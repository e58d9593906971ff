"""When no row fits, the question is put to the turns, and the grammar dates what is found."""

from collections.abc import Iterator, Sequence
from datetime import date
from itertools import chain, islice
from typing import Any, NamedTuple

import numpy as np

from yester.dates import find_durations, spot_phrases
from yester.ingest.merging.tellings import date_columns
from yester.ingest.pasted import may_be_anothers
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
SURE = 0.65
"""No extractor took the sentence for an event, so it takes more."""
_TURNS, _SENTENCES, _PHRASES = 6, 4, 4
_WIDENED, _WIDEST, _STORY_TURNS = 2, 400, 4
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

    def is_free(self, taken: list[tuple[str, int, int]]) -> bool:
        return not any(
            id_ == self.turn.id and a < self.end and self.start < b for id_, a, b in taken
        )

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
    taken += archive.ledger.corrected
    sentences = _likeliest(search, taken)
    for some in (sentences, _widened(sentences[:_WIDENED], taken)):
        matches = []
        supports = search.verify([(each.scene, claim) for each in some])
        for sentence, support in zip(some, supports, strict=True):
            status: Status = "planned" if planned and support.ahead > support.told else "happened"
            if (chance := support.ahead if status == "planned" else support.told) >= SURE:
                matches.append(Match(_dated(search, sentence, status, lead), chance, support))
        if matches or settled:
            break
    return matches


def _widened(sentences: list[_Sentence], taken: list[tuple[str, int, int]]) -> list[_Sentence]:
    """ "I got a puppy. Her name is Coco" tells in two sentences how Coco was got."""
    wider = (
        each._replace(start=spans[-1][0])
        for each in sentences
        if (spans := split_sentences(each.turn.text[: each.start]))
    )
    return [each for each in wider if each.is_free(taken) and each.end - each.start <= _WIDEST]


def redated(search: Search, match: Match, *, lead: str) -> Match:
    """A row with no date of its own may have one in a sentence beside it."""
    row = match.candidate
    if row.found or row.told_as != "happened":
        return match
    dated = _dated(search, _of_row(search.archive, row), "happened", lead)
    return match._replace(candidate=dated) if dated.dated == "stated" and dated.best_day else match


def first_mention(search: Search) -> Candidate | None:
    """The likeliest sentence that speaks of the claim at all, dated to the day said."""
    sentences = _likeliest(search, [])
    supports = search.verify([(each.scene, search.claim) for each in sentences])
    pairs = zip(sentences, supports, strict=True)
    # The verb of saying is the one word that the sentence need not have.
    matter = [word.stems for word in search.query.words if search.query.words[1:]]
    found = next(
        (s for s, support in pairs if support.untold < 1 - LIKELY or _lacks(s, matter) == 1), None
    )
    if not found or not found.turn.said_at:
        return None
    dating = Dating(Span.day(found.turn.said_at.date()), "day", "implied")
    return _candidate(found, found, None, "happened", dating)


def _lacks(sentence: _Sentence, words: Sequence[frozenset[str]]) -> int:
    said = set(stems(plain_words(sentence.text)))
    return sum(map(said.isdisjoint, words))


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
        if each.is_free(taken)
    ]
    words = [word.stems for word in search.query.words]

    def likelihood(sentence: _Sentence) -> float:
        share = 1 - _lacks(sentence, words) / max(1, len(words))
        return float(archive.blended(scores[sentence.place], share))

    return sorted(sentences, key=likelihood, reverse=True)[:_SENTENCES]


def _sentences(place: int, turn: Turn, previous: Turn | None) -> Iterator[_Sentence]:
    for start, end in split_sentences(turn.text):
        if not may_be_anothers(turn, start, end):
            yield _Sentence(place, turn, previous, start, end)


class _TimeWords(NamedTuple):
    words: str
    source: _Sentence
    """Spans the event too, if they stand in its turn."""
    scene: Scene


def _dated(search: Search, sentence: _Sentence, status: Status, lead: str) -> Candidate:
    """With the nearest time words that the verifier gives to this event, and not to another."""
    nearby = chain(
        _time_words(sentence, lengths=bool(lead)), _of_the_story(search.archive, sentence)
    )
    options = list(islice(nearby, _PHRASES))
    supports = search.verify([(each.scene, f"{search.claim} {each.words}") for each in options])
    fitting = (
        option
        for option, support in zip(options, supports, strict=True)
        if (support.ahead if status == "planned" else support.told) >= LIKELY
    )
    phrase, quoted, _ = next(fitting, (None, sentence, None))
    turn = sentence.turn
    words: dict[str, Any] = {
        "subject": turn.speaker,
        "predicate": sentence.text,
        "quote": quoted.text,
    }
    dating = date_row(
        EventRow(**words, turn=0, time_phrase=phrase, status=status, revises=False),
        quoted.receipt,
        said_on=quoted.turn.said_at and quoted.turn.said_at.date(),
        tense="future" if status == "planned" else "past",
        locale=search.archive.ledger.locale,
    )
    return _candidate(sentence, quoted, phrase, status, dating)


def _time_words(sentence: _Sentence, *, lengths: bool) -> Iterator[_TimeWords]:
    """Those of the sentence, else of its neighbours. With `lengths`, "for two years" is a start."""
    text = sentence.turn.text
    spans = split_sentences(text)
    own = [at for at, (a, b) in enumerate(spans) if a < sentence.end and sentence.start < b]
    for at in (*own, own[0] - 1, own[-1] + 1, own[0] - 2) if own else ():
        if 0 <= at < len(spans):
            start, end = spans[at]
            wide = sentence._replace(start=min(start, sentence.start), end=max(end, sentence.end))
            said = text[start:end]
            found = [said[a:b] for a, b in spot_phrases(said)]
            if lengths and not found:
                found = [
                    f"for {each.text}"
                    for each in find_durations(said)
                    if f"for {each.text}" in said
                ]
            yield from (_TimeWords(words, wide, wide.scene) for words in found)


def _of_the_story(archive: Archive, sentence: _Sentence) -> Iterator[_TimeWords]:
    """Friends tell one story over several turns, and date it once, at its start."""
    for place in range(sentence.place - 1, max(-1, sentence.place - 1 - _STORY_TURNS), -1):
        turn = archive.turn(place)
        if turn.name and (turn.session_id, turn.name) == (
            sentence.turn.session_id,
            sentence.turn.name,
        ):
            for earlier in _sentences(place, turn, None):
                scene = Scene(turn.speaker, f"{earlier.scene.focus} {sentence.scene.focus}")
                for start, end in spot_phrases(earlier.text):
                    yield _TimeWords(earlier.text[start:end], earlier, scene)


def _candidate(
    sentence: _Sentence, quoted: _Sentence, phrase: str | None, status: Status, dating: Dating
) -> Candidate:
    turn, id_ = sentence.turn, f"{sentence.turn.id}:{sentence.start}"
    words = {"subject": turn.speaker, "predicate": sentence.text, "quote": quoted.text}
    shared = {**words, **date_columns(dating), "id": id_, "status": status, "time_phrase": phrase}
    receipts = {id_: quoted.receipt} | ({} if quoted.turn == turn else {"own": sentence.receipt})
    event = as_event({**shared, "said_at": turn.said_at, "mention_id": id_}, receipts)
    said_on = turn.said_at and turn.said_at.date()
    own = {"row_id": id_, "type": "event", "speaker": turn.speaker, "said_on": said_on, "times": 1}
    fields = {**shared, **own, "start": quoted.start, "end": quoted.end, "found": event}
    return Candidate._make(map(fields.get, Candidate._fields))
