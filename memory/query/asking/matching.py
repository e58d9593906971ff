"""Offers the rows and the sentences that a claim may mean, the nearest first."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from typing import NamedTuple

import numpy as np

from yester.dates import read_period
from yester.errors import NotFoundError
from yester.ingest.pasted import may_be_anothers
from yester.language.sentences import split_sentences
from yester.language.stems import stems
from yester.language.terms import plain_words
from yester.models.embedding import Embedder
from yester.models.verifier import Scene
from yester.query.asking.recorded import scene_of
from yester.query.search.archive import Archive
from yester.query.search.ledger import Candidate, best
from yester.query.search.queries import read_query
from yester.query.search.ranking import rank
from yester.records.results import Recap
from yester.records.spans import Span, Tense
from yester.records.transcript import Turn
from yester.store.answers import Scope

Place = tuple[str, int, int]
"""A turn's id, and offsets into it."""

_TURNS = 6
_SHARED_WORK = {"we", "you", "our"}
_QUOTATION = re.compile(r'(?<!\w)["“][^"“”]{40,}+["”]')
_IDS = re.compile(r"\s*(?:[0-9a-f]{20}[\s,]*)+")


@dataclass(frozen=True, slots=True)
class Matcher:
    archive: Archive
    embedder: Embedder
    now: datetime
    recap: Callable[[date | None, date | None], Recap]

    def span_of(self, period: str | None, *, planned: bool = False) -> Span:
        if period is None:
            return Span()
        tense: Tense = "future" if planned else "past"
        locale = self.archive.ledger.locale
        return read_period(period, today=self.now.date(), tense=tense, **locale._asdict())

    def with_ids(self, text: str) -> list[Candidate]:
        """The rows that the text names, if it is one id or a list of them."""
        if not _IDS.fullmatch(text):
            return []
        ledger, ids = self.archive.ledger, re.findall(r"\w+", text)
        rows = ledger.one_of_each_row(ledger.in_rows(Scope.rows_with(ids)))
        if missing := set(ids) - {row.row_id for row in rows}:
            raise NotFoundError(f"There is no event or fact with the id {min(missing)}.")
        return rows


class Sentence(NamedTuple):
    """Or any other stretch of a turn. `place` is the turn's, in the archive."""

    place: int
    turn: Turn
    previous: Turn | None
    start: int
    end: int

    @classmethod
    def of(cls, archive: Archive, row: Candidate) -> "Sentence":
        """The quote of a stored row."""
        place = row.turn
        return cls(place, archive.turn(place), archive.turn_before(place), row.start, row.end)

    @property
    def text(self) -> str:
        return self.turn.text[self.start : self.end]

    @property
    def scene(self) -> Scene:
        if self.turn.work:
            return scene_of(self.turn)
        return Scene.of(self.turn, self.start, self.end, self.previous)

    def is_free(self, taken: Sequence[Place]) -> bool:
        return not any(
            id_ == self.turn.id and a < self.end and self.start < b for id_, a, b in taken
        )


def own_sentences(place: int, turn: Turn, previous: Turn | None) -> Iterator[Sentence]:
    quotations = [each.span() for each in _QUOTATION.finditer(turn.text)]
    for start, end in split_sentences(turn.text):
        quoted = sum(max(0, min(end, b) - max(start, a)) for a, b in quotations)
        is_quoted = turn.role == "user" and 2 * quoted > end - start
        if not (is_quoted or may_be_anothers(turn, start, end)):
            yield Sentence(place, turn, previous, start, end)


class Search:
    """One claim, put to a space."""

    def __init__(self, matcher: Matcher, claim: str) -> None:
        self.archive, self.claim = matcher.archive, claim
        self.query = read_query(claim, (), self.archive.ledger, matcher.now.date())
        self.ranking = rank(self.archive, self.query, matcher.embedder)

    def nearest(self, allowed: np.ndarray) -> np.ndarray:
        """The places of the allowed mentions."""
        scores = self.archive.blended(
            self.ranking.turns[self.archive.ledger.turn], self.ranking.tellings
        )
        places = np.flatnonzero(allowed & self.archive.ledger.visible)
        return places[np.argsort(-scores[places], kind="stable")]

    def taken_by(self, rows: Sequence[Candidate]) -> list[Place]:
        """Their passages, and those that the user has corrected."""
        found = [each for row in rows if row.found for each in row.found.receipts]
        stored = (Sentence.of(self.archive, row) for row in rows if not row.found)
        return [
            *((each.turn_id, each.start, each.end) for each in found),
            *((each.turn.id, each.start, each.end) for each in stored),
            *self.archive.ledger.corrected,
        ]

    def sentences(self, taken: Sequence[Place]) -> list[Sentence]:
        """By their turn, and by how much of the claim they hold themselves."""
        archive, scores = self.archive, self.ranking.turns
        # An assistant's words tell only of shared work.
        if _SHARED_WORK.isdisjoint(plain_words(self.claim)):
            scores = np.where(archive.is_persons | archive.in_projects, scores, -np.inf)
        places = best(scores, _TURNS).tolist()
        sentences = [
            each
            for place in places
            for each in own_sentences(place, archive.turn(place), archive.turn_before(place))
            if each.is_free(taken)
        ]

        def likelihood(sentence: Sentence) -> float:
            share = 1 - self.words_lacking(sentence) / max(1, len(self.query.words))
            return float(archive.blended(scores[sentence.place], share))

        return sorted(sentences, key=likelihood, reverse=True)

    def words_lacking(self, sentence: Sentence) -> int:
        said = set(stems(plain_words(sentence.text)))
        return sum(said.isdisjoint(word.stems) for word in self.query.words)
