"""Finds the rows that a claim means: search offers a few, and the verifier reads them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

import numpy as np

from yester.language.english import is_english
from yester.language.particulars import figures, missing_figures, names
from yester.language.terms import content_words, plain_words, points_back, term, terms
from yester.models.embedding import Embedder
from yester.models.verifier import Scene, Support, Verifier
from yester.query.asking.planning import Planner
from yester.query.search.archive import Archive
from yester.query.search.ledger import Candidate
from yester.query.search.queries import read_query
from yester.query.search.ranking import rank

Chooser = Callable[[str, Sequence[Candidate]], list[int]]
"""Says which of some rows are what a claim means."""

LIKELY = 0.6
DOUBTFUL = 0.35
AT_ONCE = 4
"""How many rows the verifier reads before it is asked whether to go on."""
_MODEL_READS = 16
_TOLD, _UNTOLD = Support(1, 0, 0, 0, 0, 0), Support(0, 0, 0, 0, 0, 1)


class Match(NamedTuple):
    candidate: Candidate
    chance: float
    """That the claim means this row, whatever has since become of it."""
    support: Support = _TOLD

    @property
    def fits(self) -> bool:
        return self.chance >= LIKELY


@dataclass(frozen=True, slots=True)
class Matcher:
    archive: Archive
    embedder: Embedder
    verifier: Verifier
    planner: Planner
    now: datetime
    chooser: Chooser | None = None


class Search:
    """One claim, put to a space."""

    def __init__(self, matcher: Matcher, claim: str) -> None:
        self.archive, self.claim, self._matcher = matcher.archive, claim, matcher
        self.query = read_query(claim, (), self.archive.ledger, matcher.now.date())
        self.ranking = rank(self.archive, self.query, matcher.embedder)

    def nearest(self, allowed: np.ndarray) -> np.ndarray:
        scores = self.archive.blended(
            self.ranking.turns[self.archive.of_telling], self.ranking.tellings
        )
        places = np.flatnonzero(allowed)
        return places[np.argsort(-scores[places], kind="stable")]

    def rounds(self, allowed: np.ndarray, *, lead: str = "") -> Iterator[list[Match]]:
        """The allowed mentions, a few at a time, the likeliest first."""
        ledger, chooser = self.archive.ledger, self._matcher.chooser
        places = self.nearest(allowed)
        step = _MODEL_READS if chooser else AT_ONCE
        for start in range(0, len(places), step):
            some = ledger.candidates(places[start : start + step])
            if chooser:
                chosen = chooser(lead + self.claim, some)
                yield [Match(each, float(at in chosen)) for at, each in enumerate(some)]
            else:
                supports = self.verify([(self.scene(each), lead + self.claim) for each in some])
                yield [Match(c, _chance(c, s), s) for c, s in zip(some, supports, strict=True)]

    def scene(self, candidate: Candidate) -> Scene:
        """A row may name what its quote calls "it", from further back than a scene reaches."""
        archive = self.archive
        place = archive.of_ledger_turn[candidate.turn]
        scene = Scene.of(
            archive.turn(place), candidate.start, candidate.end, archive.turn_before(place)
        )
        row = f"{candidate.subject} {candidate.predicate}"
        return scene if {*terms(row)} <= {*terms(str(scene))} else scene.after_hearing(row)

    def verify(self, pairs: Sequence[tuple[Scene, str]]) -> list[Support]:
        """The verifier's word, within the exact checks. What is told in part counts as told."""
        exact = [self._exactly(*pair) for pair in pairs]
        open_pairs = [pair for pair, known in zip(pairs, exact, strict=True) if not known]
        verified = iter(self._matcher.verifier.support(open_pairs))
        supports = [known or self._with_details(next(verified)) for known in exact]
        return [self._by_itself(*pair, each) for pair, each in zip(pairs, supports, strict=True)]

    def _by_itself(self, scene: Scene, claim: str, support: Support) -> Support:
        """A whole clause must not borrow the deed of its neighbour, so it is also read alone."""
        is_whole = content_words(scene.focus)[2:] and not points_back(scene.focus)
        if support.untold > 1 - DOUBTFUL or not is_whole:
            return support
        sought = {term(word.text) for word in self.query.words}
        around = terms(f"{scene.before} {scene.after}")
        if not sought.isdisjoint(terms(scene.focus)) or sought.isdisjoint(around):
            return support
        [alone] = self._matcher.verifier.support([(Scene(scene.speaker, scene.focus), claim)])
        return max(support, self._with_details(alone), key=lambda each: each.untold)

    def _exactly(self, scene: Scene, claim: str) -> Support | None:
        if figures(scene.focus) and missing_figures(self.claim, str(scene)):
            return _UNTOLD
        if not is_english(f"{scene.before} {scene.focus}"):
            return _TOLD if {*terms(self.claim)} <= {*terms(str(scene))} else _UNTOLD
        return None

    def _with_details(self, support: Support) -> Support:
        """An asker may add details from elsewhere, but not a name that was never said."""
        ledger = self.archive.ledger
        named = set(plain_words(" ".join(names(f"so {self.claim}")))) - set(ledger.people.values())
        sought = (word for word in self.query.words if word.text in named)
        if not all(len(ledger.turn_words.holding(word.stems)) for word in sought):
            return support
        return support._replace(told=support.told + support.told_in_part, told_in_part=0)


def _chance(candidate: Candidate, support: Support) -> float:
    """ "Booked the flight" has happened, and is not the flight that it tells as planned."""
    match candidate.told_as:
        case "planned":
            return support.ahead
        case "denied" | "cancelled":
            return support.denied
        case None:
            return support.told + support.ahead + support.denied
    # A routine has happened, and is still to come.
    return support.told + (
        support.ahead if candidate.type == "event" and not candidate.times else 0
    )
