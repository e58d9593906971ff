"""The verifier's pairs that a history gives: all the true ones, and the hardest false ones."""

import re
from collections.abc import Iterator
from random import Random

import numpy as np

from training.histories import History
from training.labelled import Pair
from training.turns import Labelled
from yester.language.sentences import split_sentences
from yester.models.embedding import Embedder
from yester.models.verifier import Scene
from yester.models.verifier.scenes import BEFORE_A_TELLING

_NEAREST, _DRAWN_FROM = 3, 12
_UNRELATED = 14
_WHOLE_SENTENCE_SHARE, _THIRD_PERSON_SHARE = 0.3, 0.06
_FIRST_PERSON = re.compile(r"\bI\b(?!['’])")

Passage = tuple[Labelled, int, int]


def pairs_of(history: History, embedder: Embedder, random: Random) -> Iterator[Pair]:
    passages = {
        n: (each, clause.start, clause.end) for n, (each, clause) in history.clauses.items()
    }
    passages |= {-n: passage for n, passage in enumerate(_idle_sentences(history), 1)}
    texts = [each.turn.text[start:end] for each, start, end in passages.values()]
    vectors = dict(zip(passages, embedder.embed(texts), strict=True))
    found: list[tuple[Scene, str | Scene, str]] = [
        *_supports(history, passages, vectors, embedder, random),
        *_relations(history, passages, vectors),
    ]
    return (Pair(*each, f"histories-{history.source}", history.is_held_out) for each in found)


def _idle_sentences(history: History) -> Iterator[Passage]:
    for each in history.turns:
        for start, end in split_sentences(each.turn.text):
            if not any(start < clause.end and clause.start < end for clause in each.clauses):
                yield each, start, end


def _supports(
    history: History,
    passages: dict[int, Passage],
    vectors: dict[int, np.ndarray],
    embedder: Embedder,
    random: Random,
) -> Iterator[tuple[Scene, str, str]]:
    claims = list(history.claims())
    for (words, labels), vector in zip(
        claims, embedder.embed([c.words for c in claims]), strict=True
    ):
        if random.random() < _THIRD_PERSON_SHARE:
            words = _FIRST_PERSON.sub(random.choice(("the user", "the narrator")), words)
        true = [n for n, label in labels.items() if label != "?" and n in passages]
        false = sorted(passages.keys() - labels.keys(), key=lambda n: -vectors[n] @ vector)
        # A clause beside the true one must not borrow its deed.
        beside = [n for n in false if any(passages[n][0] is passages[each][0] for each in true)]
        drawn = (
            random.sample(some, 1)[0] for some in (beside, false[_NEAREST:_DRAWN_FROM]) if some
        )
        for n in dict.fromkeys([*false[:_NEAREST], *drawn]):
            yield _scene(*passages[n]), words, "N"
        for n in true:
            yield _scene(*passages[n]), words, labels[n]
            if len(labels) == 1 and random.random() < _WHOLE_SENTENCE_SHARE:
                yield _scene(*_whole_sentence(*passages[n])), words, labels[n]


def _relations(
    history: History, passages: dict[int, Passage], vectors: dict[int, np.ndarray]
) -> Iterator[tuple[Scene, Scene, str]]:
    """Clauses that a chain of relations joins are never taught as unrelated."""
    joined = {n: {n} for n in history.clauses}
    for later, label, earlier in history.relations:
        group = joined[later] | joined[earlier]
        joined |= dict.fromkeys(group, group)
        if label != "?" and earlier < later:
            yield _telling(*passages[earlier]), _telling(*passages[later]), label
    apart = [(a, b) for a in joined for b in joined if a < b and b not in joined[a]]
    for a, b in sorted(apart, key=lambda pair: -vectors[pair[0]] @ vectors[pair[1]])[:_UNRELATED]:
        yield _telling(*passages[a]), _telling(*passages[b]), "U"


def _whole_sentence(each: Labelled, start: int, end: int) -> Passage:
    met = [(a, b) for a, b in split_sentences(each.turn.text) if a < end and start < b]
    return each, met[0][0], met[-1][1]


def _scene(each: Labelled, start: int, end: int) -> Scene:
    return Scene.of(each.turn, start, end, each.previous)


def _telling(each: Labelled, start: int, end: int) -> Scene:
    text = each.turn.text
    lead_in = text[max(0, start - 2 * BEFORE_A_TELLING) : start]
    return Scene.of_row(each.turn.speaker, text[start:end], lead_in, "")
