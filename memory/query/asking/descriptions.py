"""The words that name an event, weighed by how much each one tells."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Literal

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import OSA

from yester.language.lexicon import is_unknown, lemma, rarity, readings, words
from yester.language.stems import stems
from yester.language.terms import plain_words
from yester.query.asking.ledger import Ledger
from yester.query.asking.words import listed, table
from yester.query.search.postings import forms

Phase = Literal["starting", "finishing"]

_WORD = re.compile(r"[^\W_]+")
_CLITIC = re.compile(r"['’](?:s|m|d|re|ve|ll|t)\b")
_LEAD = re.compile(
    r"^(?:(?:times|did|was|were|do|does|is|are|had|have|has|will|when|"
    r"that|it take|for me|me|us|to|the one"
    r"|the (?:day|time|date)|i|we|been) )+",
    re.IGNORECASE,
)
_LEAST_WEIGHT = 0.35
_SLIGHT_WEIGHT = 0.15
_VERB_SHARE = 0.8
_HINT_SHARE = 0.5
_COMMON_HERE = 4
_FEW_TURNS = 20


@dataclass(frozen=True, slots=True)
class Term:
    word: str
    stems: frozenset[str]
    weight: float
    is_name: bool
    is_verb: bool
    is_hint: bool = False
    """It helps to choose among events, and its absence counts against none."""
    is_slight: bool = False


@dataclass(frozen=True, slots=True)
class Description:
    text: str
    embedded: str
    terms: tuple[Term, ...]
    people: tuple[str, ...]
    """The speakers that it names, or "assistant" for "you"."""
    own: bool
    """It is about what "I" or "we" did."""
    nth: int | None
    phase: Phase | None
    is_kind: bool = False
    """It names a sort of event, so that a row with a like thing is one of them, and no twin."""


def describe(
    text: str,
    ledger: Ledger,
    hint: str = "",
    *,
    sought: str = "",
    needs_sought: bool = False,
    is_kind: bool = False,
) -> Description:
    """`hint` is what a question says of all its options: "did I buy" in "which did I buy first"."""
    said = plain_words(f"{text} {hint}")
    named = ledger.people
    people = sorted((s for s in named if named[s] in said), key=lambda s: said.index(named[s]))
    skipped = {word for person in people for word in plain_words(person)}
    terms = _terms(text, ledger, skipped)
    hints = _terms(hint, ledger, skipped | {term.word for term in terms})
    if terms:
        hints = [replace(term, weight=term.weight * _HINT_SHARE, is_hint=True) for term in hints]
    sort = plain_words(sought)
    if needs_sought:
        sort = [
            word for word in sort if word in listed("amount") | listed("person") | listed("place")
        ]
    if not needs_sought or any(term.word not in sort for term in terms):
        # A row names the thing, and seldom its sort: "a blender", not "an appliance".
        terms = [
            replace(term, is_hint=True, weight=term.weight * _HINT_SHARE)
            if term.word in sort
            else term
            for term in terms
        ]
    ordinals = [int(table("ordinals")[word]) for word in said if word in table("ordinals")]
    wording = " ".join([*(term.word for term in hints if term.is_verb), _LEAD.sub("", text)])
    return Description(
        text=_LEAD.sub("", text) or text,
        embedded=" ".join(w for w in wording.split() if w.casefold() not in skipped) or text,
        terms=(*terms, *hints),
        people=tuple(people) or (("assistant",) if "you" in said else ()),
        own=not {"i", "we"}.isdisjoint(said),
        nth=ordinals[0] if ordinals else None,
        is_kind=is_kind,
        phase=phase_of(plain_words(text)) or phase_of(plain_words(hint)[:4]),
    )


def phase_of(said: Sequence[str]) -> Phase | None:
    bases = {lemma(word) for word in said} | set(said)
    bases |= {f"{lemma(one)} {other}" for one, other in pairwise(said)}
    phases: tuple[Phase, ...] = ("starting", "finishing")
    return next((phase for phase in phases if not listed(phase).isdisjoint(bases)), None)


def _terms(text: str, ledger: Ledger, skipped: set[str]) -> list[Term]:
    spellings = _WORD.findall(_CLITIC.sub("", text.replace("it take ", "")))
    terms: dict[str, Term] = {}
    for index, spelling in enumerate(spellings):
        word = "".join(plain_words(spelling))
        is_name = (
            spelling[0].isupper()
            and not (spelling.isupper() and len(word) < 5)
            and (index > 0 or not readings(word))
            and word != "i"
        )
        # Typed in lower case, a name shows by being no word, and by being known here.
        is_name |= is_unknown(word) and len(ledger.own_words.holding(forms(word))) > 0
        frames = word in listed("framing") or lemma(word) in listed("framing") | listed("planning")
        if (
            word
            and word not in skipped
            and word not in words("function")
            and (is_name or not frames)
        ):
            before = [each.lower() for each in spellings[:index]]
            terms.setdefault(word, _term(word, ledger, is_name, _is_verb(word, before, terms)))
    return list(terms.values())


def _is_verb(word: str, before: list[str], earlier: dict[str, Term]) -> bool:
    if "VERB" not in readings(word) or (before and before[-1] in words("determiner")):
        return False
    if before and before[-1] in ("i", "we", "you", "to", "been"):
        return True
    is_inflected = lemma(word) != word and not word.endswith("s")
    follows_subject = "did" in before and not any(term.is_verb for term in earlier.values())
    return (
        is_inflected
        or (follows_subject and "NOUN" not in readings(word))
        or (follows_subject and not earlier)
    )


def _term(word: str, ledger: Ledger, is_name: bool, is_verb: bool) -> Term:
    weight = _LEAST_WEIGHT + (1 - _LEAST_WEIGHT) * rarity(word)
    base = lemma(word)
    is_phase = is_verb and (base in listed("starting") or base in listed("finishing"))
    is_slight = (base in listed("light") and not is_name) or word in table("ordinals") or is_phase
    if is_slight:
        weight = _SLIGHT_WEIGHT
    elif is_verb and not is_name:
        weight *= _VERB_SHARE
    known = forms(word) | _meant(word, ledger)
    # A word that this memory is full of, such as its dog's name, tells few events apart.
    share = len(np.unique(ledger.turn_words.holding(known))) / max(
        _FEW_TURNS, ledger.turn_words.size
    )
    return Term(
        word,
        known,
        weight / (1 + _COMMON_HERE * share),
        is_name,
        is_verb and not is_name,
        is_slight=is_slight,
    )


def _meant(word: str, ledger: Ledger) -> frozenset[str]:
    """The stored spelling of a word that is misspelt, here or there."""
    known = ledger.turn_words
    if len(word) < 5 or readings(word) or not word.isalpha() or len(known.holding(forms(word))):
        return frozenset()
    slips = 1 if len(word) < 9 else 2
    near = process.extract(
        stems([word])[0], known.vocabulary, scorer=OSA.distance, score_cutoff=slips
    )
    return frozenset(stem for stem, _, _ in near if stem[0] == word[0])
