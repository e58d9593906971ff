"""Finds the rows that a description means, and knows when there are none.

Every telling is scored by how much of the description its own words, its sentence and its turn
cover, and by its vector. The best few are then looked at word by word, for synonyms.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from yester.asking.descriptions import Description, Phase, Term, phase_of
from yester.asking.ledger import Ledger, Telling
from yester.asking.synonyms import credited
from yester.search.words import WordVectors
from yester.asking.wording import names_in
from yester.language.lexicon import is_unknown
from yester.language.terms import plain_words

# The credit for a word, by where it stands.
IN_ROW, IN_RETELLING, IN_SENTENCE, IN_TURN, NEARBY = 1.0, 0.9, 0.75, 0.55, 0.35
NEARBY_TURNS = (-2, -1, 1, 2)
COVERAGE_SHARE = 0.6
LEAST_COVERAGE = 0.5
LEAST_THINGS = 0.4
LEAST_SCORE = 0.45
REWORDED_THINGS, REWORDED_CLOSENESS = 0.72, 0.42
DATED_BONUS = 0.06
PHASE_BONUS = 0.08
OTHER_ACTOR_COST = 0.08
OTHER_SPEAKER_COST = 0.25


@dataclass(frozen=True, slots=True)
class Match:
    telling: Telling
    score: float
    closeness: float
    coverage: float
    things: float
    """The coverage of the description's words other than verbs, which people vary far less."""
    is_other: bool
    """It is about another person or name than the one asked about."""

    @property
    def fits(self) -> bool:
        is_covered = self.coverage >= LEAST_COVERAGE and self.things >= LEAST_THINGS
        is_reworded = self.things >= REWORDED_THINGS and self.closeness >= REWORDED_CLOSENESS
        return self.is_near(LEAST_SCORE) if is_covered else is_reworded and not self.is_other

    @property
    def phase(self) -> Phase | None:
        return _phase(self.telling)

    def is_near(self, least: float) -> bool:
        return self.score >= least and not self.is_other


class Matcher:
    def __init__(self, ledger: Ledger, words: WordVectors) -> None:
        self._ledger, self._words = ledger, words

    def matches(self, description: Description, allowed: np.ndarray, limit: int = 8) -> list[Match]:
        """The best telling of each of the likeliest rows among `allowed`, the best first."""
        ledger, terms = self._ledger, description.terms
        if not allowed.any():
            return []
        closeness = ledger.closeness(self._words.embedder.embed([description.embedded])[0])
        credits = np.array([self._credits(term) for term in terms]).reshape(-1, ledger.size)
        rough = _blend(_coverage(terms, credits), closeness) - self._strangeness(description)
        best = best_of_each_row(np.where(allowed, rough, -np.inf), ledger.row, limit)
        tellings = ledger.tellings(best)
        refined = credited(self._words, terms, tellings, credits[:, best])
        rough = _blend(_coverage(terms, refined), closeness[best])
        rough -= self._strangeness(description)[best]
        matches = [
            _match(description, telling, refined[:, i], float(rough[i]), float(closeness[at]))
            for i, (telling, at) in enumerate(zip(tellings, best, strict=True))
        ]
        return sorted(matches, key=lambda match: (-match.score, match.telling.id))

    def _credits(self, term: Term) -> np.ndarray:
        ledger = self._ledger
        sessions = ledger.session_of_turn
        by_turn = np.zeros(len(sessions), np.float32)
        turns = ledger.turn_words.holding(term.stems)
        for step in NEARBY_TURNS:
            near = np.clip(turns + step, 0, len(sessions) - 1)
            by_turn[near[sessions[near] == sessions[turns]]] = NEARBY
        by_turn[turns] = IN_TURN
        credits: np.ndarray = by_turn[ledger.turn]
        credits[ledger.sentence_words.holding(term.stems)] = IN_SENTENCE
        own = ledger.own_words.holding(term.stems)
        rows = np.zeros(ledger.size, bool)
        rows[ledger.row[own]] = True
        credits[rows[ledger.row]] = IN_RETELLING
        credits[own] = IN_ROW
        return credits

    def _strangeness(self, description: Description) -> np.ndarray:
        """The cost of being told by someone other than the person named, and not about them."""
        ledger = self._ledger
        cost = np.zeros(ledger.size, np.float32)
        for person in description.people[:1]:
            cost[~np.any([ledger.said_by(each) for each in description.people], 0)] = OTHER_SPEAKER_COST
            cost[ledger.own_words.holding(plain_words(person)[:1])] *= 0.5
        return cost


def _coverage(terms: Sequence[Term], credits: np.ndarray) -> np.ndarray:
    weights = np.array([term.weight for term in terms], np.float32)
    covered: np.ndarray = weights @ credits / weights.sum() if terms else np.ones(credits.shape[1])
    return covered


def _blend(coverage: np.ndarray, closeness: np.ndarray) -> np.ndarray:
    blended: np.ndarray = COVERAGE_SHARE * coverage + (1 - COVERAGE_SHARE) * closeness
    return blended


def best_of_each_row(scores: np.ndarray, rows: np.ndarray, limit: int) -> np.ndarray:
    if not (reach := min(len(scores), 4 * limit)):
        return np.zeros(0, int)
    top = np.argpartition(-scores, reach - 1)[:reach]
    top = top[np.lexsort((top, -scores[top]))]
    top = top[np.isfinite(scores[top])]
    best: np.ndarray = top[np.sort(np.unique(rows[top], return_index=True)[1])][:limit]
    return best


def _match(
    description: Description,
    telling: Telling,
    credits: np.ndarray,
    score: float,
    closeness: float,
) -> Match:
    needed = [index for index, term in enumerate(description.terms) if not term.is_hint]
    terms = [description.terms[index] for index in needed]
    coverage = float(_coverage(terms, credits[needed, None])[0])
    things = [i for i in needed if not description.terms[i].is_verb]
    of_things = float(_coverage([description.terms[i] for i in things], credits[things, None])[0])
    names = [credit for term, credit in zip(terms, credits[needed], strict=True) if term.is_name]
    is_other = _lacks_a_name(description, telling, names) or _is_anothers(description, telling)
    score += _leaning(description, telling)
    return Match(telling, score, closeness, coverage, of_things if things else coverage, is_other)


def _lacks_a_name(description: Description, telling: Telling, credits: list[float]) -> bool:
    """A name from around the row counts, unless the row has a name of its own instead."""
    if not credits or min(credits) >= IN_SENTENCE:
        return False
    asked = {term.word for term in description.terms}
    named = plain_words(" ".join(names_in(telling.predicate)))
    if telling.sentence[:1].islower():
        named += filter(is_unknown, plain_words(telling.text))
    is_rival = not asked.issuperset(named)
    missing = sum(not credit for credit in credits)
    return (is_rival and max(credits) < IN_SENTENCE) or 4 * missing > len(credits)


def _is_anothers(description: Description, telling: Telling) -> bool:
    """One speaker's own deed is not the other's."""
    if not description.people or telling.speaker in description.people:
        return False
    shared = {"we", "you", "us", "our", "your", *plain_words(description.people[0])}
    is_persons = description.people[0] != "assistant"
    return is_persons and shared.isdisjoint(plain_words(telling.sentence))


def _leaning(description: Description, telling: Telling) -> float:
    """What speaks for a row, apart from its words."""
    leaning = DATED_BONUS * (bool(telling.best_day) + (telling.precision == "day") / 3)
    phase = _phase(telling)
    if description.phase and phase:
        leaning += PHASE_BONUS if phase == description.phase else -2 * PHASE_BONUS
    elif telling.ongoing:
        leaning -= PHASE_BONUS
    if description.own and telling.subject != telling.speaker:
        leaning -= OTHER_ACTOR_COST / 2
    return leaning


def _phase(telling: Telling) -> Phase | None:
    return "starting" if telling.ongoing else phase_of(plain_words(telling.predicate)[:3])
