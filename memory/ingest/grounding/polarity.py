"""Whether the source asserts what the row does, or denies, supposes or merely plans it."""

import re
from itertools import pairwise

from yester.ingest.grounding.claims import Claim
from yester.ingest.grounding.verdicts import Rejection
from yester.ingest.grounding.words import Word, has
from yester.language.lexicon import is_past

_UNDONE = ("denied", "cancelled")
_IDIOM_REACH = 3
_FENCE = re.compile(r"^ {0,3}(?:```|~~~)", re.MULTILINE)


def check_negation(claim: Claim) -> Rejection | None:
    passage = claim.passage
    if claim.kind in _UNDONE:
        if has(
            passage.words,
            "negator",
            "negative",
            "undoing_particle",
            "near_miss",
            "failed_to",
            "intending",
        ):
            return None
        return claim.reject("negation", f"nothing in the source says that this was {claim.kind}")
    is_put_off = (
        claim.kind == "planned" and claim.row.time_phrase and getattr(claim.row, "revises", False)
    )
    if _is_denied(claim) and not is_put_off and not claim.says("negator", "negative", "failed_to"):
        return claim.reject("negation", "the source denies this")
    if _is_called_off(claim) and claim.is_event and not claim.says("negator", "negative"):
        return claim.reject("negation", "the source says that this was called off")
    added = [word for word in claim.body if "negator" in word.classes]
    if added and not has(
        passage.words, "negator", "negative", "undoing_particle", "failed_to", "limiting"
    ):
        return claim.reject("negation", "the source does not deny this", added)
    if _dislikes_what_is_liked(claim):
        return claim.reject("negation", "the source says the opposite of liking or disliking")
    return None


def _is_denied(claim: Claim) -> bool:
    """Whether a negator governs the anchor, or the verb of which the anchor is the subject."""
    clause, start = claim.clause, len(claim.lead)
    for at, word in enumerate(clause):
        if "negator" not in word.classes or _is_idiom(claim, at):
            continue
        if at < start or _denies_what_follows(claim, start, at):
            return True
    return any(
        "failed_to" in word.classes and after.plain == "to"
        for word, after in zip(claim.lead, clause[1:], strict=False)
    )


def _denies_what_follows(claim: Claim, start: int, at: int) -> bool:
    """ "The upgrade didn't happen", "had no luck"."""
    between, following = claim.clause[start:at], claim.clause[at + 1 : at + 4]
    is_repeated = any(word.is_content and word in claim.vocabulary for word in following[:2])
    if claim.clause[at].plain in ("no", "without", "nothing", "none"):
        return is_repeated
    is_subject = not has(claim.lead, "first_person") and not any(is_past(w.plain) for w in between)
    return is_subject and (is_repeated or has(following, "occurring"))


def _is_idiom(claim: Claim, at: int) -> bool:
    """ "Can't believe I won", "didn't get there until nine", "never been happier"."""
    clause = claim.passage.clause_at(claim.anchor)
    words, place = claim.passage.words, clause.start + at
    following = words[place + 1 : place + 1 + _IDIOM_REACH]
    verb = next(
        (word for word in following if word.is_content or "negation_idiom" in word.classes), None
    )
    if verb and (
        "negation_idiom" in verb.classes or ("perceiving" in verb.classes and claim.omits(verb))
    ):
        return True
    if words[place].plain == "no" and at == 0 and has(following[:1], "first_person", "pointing"):
        return True
    ends = words[clause.stop : clause.stop + 1]
    return any(word.plain in ("until", "till") for word in [*claim.clause[at:], *ends])


def _is_called_off(claim: Claim) -> bool:
    clause = claim.clause
    is_off = [word.plain for word in clause[-2:]] in (["is", "off"], ["are", "off"], ["was", "off"])
    return is_off or any(
        "undoing" in w.classes and is_past(w.plain) for w in clause if not claim.copies_verb
    )


def _dislikes_what_is_liked(claim: Claim) -> bool:
    if claim.kind != "preference":
        return False
    dislikes = has(claim.lead, "disliking") and not has(claim.lead, "negator")
    likes = has(claim.lead, "liking") and not has(claim.passage.words, "negator", "negative")
    if dislikes:
        return not claim.says("negator", "negative")
    return likes and claim.says("disliking")


def check_status(claim: Claim) -> Rejection | None:
    """A wish, a question or a near miss is nothing that happened."""
    if claim.kind == "planned" and _is_advice(claim):
        return claim.reject("status", "the assistant only suggests this")
    if claim.kind == "happened" and (cue := _unreal(claim)):
        return claim.reject("status", f'the source does not say that this happened: "{cue.text}"')
    return None


def _is_advice(claim: Claim) -> bool:
    turn = claim.passage.turn
    is_agent = turn.role == "assistant" and turn.name is None
    return is_agent and has(claim.lead, "suggesting", "supposing")


def _unreal(claim: Claim) -> Word | None:
    """The word before the anchor that makes it unreal, unless the row keeps that word."""
    lead, anchor = claim.lead, claim.passage.words[claim.anchor]
    is_only_named = has(claim.passage.quote_words[:1], "definite") and not any(
        is_past(w.plain) for w in claim.passage.quote_words
    )
    if (
        (is_only_named and claim.row.time_phrase)
        or _names_a_real_thing(claim)
        or claim.says("intending", "modal", "near_miss", "deciding")
    ):
        return None
    is_done = is_past(anchor.plain) and not has(lead[-2:], "auxiliary")
    # "The jab I had" is real, whatever is asked or planned about it.
    is_done |= any(
        has([one], "first_person") and is_past(other.plain) and other.plain != "was"
        for one, other in pairwise(claim.passage.words[claim.anchor : claim.passage.quoted.stop])
    )
    for at, word in enumerate(lead):
        after = claim.clause[at + 1]
        if "near_miss" in word.classes and after is anchor and is_past(anchor.plain):
            return word
        if word.plain in ("if", "unless", "suppose", "imagine", "pretend", "wish"):
            return word
        is_modal = "modal" in word.classes and (at == 0 or not word.is_capitalised)
        intends = "intending" in word.classes and after.plain in ("to", "of", "about", "on")
        going = word.plain == "going" and after.plain == "to" and claim.copies_verb
        if (is_modal or intends or going) and not is_done and not _is_dated_in_the_past(claim):
            return word
    return None


def _names_a_real_thing(claim: Claim) -> bool:
    """ "I want to talk about my trip" takes the trip for granted."""
    is_definite = has(claim.lead[-3:], "definite") and not claim.copies_verb
    return is_definite and (
        claim.row.time_phrase is not None or not has([claim.head] if claim.head else [], "deed")
    )


def _is_dated_in_the_past(claim: Claim) -> bool:
    phrase = (claim.row.time_phrase or "").lower().split()
    return not {"ago", "last", "yesterday", "since", "recently", "lately", "for"}.isdisjoint(phrase)


def check_instruction(claim: Claim) -> Rejection | None:
    """An instruction steers later talks, so text that the user merely pasted must not give one."""
    if claim.kind != "instruction":
        return None
    passage = claim.passage
    if passage.turn.role != "user":
        return claim.reject("instruction", "only the user can give an instruction")
    if _is_pasted(passage.turn.text, passage.start):
        return claim.reject("instruction", "the words are quoted or pasted, not the user's own")
    return None


def _is_pasted(text: str, start: int) -> bool:
    """Whether the offset is in a code fence, a block quote, quotation marks or a pair of tags."""
    line = text[text.rfind("\n", 0, start) + 1 : start + 1]
    if line.lstrip().startswith(">") or len(_FENCE.findall(text, 0, start)) % 2:
        return True
    before, after = text[:start], text[start:]
    if (before.count('"') % 2 and '"' in after) or before.rfind("“") > before.rfind("”"):
        return True
    opened = set(re.findall(r"<([\w-]+)[ >]", before))
    return not opened.isdisjoint(re.findall(r"</([\w-]+)>", after))
