"""Credit for a word that a row says in another way: "purchased" for "bought"."""

from collections.abc import Sequence

import numpy as np

from yester.ingest.merging.gist import verbs_alike
from yester.language.lexicon import lemma, rarity, readings
from yester.language.synonyms import related
from yester.language.terms import content_words, term
from yester.query.asking.descriptions import Term
from yester.query.asking.ledger import Telling
from yester.query.asking.words import listed
from yester.query.search.words import WordVectors

UNRELATED = 0.45
SAME = 0.75
"""Cosines of two words at which the credit starts, and at which it is whole."""
MOST_CREDIT = 0.9
LISTED_CREDIT = 0.75

_AKIN = 0.42
_PARTICULAR = 0.45
_SETTLED = 0.75
_COMPARED_ROWS = 3
_COMPARED_WORDS = 6


def credited(
    vectors: WordVectors, terms: Sequence[Term], tellings: Sequence[Telling], credits: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """`credits` has a line for each term and a column for each telling, the best first.

    Also marks the near twins: rows with a thing like the one named, such as a
    mandolin for a banjo, where that one is nowhere near.
    """
    credits, twins = credits.copy(), np.zeros(len(tellings), bool)
    asked = {term(each.word) for each in terms}
    is_settled = bool(tellings) and all(
        credit >= _SETTLED or each.is_hint or not _has_meaning(each)
        for each, credit in zip(terms, credits[:, 0], strict=True)
    )
    unlisted = {}
    for column, telling in enumerate(tellings):
        spare = [lemma(w) for w in content_words(telling.text) if term(w) not in asked]
        for line, each in enumerate(terms):
            if credits[line, column] >= MOST_CREDIT or each.is_name or not spare:
                continue
            if credit := _listed_credit(each, spare):
                credits[line, column] = max(credits[line, column], credit)
            elif column < _COMPARED_ROWS and not is_settled and _has_meaning(each):
                unlisted[line, column] = [lemma(each.word), *_comparable(each, spare)]
    # All at once, since the embedder then uses every core.
    vectors.of([word for words in unlisted.values() for word in words])
    for (line, column), words in unlisted.items():
        each, cosine = terms[line], _closest(vectors.of(words))
        is_thing = not (each.is_verb or each.is_hint) and rarity(each.word) >= _PARTICULAR
        twins[column] |= is_thing and not credits[line, column] and _AKIN <= cosine < SAME
        credit = MOST_CREDIT * min(1.0, (cosine - UNRELATED) / (SAME - UNRELATED))
        credits[line, column] = max(credits[line, column], credit)
    return credits, twins


def _listed_credit(each: Term, spare: list[str]) -> float:
    own, others = term(each.word), [term(word) for word in spare]
    if each.is_verb and any(verbs_alike(own, other) for other in others[:3]):
        return MOST_CREDIT
    is_clipped = any(
        len(word) > 4 and each.word.startswith(word) and not readings(word) for word in spare
    )
    is_clipped |= (
        any(len(other) > 4 and (own.startswith(other) or other.startswith(own)) for other in others)
        and len(own) > 4
    )
    near = related("groups").get(own, frozenset()) - {term(word) for word in listed("light")}
    return LISTED_CREDIT if is_clipped or not near.isdisjoint(others) else 0.0


def _comparable(each: Term, spare: list[str]) -> list[str]:
    """An embedder finds opposites close: "buy" and "sell"."""
    opposites = related("opposites").get(term(each.word), frozenset())
    return [word for word in spare[:_COMPARED_WORDS] if term(word) not in opposites]


def _closest(vectors: np.ndarray) -> float:
    """The cosine of the first word with the closest of the others."""
    return float((vectors[1:] @ vectors[0]).max(initial=0))


def _has_meaning(each: Term) -> bool:
    return each.word.isalpha() and lemma(each.word) not in listed("light")
