"""What a row may only copy: time words, names and numbers. These checks hold in any language."""

import re

from rapidfuzz import process
from rapidfuzz.distance import OSA

from yester.dates import spot_phrases
from yester.ingest.grounding.claims import Claim
from yester.ingest.grounding.quotes import QuoteFinder
from yester.ingest.grounding.verdicts import Rejection
from yester.language.lexicon import words
from yester.language.likeliest import is_german_noun
from yester.language.particulars import missing_figures, names, numbers
from yester.language.terms import plain_words, spelt_words, terms
from yester.records.rows import EventRow, FactRow

_PLACEHOLDER = re.compile(r"<[\w ]+>")
_SHORTEST_STEM = 4
_LONGEST_FIELD, _MOST_QUESTIONS = 400, 8
_LOOP = re.compile(r"([^\W\d].{1,80}?)\1{3}", re.DOTALL)
_PREPOSITION = re.compile(r"^(?:on|at) (?=.*[^\W\d])", re.IGNORECASE)
_BRAND = re.compile(r"\b[a-z][A-Z][a-z]+\b")
_YEAR = re.compile(r"\b\d{4}\b")


def check_exactly(claim: Claim, *, is_copied: bool) -> Rejection | None:
    """Rows that were cut from the source have no particulars of their own to check."""
    if not all(map(plain_words, [*claim.parts, claim.row.quote])):
        return claim.reject("empty", "the row's subject, quote, predicate or value has no words")
    if is_copied:
        return None
    checks = (
        _check_form,
        _check_time,
        _check_translation,
        _check_copies,
        _check_names,
        _check_numbers,
    )
    return next(filter(None, (check(claim) for check in checks)), None)


def _check_form(claim: Claim) -> Rejection | None:
    row = claim.row
    questions = row.questions if isinstance(row, FactRow) else []
    own = [text for text in [*row.written().values(), *questions] if text not in claim.turn.text]
    if questions[_MOST_QUESTIONS:] or any(len(text) > _LONGEST_FIELD for text in own):
        return claim.reject("malformed", "a field is overlong")
    if any(loop[0] not in claim.turn.text for text in own for loop in _LOOP.finditer(f"{text} ")):
        return claim.reject("malformed", "a field repeats itself")
    marks = _PLACEHOLDER.findall(" ".join([*claim.parts, row.time_phrase or ""]))
    if any(mark not in claim.turn.text for mark in marks):
        return claim.reject("malformed", "the row holds a placeholder")
    if isinstance(row, FactRow) and plain_words(row.value) == plain_words(row.attribute):
        return claim.reject("malformed", "the value only repeats the attribute")
    return None


def _check_time(claim: Claim) -> Rejection | None:
    row = claim.row
    phrases = [row.time_phrase]
    if isinstance(row, EventRow) and claim.is_english:
        phrases += [row.end_phrase, row.time_of_day, row.repeats]
    for phrase in phrases:
        if phrase and not _is_time_said(phrase, claim.context):
            return claim.reject("time", "the time phrase is not in the source", spelt_words(phrase))
    return None


def _is_time_said(phrase: str, context: str) -> bool:
    """A copyist may add or drop the "on" before a date, and the "at" before an hour."""
    if not plain_words(phrase) or QuoteFinder(context).find(_PREPOSITION.sub("", phrase)):
        return True
    core = _time_core(phrase)
    said = (context[start:end] for start, end in spot_phrases(context))
    return bool(core) and any(_time_core(each) == core for each in said)


def _time_core(phrase: str) -> list[str]:
    return [word for word in plain_words(phrase) if word not in ("on", "in", "at", "the", "of")]


def _check_translation(claim: Claim) -> Rejection | None:
    """A translation is no way to write a date: "yesterday" must not become "14 May 2024"."""
    english, said = claim.row.time_english, claim.row.time_phrase
    if not (english and said):
        return None
    if claim.is_english:
        # "The 19th" may take its month from the date that it corrects.
        starts = {word[:3] for word in plain_words(said)}
        starts |= {word[:3] for word in plain_words(claim.turn.text) if _is_calendar(word)}
        named = words("calendar").intersection(plain_words(english))
        added = missing_figures(english, said) + sorted(w for w in named if w[:3] not in starts)
    else:
        # Other scripts have numerals of their own.
        has_numerals = any(letter.isnumeric() and not letter.isascii() for letter in said)
        years = [] if has_numerals else _YEAR.findall(english)
        added = [year for year in years if year[2:] not in said]
    return claim.reject("time", "the English time words add a date", added) if added else None


def _is_calendar(word: str) -> bool:
    return bool(word[2:]) and any(each.startswith(word) for each in words("calendar"))


def _check_copies(claim: Claim) -> Rejection | None:
    row = claim.row
    if isinstance(row, FactRow):
        lacking = set(terms(row.reason or "")) - set(terms(claim.context))
        if row.reason and lacking and not QuoteFinder(claim.transcript.text).find(row.reason):
            return claim.reject("quote", "the reason is not in the source", spelt_words(row.reason))
    elif (
        row.quantity and claim.is_english and numbers(row.quantity) - numbers(claim.context) - {"1"}
    ):
        return claim.reject("number", "the quantity is not in the source", [row.quantity])
    return None


def _check_names(claim: Claim) -> Rejection | None:
    # German gives every noun a capital, and an attribute is the extractor's own word.
    parts = claim.parts if claim.is_english else [claim.row.subject, claim.row.body[-1]]
    named = [name for part in parts for name in [*names(part), *_BRAND.findall(part)]]
    lacking = [name for name in named if not _is_said(name, claim)]
    if claim.language == "de":
        lacking = [name for name in lacking if not is_german_noun(name)]
    return claim.reject("name", "a name is not in the source", lacking) if lacking else None


def _is_said(name: str, claim: Claim) -> bool:
    """In any case, shortened or in full, by its initials, or with a slip of one letter."""
    word, said = "".join(plain_words(name)), claim.transcript.words
    if word in said or (not word.isascii() and word in claim.context.casefold()):
        return True
    near = plain_words(claim.context)
    if not claim.is_english and any(_is_inflected(word, each) for each in near):
        return True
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


def _is_inflected(word: str, said: str) -> bool:
    """Other languages decline a name ("Маша", "Машей") and join nouns ("Rad", "Fahrrad")."""
    stem = word[: max(2, len(word) - 2)]
    return (said.startswith(stem) and len(said) <= len(word) + 3) or bool(said[2:] and said in word)


def _check_numbers(claim: Claim) -> Rejection | None:
    lacking = missing_figures(" ".join(claim.parts), claim.context)
    if lacking and (lacking := missing_figures(" ".join(lacking), claim.transcript.text)):
        return claim.reject("number", "a number is not in the source", lacking)
    return None
