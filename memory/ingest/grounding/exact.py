"""What a row may only copy: time words, names and numbers. These checks hold in any language."""

import re

from rapidfuzz import process
from rapidfuzz.distance import OSA

from yester.dates import spot_phrases
from yester.ingest.grounding.claims import Claim
from yester.ingest.grounding.quotes import QuoteFinder
from yester.ingest.grounding.verdicts import Rejection
from yester.language.particulars import missing_figures, names
from yester.language.terms import content_words, plain_words, spelt_words
from yester.records.rows import FactRow

_PLACEHOLDER = re.compile(r"<[\w ]+>")
_SHORTEST_STEM = 4


def check_exactly(claim: Claim, *, is_copied: bool) -> Rejection | None:
    """Rows that were cut from the source have no particulars of their own to check."""
    if not all(map(plain_words, [*claim.parts, claim.row.quote])):
        return claim.reject("empty", "the row's subject, quote, predicate or value has no words")
    if is_copied:
        return None
    return _check_form(claim) or _check_time(claim) or _check_names(claim) or _check_numbers(claim)


def _check_form(claim: Claim) -> Rejection | None:
    row = claim.row
    marks = _PLACEHOLDER.findall(" ".join([*claim.parts, row.time_phrase or ""]))
    if any(mark not in claim.turn.text for mark in marks):
        return claim.reject("malformed", "the row holds a placeholder")
    if isinstance(row, FactRow) and plain_words(row.value) == plain_words(row.attribute):
        return claim.reject("malformed", "the value only repeats the attribute")
    return None


def _check_time(claim: Claim) -> Rejection | None:
    """A copyist may add or drop the "on" before a date."""
    phrase = claim.row.time_phrase or ""
    if not plain_words(phrase) or QuoteFinder(claim.context).find(phrase):
        return None
    core = content_words(phrase)
    said = (claim.context[start:end] for start, end in spot_phrases(claim.context))
    if core and any(content_words(each) == core for each in said):
        return None
    return claim.reject("time", "the time phrase is not in the source", spelt_words(phrase))


def _check_names(claim: Claim) -> Rejection | None:
    named = [name for part in claim.parts for name in names(part)]
    lacking = [name for name in named if not _is_said(name, claim)]
    return claim.reject("name", "a name is not in the source", lacking) if lacking else None


def _is_said(name: str, claim: Claim) -> bool:
    """In any case, shortened or in full, by its initials, or with a slip of one letter."""
    word, said = "".join(plain_words(name)), claim.transcript.words
    if word in said or (not word.isascii() and word in claim.context.casefold()):
        return True
    near = plain_words(claim.context)
    stems = (each for each in near if min(len(each), len(word)) >= _SHORTEST_STEM)
    if any(word.startswith(each) or word in each for each in stems):
        return True
    if word[5:] and process.extractOne(word, near, scorer=OSA.distance, score_cutoff=1):
        return True
    if name.isupper():
        return word in "".join(each[0] for each in near)
    runs = re.findall(r"[A-Z]\w*(?: [A-Z]\w*)+", " ".join(claim.parts))
    initials = ("".join(w[0] for w in run.split()).lower() for run in runs if name in run)
    return any(each in said for each in initials)


def _check_numbers(claim: Claim) -> Rejection | None:
    lacking = missing_figures(" ".join(claim.parts), claim.context)
    if lacking and (lacking := missing_figures(" ".join(lacking), claim.transcript.text)):
        return claim.reject("number", "a number is not in the source", lacking)
    return None
