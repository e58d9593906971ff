"""Finds the rows that a description means, and knows when there are none.

Every telling is scored by how much of the description its own words, its sentence and its turn
cover, and by its vector. The best few are then looked at word by word, for synonyms.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from yester.language.lexicon import is_unknown
from yester.language.terms import plain_words
from yester.query.asking.descriptions import Description, Phase, Term, phase_of
from yester.query.asking.ledger import Ledger, Telling
from yester.query.asking.synonyms import credited
from yester.query.asking.wording import names_in
from yester.query.search.words import WordVectors

# The credit for a word, by where it stands.
IN_ROW = 1.0
IN_RETELLING = 0.9
IN_SENTENCE = 0.8
IN_TURN = 0.55
NEARBY = 0.27
NEARBY_TURNS = (-2, -1, 1, 2)

# A score is the coverage of the description's words, cosines, and these leanings.
COVERAGE_SHARE = 0.6
SETTING_SHARE = 0.05
DATED_BONUS = 0.06
PHASE_BONUS = 0.08
OTHER_PHASE_COST = 0.25
OTHER_ACTOR_COST = 0.04
OTHER_SPEAKER_COST = 0.25
TWIN_COST = 0.15

LEAST_SCORE = 0.45
LEAST_THINGS = 0.25
SAME_MEANING = 0.6
LEAST_REST = 0.2


@dataclass(frozen=True, slots=True)
class Match:
    telling: Telling
    score: float
    coverage: float
    things: float
    """The coverage of the description's words other than verbs, which people vary far less."""
    is_own: bool
    """It matches by its own sentence, and not only by what was said around it."""
    is_other: bool
    """It is about another person or name than the one asked about."""

    @property
    def fits(self) -> bool:
        return self.is_near(LEAST_SCORE) and self.things >= LEAST_THINGS and self.is_own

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
        vector = self._words.embedder.embed([description.embedded])[0]
        closeness = ledger.closeness(vector)
        apart_from_words = (1 - COVERAGE_SHARE) * closeness - self._strangeness(description)
        apart_from_words += SETTING_SHARE * ledger.setting_closeness(vector)
        credits = np.array([self._credits(term) for term in terms]).reshape(-1, ledger.size)
        rough = COVERAGE_SHARE * _coverage(terms, credits) + apart_from_words
        best = best_of_each_row(np.where(allowed, rough, -np.inf), ledger.row, limit)
        tellings = ledger.tellings(best)
        credits, twins = credited(self._words, terms, tellings, credits[:, best])
        scores = COVERAGE_SHARE * _coverage(terms, credits) + apart_from_words[best]
        scores -= TWIN_COST * twins * (not description.is_kind)
        found = zip(
            tellings, credits.T.tolist(), scores.tolist(), closeness[best].tolist(), strict=True
        )
        matches = [_match(description, *each) for each in found]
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
            cost[~np.any([ledger.said_by(each) for each in description.people], 0)] = (
                OTHER_SPEAKER_COST
            )
            cost[ledger.own_words.holding(plain_words(person)[:1])] *= 0.5
        return cost


def _coverage(terms: Sequence[Term], credits: np.ndarray) -> np.ndarray:
    weights = np.array([term.weight for term in terms], np.float32)
    covered: np.ndarray = weights @ credits / weights.sum() if terms else np.ones(credits.shape[1])
    return covered


def best_of_each_row(scores: np.ndarray, rows: np.ndarray, limit: int) -> np.ndarray:
    if not (reach := min(len(scores), 4 * limit)):
        return np.zeros(0, int)
    top = np.argpartition(-scores, reach - 1)[:reach]
    top = top[np.lexsort((top, -scores[top]))]
    top = top[np.isfinite(scores[top])]
    best: np.ndarray = top[np.sort(np.unique(rows[top], return_index=True)[1])][:limit]
    return best


def _match(
    description: Description, telling: Telling, credits: list[float], score: float, closeness: float
) -> Match:
    needed = [
        (t, credit) for t, credit in zip(description.terms, credits, strict=True) if not t.is_hint
    ]
    things = [(term, credit) for term, credit in needed if not term.is_verb]
    names = [credit for term, credit in needed if term.is_name]
    is_other = _lacks_a_name(description, telling, names) or _is_anothers(description, telling)
    return Match(
        telling,
        score + _leaning(description, telling),
        coverage=_mean(needed),
        things=_mean(things or needed),
        is_own=closeness >= SAME_MEANING
        or _says_it_itself(needed, is_chat=bool(description.people)),
        is_other=is_other,
    )


def _says_it_itself(credits: list[tuple[Term, float]], *, is_chat: bool) -> bool:
    """Neither a name alone nor a verb alone makes a match: what is asked of it must be there
    too.
    """
    telling = [(term, credit) for term, credit in credits if not term.is_slight]
    things = [credit for term, credit in telling if not (term.is_verb or term.is_name)]
    rest = [credit for term, credit in telling if not term.is_name]
    # Friends spread one story over several turns.
    near = NEARBY if is_chat else IN_TURN
    has_own = max((credit for _, credit in telling), default=1.0) > IN_TURN
    return has_own and max(things, default=1.0) >= near and max(rest, default=1.0) >= LEAST_REST


def _mean(credits: list[tuple[Term, float]]) -> float:
    total = sum(term.weight for term, _ in credits)
    return sum(term.weight * credit for term, credit in credits) / total if total else 1.0


def _lacks_a_name(description: Description, telling: Telling, credits: list[float]) -> bool:
    """A name from around the row counts, unless the row has a name of its own instead."""
    if not credits or min(credits) >= IN_SENTENCE:
        return False
    asked = {term.word for term in description.terms}
    named = plain_words(" ".join(names_in(telling.text)))
    if telling.sentence[:1].islower():
        named += filter(is_unknown, plain_words(telling.text))
    is_rival = not asked.issuperset(named)
    missing = sum(not credit for credit in credits)
    return (is_rival and max(credits) < IN_SENTENCE) or 4 * missing > len(credits)


def _is_anothers(description: Description, telling: Telling) -> bool:
    """One speaker's own deed is not the other's."""
    if not description.people or telling.speaker in description.people:
        return False
    shared = {
        "we",
        "us",
        "our",
        *(("you", "your") if telling.subject != telling.speaker else ()),
        *plain_words(description.people[0]),
    }
    is_persons = description.people[0] != "assistant"
    return is_persons and shared.isdisjoint(plain_words(telling.sentence))


def _leaning(description: Description, telling: Telling) -> float:
    """What speaks for a row, apart from its words."""
    leaning = DATED_BONUS * (bool(telling.best_day) + (telling.precision == "day") / 3)
    phase = _phase(telling)
    if description.phase and phase:
        leaning += PHASE_BONUS if phase == description.phase else -OTHER_PHASE_COST
    elif telling.ongoing:
        leaning -= PHASE_BONUS
    if description.own and telling.subject != telling.speaker:
        leaning -= OTHER_ACTOR_COST
    return leaning


def _phase(telling: Telling) -> Phase | None:
    return "starting" if telling.ongoing else phase_of(plain_words(telling.predicate)[:3])
