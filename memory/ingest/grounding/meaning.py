"""Whether the source says what a row says, which the verifier decides."""

from collections.abc import Sequence

from yester.ingest.grounding.claims import Claim
from yester.ingest.grounding.verdicts import Rejection
from yester.language.terms import spelt_words
from yester.models.verifier import Scene, Support, Verifier
from yester.records.rows import EventRow, FactRow, wording

LEAST_SUPPORT = 0.4
_NAMING_WORDS = 2
"""How many words of its own a row may spend on naming a thing, as in "the dog walker"."""


def check_meaning(
    claims: Sequence[Claim], verifier: Verifier, *, is_copied: bool
) -> list[Rejection | None]:
    supports = verifier.support([(claim.scene, _in_full(claim.row)) for claim in claims])
    return [
        None
        if _holds(claim, support) or (not is_copied and _holds_after_all(claim, support, verifier))
        else _rejection(claim, support, verifier)
        for claim, support in zip(claims, supports, strict=True)
    ]


def check_verdict(claim: Claim) -> Rejection | None:
    """What the named model found, where the local verifier cannot read the row or was overruled."""
    verdict = claim.row.verdict
    if verdict is None or verdict == "supported":
        return None
    return claim.reject(verdict, "the model, asked again, did not find this in the source")


def _in_full(row: EventRow | FactRow) -> str:
    return f"{wording(row)} {row.time_phrase or ''}" if isinstance(row, EventRow) else wording(row)


def _holds(claim: Claim, support: Support) -> bool:
    # A detail that the scene lacks may stand elsewhere in the talk.
    is_embellished = len(claim.unsaid_terms) > _NAMING_WORDS
    told = support.told + (0 if is_embellished else support.told_in_part)
    is_moved = isinstance(claim.row, EventRow) and claim.row.revises
    chances = {
        # A bare "new date: the 19th" sounds tentative, but what is moved was firm already.
        "planned": support.ahead if is_moved else support.planned,
        "denied": support.denied,
        "cancelled": support.denied,
        "ended": support.denied,
        "decision": told + support.planned,
        "goal": told + support.ahead,
    }
    return chances.get(claim.kind, told) >= LEAST_SUPPORT


def _holds_after_all(claim: Claim, first: Support, verifier: Verifier) -> bool:
    """The verifier is small, so what it finds untold is put to it again in other scenes."""
    if _has_another_status(first):
        return claim.kind == "ended" and _ends_it(claim, verifier)
    row = claim.row.model_copy(update={"subject": "someone"}) if claim.infers_who else claim.row
    scene, words = claim.scene, _in_full(row)
    alone = Scene(scene.speaker, scene.focus)
    pairs = [(claim.wider_scene, words), (alone, words), (scene, claim.row.quote)]
    widely, by_itself, as_quoted = verifier.support(pairs)
    # The talk before can only distract, once it is known not to make the quote a fiction.
    is_own = as_quoted.untold < LEAST_SUPPORT and claim.stands_alone
    return _holds(claim, widely) or (is_own and _holds(claim, by_itself))


def _ends_it(claim: Claim, verifier: Verifier) -> bool:
    """ "I scrapped the Golf" tells that it was their car, so whether it ends that is asked too."""
    speaker, (attribute, value) = claim.turn.speaker, claim.row.body
    owner = "My" if claim.row.subject == speaker else f"{claim.row.subject}'s"
    [relation] = verifier.relate([(Scene(speaker, f"{owner} {attribute} is {value}"), claim.scene)])
    return relation.end >= LEAST_SUPPORT


def _has_another_status(support: Support) -> bool:
    return support.untold + support.told_in_part < 1 - LEAST_SUPPORT


def _rejection(claim: Claim, support: Support, verifier: Verifier) -> Rejection:
    """Finds the one change that would make the row true, if there is one."""
    row, speaker = claim.row, claim.turn.speaker
    if _has_another_status(support):
        if support.denied >= LEAST_SUPPORT:
            return claim.reject("negation", "the source says that this is not so")
        return claim.reject("status", "the source gives this another status")
    other = row.model_copy(update={"subject": "someone" if row.subject == speaker else speaker})
    timeless, anothers = verifier.support([(claim.scene, wording(each)) for each in (row, other)])
    if row.time_phrase and _holds(claim, timeless):
        words = spelt_words(row.time_phrase)
        return claim.reject("time", "the source gives this time to something else", words)
    if _holds(claim, anothers):
        return claim.reject("speaker", "the source says this of someone else", [row.subject])
    return claim.reject("predicate", "the source does not say this")
