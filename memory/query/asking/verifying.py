"""The verifier reads what search offers for a claim, within the exact checks."""

import re
from collections.abc import Iterator, Sequence
from datetime import date

import numpy as np

from yester.language.english import is_english
from yester.language.lexicon import words
from yester.language.particulars import figures, missing_figures, names
from yester.language.terms import content_words, plain_words, points_back, term, terms
from yester.models.verifier import Scene, Support, Verifier
from yester.query.asking.finding import MOST_CANDIDATES, Match, Phase
from yester.query.asking.matching import Matcher, Search, Sentence
from yester.query.search.ledger import Candidate
from yester.store.answers import Scope

DOUBTFUL = 0.35
UNLIKE = 0.12
"""A row that is less like the claim is not worth the verifier's time."""
_TOLD, _UNTOLD = Support(1, 0, 0, 0, 0, 0), Support(0, 0, 0, 0, 0, 1)
_SLIP = 14
"""People misdate a thing by days."""
_POSSESSIVE = re.compile(r"(\w+)['’]s (\w+)")
_WORD = re.compile(r"\w{3,}")
_NAME = re.compile(r"\b[A-Z]\w{2,}")


class Trial(Search):
    """A search whose finds are verified."""

    def __init__(self, matcher: Matcher, verifier: Verifier, claim: str, phase: Phase = "") -> None:
        super().__init__(matcher, claim)
        self._verifier, self.phase = verifier, phase

    def rounds(self, allowed: np.ndarray, at_once: int) -> Iterator[list[Match]]:
        """The allowed mentions, a few at a time, the likeliest first."""
        places = self.nearest(allowed & (self.ranking.tellings >= UNLIKE))
        for start in range(0, len(places), at_once):
            yield self._read(self.archive.ledger.candidates(places[start : start + at_once]))

    def retrospects(self, row: Candidate) -> list[Match]:
        """What later chats date a few days off the row's day, as its correction would be."""
        ledger, day, said_on = self.archive.ledger, row.best_day, row.said_on
        if row.found or not (
            day and said_on and row.status == "happened" and row.precision == "day"
        ):
            return []
        off = abs(ledger.first_day - np.datetime64(day)).astype(float)
        allowed = (off > 0) & (off <= _SLIP) & (ledger.first_day == ledger.last_day)
        near = ledger.candidates(
            self.nearest(allowed & ledger.with_status(["happened"]))[:MOST_CANDIDATES]
        )
        told_last = max(
            each.said_on or said_on
            for each in [
                row,
                *ledger.candidates(np.flatnonzero(ledger.in_rows(Scope.rows_with([row.row_id])))),
            ]
        )
        later = [
            each
            for each in near
            if (each.best_day or date.max) <= said_on and told_last < (each.said_on or date.min)
        ]
        return self._read(later[:2])

    def names_in(self, row: Candidate) -> set[str]:
        """The claim's names, other than speakers', that stand in or beside the row's words."""
        said = row.quote if row.found else str(self.scene(row))
        return self._names.intersection(plain_words(said))

    def _read(self, rows: Sequence[Candidate]) -> list[Match]:
        supports = self.verify([(self.scene(each), "") for each in rows])
        return [Match(c, self._chance(c, s)) for c, s in zip(rows, supports, strict=True)]

    @property
    def _names(self) -> set[str]:
        people = set(self.archive.ledger.people.values())
        return set(plain_words(" ".join(names(f"so {self.claim}")))) - people

    def with_nearest(self, read: list[Match]) -> list[Match]:
        """And the nearest rows that were not read, for an unsure answer to list."""
        ledger, known = self.archive.ledger, {each.candidate.row_id for each in read}
        nearest = ledger.candidates(self.nearest(ledger.visible)[:MOST_CANDIDATES])
        others = {row.row_id: Match(row, 0) for row in nearest if row.row_id not in known}
        return [*read, *others.values()]

    def scene(self, candidate: Candidate) -> Scene:
        """A row may name what its quote calls "it", from further back than a scene reaches."""
        passage = Sentence.of(self.archive, candidate)
        scene, row = passage.scene, f"{candidate.subject} {candidate.predicate}"
        is_plain = passage.turn.work or {*terms(row)} <= {*terms(str(scene))}
        return scene if is_plain else scene.after_hearing(row)

    def verify(self, scenes: Sequence[tuple[Scene, str]]) -> list[Support]:
        """Each scene comes with any words that are to follow the claim."""
        pairs = [
            (scene, _spelt_as_in(scene, f"{self.phase}{self.claim} {more}"))
            for scene, more in scenes
        ]
        exact = [self._exactly(scene) for scene, _ in pairs]
        open_pairs = [pair for pair, known in zip(pairs, exact, strict=True) if not known]
        verified = iter(self._verifier.support(open_pairs))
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
        [alone] = self._verifier.support([(Scene(scene.speaker, scene.focus), claim)])
        return max(support, self._with_details(alone), key=lambda each: each.untold)

    def _exactly(self, scene: Scene) -> Support | None:
        if figures(scene.focus) and missing_figures(self.claim, str(scene)):
            return _UNTOLD
        if self._is_anothers_kin(scene):
            return _UNTOLD
        if not is_english(f"{scene.before} {scene.focus}"):
            return _TOLD if {*terms(self.claim)} <= {*terms(str(scene))} else _UNTOLD
        return None

    def _is_anothers_kin(self, scene: Scene) -> bool:
        """What Ada tells of "Mum" is not of Ben's mother, unless she brings him in."""
        said = set(plain_words(f"{scene.speaker} {scene.focus}"))
        people = self.archive.ledger.people.values()
        owners = [
            owner
            for owner, whom in _POSSESSIVE.findall(self.claim.lower())
            if owner in people and whom in words("kin")
        ]
        return bool(owners) and said.isdisjoint([*owners, "your", "you", "our"])

    def _with_details(self, support: Support) -> Support:
        """An asker may add details from elsewhere, but not a name that was never said."""
        sought = (word for word in self.query.words if word.text in self._names)
        if not all(len(self.archive.turn_words.holding(word.stems)) for word in sought):
            return support
        return support._replace(told=support.told + support.told_in_part, told_in_part=0)

    def _chance(self, candidate: Candidate, support: Support) -> float:
        """ "Booked the flight" has happened, and is not the flight that it tells as planned."""
        match candidate.told_as:
            case "planned":
                return support.ahead
            case "denied" | "cancelled":
                return support.told if self.phase == "end of " else support.denied
            case None:
                return support.told + support.ahead + support.denied
        # A routine has happened, and is still to come.
        is_routine = candidate.type == "event" and not candidate.times
        return support.told + support.ahead * is_routine


def _spelt_as_in(scene: Scene, claim: str) -> str:
    """To the verifier, "idris" is someone other than "Idris"."""
    spelt = {name.lower(): name for name in _NAME.findall(" ".join(names(f"so {scene}")))}
    return _WORD.sub(lambda word: spelt.get(word[0], word[0]), claim)
