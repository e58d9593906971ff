"""Whether the source says what the predicate or value says, in the same or in other words."""

from collections.abc import Sequence

from yester.embedding import Embedder
from yester.grounding.claims import Claim
from yester.grounding.verdicts import Rejection
from yester.grounding.words import Word, has, related
from yester.language.lexicon import lemma, readings

CLOSE = 0.5
NEAR = 0.3
_MOST_COMPARED = 60


def check_support(claim: Claim, embedder: Embedder) -> Rejection | None:
    passage = claim.passage
    told = [word for word in claim.subject + claim.body if _tells(word, claim)]
    absent = [word for word in told if not passage.vocabulary.resembles(word)]
    if not absent:
        return None
    if opposed := [word for word in absent if _is_opposed(word, claim)]:
        return claim.reject("predicate", "the source says the opposite", opposed)
    loose = [word for word in absent if not passage.vocabulary.has_synonym(word)]
    if deeds := [word for word in loose if _is_other_deed(word, claim)]:
        return claim.reject("predicate", "the source tells of another deed", deeds)
    new = [word for word in loose if not passage.resembles_in_context(word)]
    new = [w for w in new if not any(each.has_synonym(w) for each in passage.context())]
    if not new:
        return None
    closeness = _closeness(new, claim, embedder)
    far = [word for word, score in zip(new, closeness, strict=True) if score < CLOSE]
    if DEBUG is not None: DEBUG.append([(w.text, round(s, 2)) for w, s in zip(new, closeness)])
    if _too_many(far, new, closeness, told, claim):
        return claim.reject("predicate", "the source does not say this", far)
    return None

DEBUG = None

def _too_many(far, new, closeness, told, claim):
    if len(far) > 1 or (far and len(far) == len(told)):
        return True
    return any(score < NEAR for score in closeness)


def _tells(word: Word, claim: Claim) -> bool:
    is_detail = word.value is not None or word.plain in claim.passage.source.speakers
    is_filler = has([word], "framing", "preposition", "period") or len(word.plain) < 3
    is_name = word.is_capitalised and word is not claim.body[0]
    return word.is_content and not (is_detail or is_filler or is_name)


def _is_opposed(word: Word, claim: Claim) -> bool:
    opposites = related("opposites").get(word.term, frozenset())
    is_denied = has(claim.clause, "negator") or claim.says("negator") or claim.kind == "denied"
    said = [each for each in claim.passage.quote_words if each.term in opposites]
    return not is_denied and any(each not in claim.vocabulary for each in said)


def _is_other_deed(word: Word, claim: Claim) -> bool:
    return "deed" in word.classes and word is claim.head and not claim.passage.has_in_context(word)


def _closeness(words: Sequence[Word], claim: Claim, embedder: Embedder) -> list[float]:
    said = list(dict.fromkeys(lemma(w.plain) for w in claim.passage.words if w.is_content))[:_MOST_COMPARED]
    vectors = embedder.embed([*(lemma(word.plain) for word in words), *said, claim.passage.quote])
    return [float(score) for score in (vectors[: len(words)] @ vectors[len(words) :].T).max(axis=1)]
