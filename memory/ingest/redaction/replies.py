"""Secrets whose only label is in the message before: "What is the password?"."""

import re
from collections.abc import Iterator
from dataclasses import replace

from yester.ingest.redaction import values
from yester.ingest.redaction.labels import Label, SecretKind, find_labels, lower_case
from yester.ingest.redaction.prose import secret_at, told_secrets
from yester.ingest.redaction.values import MARK, Offsets
from yester.ingest.redaction.words import VALUES

ANY_QUESTION = "What is the PIN? What is the seed phrase? What is the login? What is the password?"
"""Nearly all that any question makes a secret, this one does too."""

_OWNER = r"(?:the|your|my|our|his|her|their|that|an?)"
_WHICH = r"(?:[\w'’-]{1,30} ){0,3}"
_ASKS = re.compile(
    r"(?:\b(?:what(?:['’]?s| is| was| are| should| would)|enter|type|paste|send|give|tell|provide"
    r"|share|confirm|choose|pick|remind|(?P<whether>need|have|know|remember|got))"
    rf"(?: me| us| in| you like)?(?: of| what)? {_OWNER} {_WHICH}"
    rf"|\bwhat (?:[\w-]{{1,30}} )?|(?:^|[.!?] )(?:and )?(?:{_OWNER} )?(?P<alone>[\w-]{{1,30}} |))"
    r"[*`]{0,2}$",
    re.IGNORECASE,
)
_ENDS = re.compile(r"(?: phrase| number)?[*`]{0,2}(?:[?:]|(?P<goes_on>[.,!]|\s*\Z| \())")
_GOES_ON = re.compile(
    r"(?: phrase| number)? (?:for|of|to|on|from|in|so|and|that|you|we|i|is|was|be|do|did|should"
    r"|would|here|again|now|please)\b",
    re.IGNORECASE,
)
_NEXT_SENTENCE = re.compile(r"[.!?]\s+\w|\n\s*\w")
_LEAD = re.compile(
    r"\s*(?:(?:sure|ok|okay|yes|yeah|yep|oh|um|hmm|sorry)[,.!:]? )?(?:i (?:think|believe) )?"
    r"(?:(?:(?:it|that)(?:['’]?s| is| was| should be| would be)|here(?: it is| you go)?|try|use)"
    r"[:,]?\s+)?",
    re.IGNORECASE,
)
_PLAIN = re.compile(r"(?P<words>[^\W\d_]+(?:[ ,'’-]+[^\W\d_]+)*)\W*")
_TAIL = 1000
_LEAST_PHRASE = 4


def redact_reply(reply: str, question: str) -> str:
    """The reply, with a mark for the secret that it opens with if the question asks for one."""
    lead = _LEAD.match(reply)
    at = lead.end() if lead else 0
    for label, is_direct in _asked_for(question[-_TAIL:]):
        span = _answer(reply, at, label)
        if span and _is_no_remark(reply, span, is_direct):
            return reply[: span[0]] + MARK + reply[span[1] :]
    return reply


def _asked_for(text: str) -> Iterator[tuple[Label, bool]]:
    """Each label, and whether the message ends by asking for nothing but its value."""
    for label in find_labels(text, lower_case(text)):
        asks, ends = _ASKS.search(label.before), _ENDS.match(text, label.end)
        if not asks or not (ends or _GOES_ON.match(text, label.end)):
            continue
        if asks["alone"] is not None and (not ends or ends["goes_on"] is not None):
            continue
        is_direct = not asks["whether"] and not _NEXT_SENTENCE.search(text, label.end)
        # "The code" opens something, while "the error code" does not.
        is_pin = label.kind is SecretKind.CODE and re.fullmatch(_OWNER, label.previous_word)
        if is_pin or label.kind is not SecretKind.CODE:
            yield replace(label, kind=SecretKind.PIN) if is_pin else label, is_direct


def _answer(reply: str, at: int, label: Label) -> Offsets | None:
    if label.kind is SecretKind.SEED:
        spans = told_secrets(f" {reply[at:]}", replace(label, end=0))
        return next(((start + at - 1, end + at - 1) for start, end in spans), None)
    value = secret_at(reply, at, label, is_sure=True)
    return value.span(reply) if value else None


def _is_no_remark(reply: str, span: Offsets, is_direct: bool) -> bool:
    """Plain words are a secret only if they are all of the reply, and no usual one."""
    plain = _PLAIN.fullmatch(reply, *span)
    if not plain or values.is_random(plain["words"]):
        return True
    words = plain["words"].lower().split()
    return (
        is_direct
        and not re.search(r"[\w?]", reply[plain.end("words") :])
        and not 1 < len(words) < _LEAST_PHRASE
        and words[0] not in VALUES["reply"]
    )
