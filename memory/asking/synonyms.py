"""Credit for a word that a row says in another way: "purchased" for "bought"."""

from collections.abc import Sequence

import numpy as np

from yester.asking.descriptions import Term
from yester.asking.ledger import Telling
from yester.asking.words import listed
from yester.search.words import WordVectors
from yester.language.lexicon import lemma
from yester.language.terms import content_words, term
from yester.merging.gist import verbs_alike

UNRELATED, SAME = 0.45, 0.75
"""Cosines of two words at which the credit starts, and at which it is whole."""
MOST_CREDIT = 0.9

_COMPARED_ROWS = 5
_COMPARED_WORDS = 8


def credited(
    vectors: WordVectors, terms: Sequence[Term], tellings: Sequence[Telling], credits: np.ndarray
) -> np.ndarray:
    """`credits` has a line for each term and a column for each telling, the best first."""
    credits = credits.copy()
    asked = {term(each.word) for each in terms}
    is_settled = bool(tellings) and bool((credits[:, 0] >= MOST_CREDIT).all())
    for column, telling in enumerate(tellings):
        spare = [lemma(w) for w in content_words(telling.text) if term(w) not in asked]
        for line, each in enumerate(terms):
            if credits[line, column] >= MOST_CREDIT or each.is_name or not spare:
                continue
            if each.is_verb and any(verbs_alike(term(each.word), term(w)) for w in spare[:3]):
                credits[line, column] = MOST_CREDIT
            elif column < _COMPARED_ROWS and not is_settled and _has_meaning(each):
                credit = _credit(vectors.of([lemma(each.word), *spare[:_COMPARED_WORDS]]))
                credits[line, column] = max(credits[line, column], credit)
    return credits


def _credit(vectors: np.ndarray) -> float:
    """For the first word, by the closest of the others."""
    cosine = float((vectors[1:] @ vectors[0]).max())
    return MOST_CREDIT * min(1.0, max(0.0, (cosine - UNRELATED) / (SAME - UNRELATED)))


def _has_meaning(each: Term) -> bool:
    return each.word.isalpha() and lemma(each.word) not in listed("light")
