"""Whether the source says what a row says, which the verifier decides."""

from collections.abc import Sequence

from yester.ingest.grounding.claims import Claim
from yester.ingest.grounding.verdicts import Rejection
from yester.language.terms import spelt_words
from yester.models.verifier import Support, Verifier
from yester.records.rows import EventRow, FactRow, wording

LEAST_SUPPORT = 0.4


def check_meaning(claims: Sequence[Claim], verifier: Verifier) -> list[Rejection | None]:
    supports = verifier.support([(claim.scene, _in_full(claim.row)) for claim in claims])
    return [
        None if _holds(claim, support) else _rejection(claim, support, verifier)
        for claim, support in zip(claims, supports, strict=True)
    ]


def check_verdict(claim: Claim) -> Rejection | None:
    """What the named model found, where the local verifier cannot read the row."""
    verdict = claim.row.verdict
    if verdict is None or verdict == "supported":
        return None
    return claim.reject(verdict, "the model, asked again, did not find this in the source")


def _in_full(row: EventRow | FactRow) -> str:
    return f"{wording(row)} {row.time_phrase or ''}" if isinstance(row, EventRow) else wording(row)


def _holds(claim: Claim, support: Support) -> bool:
    # A detail that the scene lacks may stand further back in the talk.
    told = support.told + (0 if claim.foreign_words() else support.told_in_part)
    chances = {
        "planned": support.planned,
        "denied": support.denied,
        "cancelled": support.denied,
        "ended": support.denied,
        "decision": told + support.planned,
        "goal": told + support.ahead,
    }
    return chances.get(claim.kind, told) >= LEAST_SUPPORT


def _rejection(claim: Claim, support: Support, verifier: Verifier) -> Rejection:
    """Finds the one change that would make the row true, if there is one."""
    row, speaker = claim.row, claim.turn.speaker
    if support.untold + support.told_in_part < 1 - LEAST_SUPPORT:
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
