"""Scores every turn and row for a query. A score is a weighted sum of plain signs."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from yester.models.embedding import Embedder
from yester.models.runtime import meanwhile
from yester.query.search.archive import NOWHERE, Archive
from yester.query.search.queries import Query

# A point of score is about a factor of e in the odds that a turn is evidence.
MEANING, WORDS, WORDS_NEARBY, WORDS_OF_A_REPLY = 5.0, 0.8, 2.6, 6.0
SESSION, TURN_BEFORE, QUESTION_BEFORE = 4.0, 1.2, 1.2
SAID_IN_PERIOD, HAPPENED_IN_PERIOD = 2.4, 1.5
OPENS_A_SESSION, TELLS_A_DATE = 1.0, 0.6
OTHER_SPEAKER, REPLY, REPLY_ASKED_FOR = -2.7, -3.0, 4.0
LENGTH = -0.4
WORDS_BESIDE_MEANING = 0.35
JUST_AFTER, JUST_BEFORE, TWO_AFTER, TWO_BEFORE = 0.8, 0.6, 0.6, 0.5
"""How much a word counts for the turns around the one that has it."""
TOLD_WITHIN_DAYS = 7


@dataclass(frozen=True, slots=True)
class Ranking:
    """What a narrowed read may not see scores minus infinity."""

    turns: np.ndarray
    tellings: np.ndarray
    """For the ledger's tellings: about a cosine, with a bonus for shared words."""


def rank(archive: Archive, query: Query, embedder: Embedder) -> Ranking:
    ledger, is_reply = archive.ledger, ~archive.is_persons
    stems = {word.text: word.stems for word in query.words}
    seek_replies = partial(archive.assistant_turns.scores, archive, stems)
    of_replies = meanwhile(seek_replies) if stems and archive.has_replies else None
    vector = query.vector(embedder)
    of_tellings, meaning = ledger.closeness(vector), archive.closeness(vector)
    words, nearby = _words(archive, query)
    plain = meaning + WORDS_BESIDE_MEANING * words
    # A fact or an event leads to the turn that told it.
    np.maximum.at(meaning, ledger.turn, of_tellings)
    before = archive.previous(plain) * archive.is_persons
    scores = (
        MEANING * meaning
        + WORDS * words
        + WORDS_NEARBY * nearby * archive.is_persons
        + SESSION * archive.best_of_session(plain)
        + before * (TURN_BEFORE + QUESTION_BEFORE * archive.previous(archive.asks))
        + is_reply * (REPLY_ASKED_FOR if query.is_about_a_reply else REPLY)
        + archive.cached(_priors)
    )
    if query.people:
        scores += OTHER_SPEAKER * ~archive.said_by(query.people)
    for_rows = of_tellings + WORDS_BESIDE_MEANING * _scaled(
        ledger.own_words.bm25((word.stems, word.weight) for word in query.words) * ledger.visible
    )
    if query.periods:
        said, happened = _in_period(archive, query)
        scores += SAID_IN_PERIOD * said
        scores[ledger.turn[happened]] += HAPPENED_IN_PERIOD
        for_rows += HAPPENED_IN_PERIOD / MEANING * happened
    if of_replies:
        scores += WORDS_OF_A_REPLY * _scaled(of_replies()) * is_reply
    scores[~archive.visible], for_rows[~ledger.visible] = -np.inf, -np.inf
    return Ranking(scores, for_rows)


def _priors(archive: Archive) -> np.ndarray:
    """What does not depend on the query. People bring their news first, and date it."""
    ledger = archive.ledger
    priors: np.ndarray = LENGTH * np.log(archive.characters, dtype=np.float32)
    opens = archive.before == NOWHERE
    priors += OPENS_A_SESSION * (opens | (archive.previous(opens) & archive.is_persons))
    priors[ledger.turn[ledger.first_day <= ledger.last_day]] += TELLS_A_DATE
    return priors


def _words(archive: Archive, query: Query) -> tuple[np.ndarray, np.ndarray]:
    """BM25 for each turn, and how much of the query it covers together with its neighbours."""
    own, nearby = np.zeros((2, archive.size), np.float32)
    for word in query.words:
        turns, strength, rarity = archive.turn_words.weights(word.stems)
        weight = word.weight * rarity
        own[turns] += weight * strength
        # The last entry takes what falls beyond a session's ends.
        share = np.zeros(archive.size + 1, np.float32)
        after, before = archive.after[turns], archive.before[turns]
        share[archive.before[before[before != NOWHERE]]] = TWO_BEFORE
        share[archive.after[after[after != NOWHERE]]] = TWO_AFTER
        share[before], share[after], share[turns] = JUST_BEFORE, JUST_AFTER, 1
        nearby += weight * share[:-1]
    return _scaled(own * archive.visible), _scaled(nearby * archive.visible)


def _in_period(archive: Archive, query: Query) -> tuple[np.ndarray, np.ndarray]:
    """The turns said in or just after a period, and the tellings of what happened in it."""
    ledger = archive.ledger
    said, happened = np.zeros(archive.size, bool), np.zeros(ledger.size, bool)
    for period in query.periods:
        first, last = np.datetime64(period.first or "0001"), np.datetime64(period.last or "9999")
        said |= (archive.said_on >= first) & (archive.said_on - TOLD_WITHIN_DAYS <= last)
        happened |= (ledger.first_day <= last) & (ledger.last_day >= first)
    return said, happened


def _scaled(scores: np.ndarray) -> np.ndarray:
    scaled: np.ndarray = scores / max(float(scores.max(initial=0)), 1e-9)
    return scaled
