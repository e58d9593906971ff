"""What a telling says, reduced to the parts that are compared: who, which verb, which things."""

import re
import tomllib
from functools import cache
from importlib.resources import files
from itertools import groupby
from typing import NamedTuple

from yester.language import lexicon
from yester.language.terms import content_words, plain_words, term
from yester.records.rows import EventRow

# Where a predicate turns from the event to remarks on it.
_ASIDE = re.compile(r"[;:(—]\s?| - |,? (?:and (?:it|i|we|they)|but|which|because|so|where) ", re.I)
_NAME = re.compile(r"\b[A-Z][\w'’]+")
_LONGEST_READ = 400
_LEAST_WEIGHT = 0.15
_PHASES = ("starting", "ending", "stopping")


class Gist(NamedTuple):
    who: str
    actor: list[str]
    """The subject's terms; none if it is the speaker."""
    verb: str
    """Empty if the words say only that something took place."""
    phase: str
    """Whether it is the start or the end of something."""
    things: dict[str, float]
    """The other terms, each weighted by its rarity."""
    head: str
    """The first thing named: "case" in "bought a phone case for Ilka"."""
    asides: list[str]
    names: list[str]
    numbers: list[str]
    repeats: bool
    definite: bool

    def has(self, word: str) -> bool:
        return word in self.things or word in self.asides or self.is_verb(word)

    def is_verb(self, word: str) -> bool:
        """As it stands or as a noun: "rollback" is "rolled back"."""
        return bool(word) and word in (self.verb, self.verb.replace("_", ""))


@cache
def _tables() -> dict[str, dict[str, str]]:
    return tomllib.loads(
        (files("yester.ingest.merging") / "words.toml").read_text(encoding="utf-8")
    )


def _terms_of(entries: str) -> frozenset[str]:
    return frozenset("_".join(map(term, entry.split("_"))) for entry in entries.split())


@cache
def word_list(name: str) -> frozenset[str]:
    return _terms_of(_tables()["lists"][name])


@cache
def _verb_groups() -> list[frozenset[str]]:
    return [_terms_of(entries) for entries in _tables()["alike"].values()]


@cache
def _listed_verbs() -> frozenset[str]:
    lists = map(word_list, ("occurring", "framing", "planning", "revising", *_PHASES))
    return frozenset().union(*_verb_groups(), *lists)


@cache
def _verb_pairs() -> frozenset[tuple[str, str]]:
    return frozenset((one, other) for group in _verb_groups() for one in group for other in group)


def verbs_alike(one: str, other: str) -> bool:
    return one == other or (one, other) in _verb_pairs()


def weigh(text: str) -> dict[str, float]:
    """The text's terms with weights that no other text affects, so import order cannot."""
    weights = {term(word): _weight(word) for word in content_words(text[:_LONGEST_READ])}
    return {word: weight for word, weight in weights.items() if word not in word_list("padding")}


def _weight(word: str) -> float:
    return round(max(_LEAST_WEIGHT, lexicon.rarity(word)), 2)


def gist_of(row: EventRow, speaker: str, *, ongoing: bool) -> Gist:
    main, *asides = _ASIDE.split(row.predicate[:_LONGEST_READ], maxsplit=1)
    words = plain_words(main)
    verb, phase, rest = _split_verb(words, _ignored(row))
    actor = {} if row.subject in (speaker, "user", "assistant") else weigh(row.subject)
    things = actor | weigh(" ".join(rest))
    if _moves_or_ends(row):
        things = {word: weight for word, weight in things.items() if word not in _ignored(row)}
    told = {term(word) for word in words + plain_words(row.subject)}
    return Gist(
        who=" ".join(plain_words(row.subject)),
        actor=list(actor),
        verb=verb,
        phase=phase or ("starting" if ongoing else ""),
        things=things,
        head=_head(main, rest, things) or ("" if verb else _head(row.subject, None, actor)),
        asides=list(weigh(" ".join(asides))),
        names=[word for word in weigh(" ".join(_NAME.findall(main))) if word in things],
        numbers=[word for word in things if _is_number(word)],
        repeats=not told.isdisjoint(word_list("repeating")),
        definite=not told.isdisjoint(word_list("definite")),
    )


def _is_number(word: str) -> bool:
    return word in word_list("numbers") or any(map(str.isdigit, word))


def _head(text: str, rest: list[str] | None, things: dict[str, float]) -> str:
    """The last noun of the first run of things in `rest`, the text's words after its verb."""
    clause = plain_words(text.partition(",")[0])
    words = clause if rest is None else clause[len(plain_words(text)) - len(rest) :]
    for names_things, run in groupby(words, key=lambda word: term(word) in things):
        nouns = [term(word) for word in run if names_things and _may_be_head(word)]
        if nouns:
            return nouns[-1]
    return ""


def _may_be_head(word: str) -> bool:
    if _is_number(term(word)) or term(word) in word_list("occasions") or lexicon.is_past(word):
        return False
    known = lexicon.readings(word)
    return not known or word.endswith("ing") or ("NOUN" in known and "ADV" not in known)


def _moves_or_ends(row: EventRow) -> bool:
    return row.status == "cancelled" or (row.revises and row.status != "happened")


def _ignored(row: EventRow) -> frozenset[str]:
    """In "booked the dentist" and "cancelled the dentist" the verb is not the plan's own."""
    if row.status == "happened":
        return word_list("framing")
    of_plans = word_list("framing") | word_list("planning")
    return of_plans | word_list("revising") if _moves_or_ends(row) else of_plans


def _split_verb(words: list[str], ignored: frozenset[str]) -> tuple[str, str, list[str]]:
    """The event's own verb, its phase, and the words that are left."""
    phase, position, may_be_verb = "", 0, True
    while position < len(words):
        word = words[position]
        verb, length = _verb_at(words, position)
        phases = [name for name in _PHASES if verb in word_list(name)]
        if (
            phases
            or verb in ignored
            or verb in word_list("occurring")
            or _is_auxiliary(words[position : position + 3])
        ):
            phase = phases[0] if phases else phase
        elif term(word) in word_list("definite") or word in ("a", "an"):
            may_be_verb = False
        elif word not in lexicon.words("function") and not _is_padding(word):
            if may_be_verb and _is_verb(word):
                return verb, phase, words[position + length :]
            if not word.endswith("ly"):
                break
        position += length
    return "", phase, words[position:]


def _verb_at(words: list[str], position: int) -> tuple[str, int]:
    """The verb that would begin here, with its particle, and how many words it takes."""
    pair = [term(word) for word in words[position : position + 2]]
    phrasal = "_".join(pair)
    if phrasal in _listed_verbs() or pair[-1] in word_list("particles"):
        return phrasal, len(pair)
    return pair[0], 1


def _is_auxiliary(ahead: list[str]) -> bool:
    """The first word of "going to fly" or "got laid off"."""
    if ahead[:2] == ["going", "to"]:
        return len(ahead) == 3 and _is_verb(ahead[2])
    return term(ahead[0]) == "get" and len(ahead) > 1 and lexicon.is_past(ahead[1])


def _is_padding(word: str) -> bool:
    return term(word) in word_list("padding") and not lexicon.is_past(word)


def _is_verb(word: str) -> bool:
    return "VERB" in lexicon.readings(word) or lexicon.is_past(word)
