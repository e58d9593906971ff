"""An agent's reports, which the verifier reads poorly: they are full of code, and lean on what
was asked for. So its chance is weighed with how many of the claim's words a report has.
"""

import re
from functools import lru_cache
from itertools import islice
from math import exp

import numpy as np

from yester.formats.work import title_and_reference
from yester.language.lexicon import is_unknown, rarity
from yester.language.terms import content_words, term, terms
from yester.query.asking.finding import Match, in_time
from yester.query.asking.matching import Sentence, own_sentences
from yester.query.asking.planning import Planner
from yester.query.asking.sentences import on_the_day_said
from yester.query.asking.verifying import Trial
from yester.query.search.archive import Archive
from yester.query.search.ledger import Candidate
from yester.store.answers import Scope

_EVEN_SHARE, _STEEPNESS = 0.52, 8.0
"""A share above the first raises the odds, by a factor of e for each eighth."""
_SUREST = 0.98
_TURNS, _SENTENCES, _LEAST_SHARE = 12, 3, 0.5
_OF_A_REPORT, _OF_A_REQUEST, _TURNS_BACK = 4000, 600, 40
_FLAG = re.compile(r"(?<!\S)--\w[\w-]+")
_HUMP = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")


def is_agents(row: Candidate) -> bool:
    return bool(row.project) and row.speaker == "assistant"


def answer_in(archive: Archive, row: Candidate, question: str, planner: Planner) -> str | None:
    """A hash, a branch and the name in the question all look like short answers, and are none."""
    is_record = not row.found and Sentence.of(archive, row).turn.work
    text = title_and_reference(row.quote)[0] if is_record else row.quote
    answer = planner.short_answer(question, text)
    return answer if answer and set(terms(answer)) - set(terms(question)) else None


def weighed(trial: Trial, match: Match) -> Match:
    """Any row but an agent's in a project keeps its chance."""
    row = match.candidate
    if not is_agents(row) or row.status != "happened":
        return match
    if row.found:
        # `reported` reads such sentences with their request.
        return Match(row, match.chance if row.time_phrase else 0)
    around = exchange(trial.archive, Sentence.of(trial.archive, row))
    return Match(row, _chance(match.chance, _share(trial.claim, row.quote, around)))


def reported(trial: Trial, scope: Scope) -> list[Match]:
    """Sentences of agents that tell the claim. A report has more deeds than become rows."""
    archive, shares = trial.archive, dict[Sentence, float]()
    scores = np.where(archive.in_projects & ~archive.is_persons, trial.ranking.turns, -np.inf)
    for place in np.argsort(-scores)[: min(_TURNS, np.isfinite(scores).sum())].tolist():
        every = own_sentences(place, archive.turn(place), archive.turn_before(place))
        if own := [each for each in every if each.end <= _OF_A_REPORT]:
            around = exchange(archive, own[0])
            shares |= {each: _share(trial.claim, each.text, around) for each in own}
    taken = trial.taken_by([])
    alike = (each for each in shares if shares[each] >= _LEAST_SHARE and each.is_free(taken))
    best = sorted(alike, key=shares.__getitem__, reverse=True)[:_SENTENCES]
    supports = trial.verify([(each.scene, "") for each in best])
    found = [
        Match(on_the_day_said(each), _chance(support.told, shares[each]))
        for each, support in zip(best, supports, strict=True)
    ]
    return [
        each for each in found if each.fits and in_time(archive.ledger, [each.candidate], scope)
    ]


def share_of(claim: str, text: str) -> float:
    """How much of the claim's words the text has. Rare words count for more."""
    weights = {term(word): rarity(word) for word in content_words(claim)}
    return sum(weights[each] for each in weights.keys() & _terms(text)) / (
        sum(weights.values()) or 1
    )


def _share(claim: str, sentence: str, around: str) -> float:
    """Nothing, if the claim names a flag, or a thing in no dictionary, that is not around."""
    named = [*_FLAG.findall(claim.lower()), *filter(is_unknown, content_words(claim))]
    if not all(each in around.lower() or term(each) in _terms(around) for each in named):
        return 0
    return (share_of(claim, sentence) + share_of(claim, around)) / 2


def _chance(told: float, share: float) -> float:
    told = min(told, _SUREST)
    odds = told / (1 - told) * exp(_STEEPNESS * (share - _EVEN_SHARE))
    return odds / (1 + odds)


def exchange(archive: Archive, sentence: Sentence) -> str:
    """The turn, and the last thing that the user said before it."""
    before = map(archive.turn, islice(archive.places_before(sentence.place), _TURNS_BACK))
    request = next((turn.text for turn in before if turn.role == "user"), "")
    return f"{request[:_OF_A_REQUEST]} {sentence.turn.text[:_OF_A_REPORT]}"


@lru_cache(64)
def _terms(text: str) -> frozenset[str]:
    """A name in code counts whole, and as its words."""
    return frozenset(terms(text) + terms(_HUMP.sub(" ", text)))
