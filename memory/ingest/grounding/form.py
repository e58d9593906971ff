"""Rows that invent nothing, and still cannot be used as they stand."""

import re

from yester.ingest.grounding.claims import Claim
from yester.ingest.grounding.verdicts import Rejection
from yester.ingest.grounding.words import has

_PLACEHOLDER = re.compile(r"<[\w ]+>")


def check_form(claim: Claim) -> Rejection | None:
    row, passage = claim.row.model_dump(exclude={"quote", "questions"}), claim.passage
    if any(each not in passage.turn.text for each in _PLACEHOLDER.findall(str(row))):
        return claim.reject("malformed", "the row holds a placeholder")
    body = [word for word in claim.body if word.is_content]
    if claim.label and body and {word.term for word in body} == {word.term for word in claim.label}:
        return claim.reject("malformed", "the value only repeats the attribute")
    if claim.kind == "happened" and _denies_the_verb(claim):
        return claim.reject("malformed", "the predicate denies what the status says has happened")
    words = [word for word in claim.subject + claim.body if word.is_content]
    said = passage.vocabulary
    if (
        claim.is_event
        and words
        and all("framing" in w.classes and not said.resembles(w) for w in words)
    ):
        return claim.reject("malformed", "the row says nothing that is in its quote")
    return None


def _denies_the_verb(claim: Claim) -> bool:
    """ "Never ran", but not "had no luck"."""
    head = claim.head
    return head is not None and any(
        has([word], "negator") and word.plain != "no"
        for word in claim.body[: claim.body.index(head)]
    )
