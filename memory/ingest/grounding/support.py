"""Whether the source says what the predicate or value says, in the same or in other words."""

from collections.abc import Sequence

from yester.ingest.grounding.claims import Claim
from yester.ingest.grounding.verdicts import Rejection
from yester.ingest.grounding.words import Word, has
from yester.language.lexicon import is_past, lemma, readings
from yester.language.synonyms import related
from yester.models.embedding import Embedder

CLOSE, NEAR = 0.5, 0.35
"""A word this close to one of the source's rewords it. One word a row need only be near."""
_MOST_COMPARED = 60


def check_support(claim: Claim, embedder: Embedder) -> Rejection | None:
    passage = claim.passage
    told = [word for word in claim.subject + claim.body if _tells(word, claim)]
    absent = [word for word in told if not passage.vocabulary.resembles(word)]
    if opposed := [word for word in absent if _is_opposed(word, claim)]:
        return claim.reject("predicate", "the source says the opposite", opposed)
    loose = [word for word in absent if not passage.vocabulary.has_synonym(word)]
    new = [
        word for word in loose if _replaces_the_verb(word, claim) or not _is_in_context(word, claim)
    ]
    if not new:
        return None
    closeness = dict(zip(new, _closeness(new, claim, embedder), strict=True))
    far = [word for word in new if closeness[word] < CLOSE and not _supplies_the_verb(word, claim)]
    is_stretch = any(closeness[word] < NEAR or _replaces_the_verb(word, claim) for word in far)
    if is_stretch or far[1:] or (far and len(told) == 1):
        return claim.reject("predicate", "the source does not say this", far)
    return None


def _tells(word: Word, claim: Claim) -> bool:
    is_detail = word.value is not None or word.plain in claim.passage.source.speakers
    is_filler = has([word], "framing", "preposition", "period") or len(word.plain) < 3
    is_name = word.is_capitalised and (word is not claim.body[0] or not claim.is_event)
    return word.is_content and not (is_detail or is_filler or is_name)


def _is_opposed(word: Word, claim: Claim) -> bool:
    opposites = related("opposites").get(word.term, frozenset())
    is_denied = has(claim.clause, "negator") or claim.says("negator") or claim.kind == "denied"
    said = [each for each in claim.passage.quote_words if each.term in opposites]
    return not is_denied and any(each not in claim.vocabulary for each in said)


def _is_in_context(word: Word, claim: Claim) -> bool:
    return any(each.resembles(word) or each.has_synonym(word) for each in claim.passage.context())


def _replaces_the_verb(word: Word, claim: Claim) -> bool:
    """The row's verb stands where the quote has a deed of its own, which the row drops."""
    own = [each for each in claim.passage.quote_words if each.is_content and is_past(each.plain)]
    is_dropped = all(claim.omits(each) and "framing" not in each.classes for each in own)
    is_verb = word is claim.head and claim.is_event and "VERB" in readings(word.plain)
    return is_verb and (
        ("deed" in word.classes and not claim.passage.has_in_context(word))
        or (bool(own) and is_dropped)
    )


def _supplies_the_verb(word: Word, claim: Claim) -> bool:
    """ "My grocery haul" has no verb, and a row needs one."""
    has_verb = any(is_past(each.plain) for each in claim.passage.quote_words)
    return word is claim.head and claim.is_event and not has_verb and "plain_deed" in word.classes


def _closeness(words: Sequence[Word], claim: Claim, embedder: Embedder) -> list[float]:
    said = list(dict.fromkeys(lemma(w.plain) for w in claim.passage.words if w.is_content))[
        :_MOST_COMPARED
    ]
    vectors = embedder.embed([*(lemma(word.plain) for word in words), *said, claim.passage.quote])
    return [float(score) for score in (vectors[: len(words)] @ vectors[len(words) :].T).max(axis=1)]
