"""Sorting an extractor's rows into kept and rejected."""

import re
from collections.abc import Iterator
from itertools import compress

from yester.ingest.extraction.interface import Excerpt
from yester.ingest.grounding.claims import Claim, Transcript
from yester.ingest.grounding.exact import check_exactly
from yester.ingest.grounding.meaning import check_meaning, check_verdict
from yester.ingest.grounding.verdicts import Grounding, Rejection
from yester.ingest.pasted import is_marked_pasted, is_set_off, may_instruct
from yester.models.verifier import Verifier
from yester.records.digests import digest
from yester.records.mentions import Grounded
from yester.records.rows import EventRow, FactRow, Rows

_DENIAL = re.compile(
    r"(?:still )?(?:(?:did|do|does|has|have|had|was|were|is|will) )?"
    r"(?:never|not(?! only)|\w+n['’]t|(?:did|have|has|was)nt)(?: yet| ever)? +",
    re.IGNORECASE,
)


def ground(
    rows: Rows, excerpt: Excerpt, verifier: Verifier, *, is_copied: bool = False
) -> Grounding:
    """Keep the rows that the excerpt's new turns support; say why each other row was rejected.

    Rows that are cut from the source, as the built-in extractor's are, can invent only the
    attribute that a value is given to, so the verifier reads only those.
    """
    transcript, result = Transcript(excerpt), Grounding([], [])
    claims: dict[str, Claim] = {}
    every: list[EventRow | FactRow] = [*rows.events, *rows.facts]
    for row in every:
        claim = transcript.locate(row if is_copied else _with_plain_denial(row))
        if claim is None:
            result.rejected.append(Rejection(row, "quote", "the quote is not in the source"))
        elif (
            claims.setdefault(digest(claim.row.model_dump_json(exclude={"questions"})), claim)
            != claim
        ):
            result.rejected.append(
                Rejection(claim.row, "duplicate", "the row repeats an earlier one")
            )
    verdicts = {
        claim: _check_place(claim, excerpt)
        or check_exactly(claim, is_copied=is_copied)
        or check_verdict(claim)
        for claim in claims.values()
    }
    doubtful = [
        claim
        for claim, rejection in verdicts.items()
        if not (rejection or claim.row.verdict)
        and (claim.kind == "current" if is_copied else claim.is_english)
    ]
    verdicts |= zip(doubtful, check_meaning(doubtful, verifier, is_copied=is_copied), strict=True)
    for claim, rejection in verdicts.items():
        if rejection:
            result.rejected.append(rejection)
        else:
            result.kept.append(_grounded(claim))
    return result


def unreadable(rows: Rows, excerpt: Excerpt) -> list[EventRow | FactRow]:
    """The rows that pass the exact checks, and whose language the local verifier does not read."""
    return [row for row, claim in _exactly_true(rows, excerpt) if not claim.is_english]


def disputed(
    rows: Rows, excerpt: Excerpt, verifier: Verifier
) -> list[tuple[EventRow | FactRow, Claim]]:
    """The rows that only the local verifier rejects, each with its place in the source."""
    claims = [(row, claim) for row, claim in _exactly_true(rows, excerpt) if claim.is_english]
    rejections = check_meaning([claim for _, claim in claims], verifier, is_copied=False)
    return list(compress(claims, rejections))


def _exactly_true(rows: Rows, excerpt: Excerpt) -> Iterator[tuple[EventRow | FactRow, Claim]]:
    transcript = Transcript(excerpt)
    every: list[EventRow | FactRow] = [*rows.events, *rows.facts]
    for row in {row.model_dump_json(): row for row in every}.values():
        claim = transcript.locate(_with_plain_denial(row))
        if claim and not (_check_place(claim, excerpt) or check_exactly(claim, is_copied=False)):
            yield row, claim


def _with_plain_denial(row: EventRow | FactRow) -> EventRow | FactRow:
    """ "Never sold the piano" is a denied sale. As one that happened, it would be counted."""
    if isinstance(row, FactRow) or not (found := _DENIAL.match(row.predicate)):
        return row
    status = "cancelled" if row.status in ("planned", "cancelled") else "denied"
    return row.model_copy(update={"predicate": row.predicate[found.end() :], "status": status})


def _check_place(claim: Claim, excerpt: Excerpt) -> Rejection | None:
    if claim.index < excerpt.first_new:
        return Rejection(claim.row, "context", "the quote is from a context turn")
    words = claim.turn, claim.start, claim.end
    if is_marked_pasted(*words) or is_set_off(*words):
        return Rejection(claim.row, "speaker", "the words were pasted")
    place = claim.index, claim.start, claim.end
    is_rule = isinstance(claim.row, FactRow) and claim.row.kind == "instruction"
    if is_rule and not may_instruct(excerpt.turns, *place):
        return Rejection(claim.row, "instruction", "not plainly the user's words")
    return None


def _grounded(claim: Claim) -> Grounded[EventRow] | Grounded[FactRow]:
    # Each branch gives the type checker one of the two kinds.
    if isinstance(claim.row, EventRow):
        return Grounded(claim.row, claim.turn, claim.start, claim.end)
    return Grounded(claim.row, claim.turn, claim.start, claim.end)
