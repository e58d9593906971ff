"""A question as what is searched for: words, a vector, people and a period."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

import numpy as np

from yester.dates import find_dates
from yester.language.lexicon import rarity
from yester.language.terms import content_words, plain_words
from yester.models.embedding import Embedder
from yester.models.embedding.interface import unit_vectors
from yester.query.search.ledger import Ledger
from yester.query.search.postings import forms
from yester.records.spans import Span

_MOST_WORDS = 32
_RECENT_TURNS = 4
_RECENT_CHARACTERS = 1000
_CLEAR_RARITY = 1.0
"""A message whose words are together this rare needs no help from the turns before it."""
_ABOUT_THE_REPLY = re.compile(
    r"\b(?:you(?:['’]ve| had| have)? (?:\w+ed|said|told|gave|wrote|made|did|sent|found|ran)"
    r"|did you|your \w+|remind me|(?:previous|earlier|last|our) (?:chat|conversation|discussion)"
    r"|we (?:discussed|talked|decided))\b",
    re.IGNORECASE,
)


@dataclass(frozen=True, slots=True)
class Word:
    text: str
    stems: frozenset[str]
    weight: float


@dataclass(frozen=True, slots=True)
class Query:
    words: list[Word]
    texts: dict[str, float]
    """What is embedded, each with its share of the vector."""
    people: list[str]
    periods: list[Span]
    is_about_a_reply: bool

    def vector(self, embedder: Embedder) -> np.ndarray:
        mixed: np.ndarray = unit_vectors(
            [list(self.texts.values()) @ embedder.embed(list(self.texts))]
        )[0]
        return mixed


def read_query(question: str, recent: Sequence[str], ledger: Ledger, today: date) -> Query:
    """The vaguer the question, the more the `recent` turns steer it."""
    said = plain_words(question)
    people = [name for name in ledger.people if ledger.people[name] in said]
    names = {word for name in people for word in plain_words(name)}
    phrases = find_dates(
        question, said_at=today, date_order=ledger.locale.date_order, timezone=ledger.zone
    )
    timeless = {word for phrase in phrases for word in plain_words(phrase.text)}
    weights = {
        word: 0.3 if word in timeless else 1.0
        for word in content_words(question)
        if word not in names
    }
    kept = [piece for piece in question.split() if names.isdisjoint(plain_words(piece))]
    own = " ".join(kept) or question
    texts = {own: 1.0}
    if steering := " ".join(
        text[-_RECENT_CHARACTERS:] for text in recent[: -_RECENT_TURNS - 1 : -1]
    ):
        share = max(0.25, 1 - sum(map(rarity, weights)) / (2 * _CLEAR_RARITY))
        texts = {own: 1 - share, steering: share}
        weights = dict.fromkeys(content_words(steering), share) | weights
    chosen = sorted(weights, key=lambda word: -weights[word] * rarity(word))[:_MOST_WORDS]
    words = [Word(w, forms(w), weights[w]) for w in chosen]
    periods = [Span.of(p.span.first, today) if p.onset else p.span for p in phrases]
    return Query(words, texts, people, periods, bool(_ABOUT_THE_REPLY.search(question)))
