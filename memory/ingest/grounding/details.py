"""Times, names and numbers, which a row may only copy."""

from collections.abc import Iterator, Sequence
from itertools import takewhile
from math import prod

from yester.dates import spot_phrases
from yester.ingest.grounding.claims import Claim
from yester.ingest.grounding.quotes import QuoteFinder
from yester.ingest.grounding.verdicts import Rejection
from yester.ingest.grounding.vocabulary import Vocabulary
from yester.ingest.grounding.words import Word, has, read_words
from yester.language.lexicon import readings

_SCALES = {"k": 1e3, "m": 1e6, "bn": 1e9, "hundred": 100, "thousand": 1e3, "million": 1e6}
_ORDINAL_ENDINGS = ("st", "nd", "rd", "th")


def check_time(claim: Claim) -> Rejection | None:
    passage, phrase = claim.passage, claim.row.time_phrase or ""
    words = [word for word in read_words(phrase) if not word.is_mark]
    core = _trimmed(words)
    if core and not _holds(passage.words, core) and not QuoteFinder(passage.sentence).find(phrase):
        around = [passage.nearby, *(turn.text for turn in passage.earlier[-2:])]
        if not any(_holds(read_words(text), core) for text in around):
            return claim.reject("time", "the time phrase is not in the source", words)
        if any(_is_definite(passage.quote[a:b]) for a, b in spot_phrases(passage.quote)):
            return claim.reject("time", "the quote gives another time", words)
    if core and _is_disowned(passage.words, core) and claim.kind not in ("denied", "cancelled"):
        return claim.reject("time", "the source says that this time is wrong", words)
    dates = [
        w for w in claim.body if "calendar" in w.classes and (w.is_capitalised or w.plain != "may")
    ]
    lacking = [word for word in dates if not passage.resembles_in_context(word)]
    return claim.reject("time", "a time word is not in the source", lacking) if lacking else None


def _trimmed(phrase: list[Word]) -> list[str]:
    return [word.plain for word in phrase if "time_filler" not in word.classes and not word.is_mark]


def _holds(words: list[Word], core: list[str]) -> bool:
    return f" {' '.join(core)} " in f" {' '.join(_trimmed(words))} "


def _is_definite(phrase: str) -> bool:
    words = read_words(phrase)
    return has(words, "calendar", "period") or any(word.value for word in words)


def _is_disowned(words: list[Word], core: list[str]) -> bool:
    """Whether the phrase stands only after "not": "on the 16th, not the 15th"."""
    said, phrase = f" {' '.join(_trimmed(words))} ", " ".join(core)
    denials = sum(said.count(f" {denial} {phrase} ") for denial in ("not", "instead"))
    return 0 < denials == said.count(f" {phrase} ")


def check_names(claim: Claim) -> Rejection | None:
    passage = claim.passage
    names = [*_names(claim.subject, whole=True), *_names(claim.label), *_names(claim.body)]
    strangers = [name for name in names if not passage.vocabulary.resembles(name)]
    lacking = [name for name in strangers if not _is_known(name, claim)]
    return claim.reject("name", "a name is not in the source", lacking) if lacking else None


def _names(words: list[Word], *, whole: bool = False) -> Iterator[Word]:
    """A field's first word may be capitalised for being first."""
    for index, word in enumerate(words):
        if (
            word.is_capitalised
            and word.is_content
            and "title" not in word.classes
            and word.plain[1:]
        ):
            is_common = readings(word.plain) and (
                not whole or words[1:] or "person" in word.classes
            )
            if index or not is_common:
                yield word


def _is_known(name: Word, claim: Claim) -> bool:
    source = claim.passage.source
    if name.plain in source.speakers or claim.passage.resembles_in_context(name):
        return True
    if claim.passage.vocabulary.has_synonym(name) or source.vocabulary.spells_out(name):
        return True
    return name in source.vocabulary or _expands_acronym(name, claim)


def _expands_acronym(name: Word, claim: Claim) -> bool:
    """ "Los Angeles" for "LA"."""
    words = claim.words
    start = end = words.index(name)
    while start and words[start - 1].is_capitalised:
        start -= 1
    while end < len(words) and words[end].is_capitalised:
        end += 1
    return any(map(Vocabulary(words[start:end]).spells_out, claim.passage.words))


def check_numbers(claim: Claim) -> Rejection | None:
    passage = claim.passage
    claimed = [(at, values) for at, values in _numbers(claim.words) if _is_figure(claim.words, at)]
    if not claimed:
        return None
    said = dict(_numbers(passage.words))
    near = set().union(*said.values())
    wrong = [(at, values) for at, values in claimed if near.isdisjoint(values)]
    if wrong:
        texts = [passage.nearby, *(turn.text for turn in passage.earlier)]
        far = {v for text in texts for _, values in _numbers(read_words(text)) for v in values}
        wrong = [
            (at, values) for at, values in wrong if far.isdisjoint(values) or _displaces(claim, at)
        ]
    if wrong:
        words = [claim.words[at] for at, _ in wrong]
        return claim.reject("number", "a number is not in the source", words)
    moved = [claim.words[at] for at, values in claimed if _counts_another(claim, at, values, said)]
    return claim.reject("number", "the source gives another number", moved) if moved else None


def _numbers(words: Sequence[Word]) -> Iterator[tuple[int, set[float | str]]]:
    """Each number's place, and the ways to read it: "22k" is 22 or 22,000."""
    for at, word in enumerate(words):
        if word.value is None:
            if word.plain[:1].isdigit():
                yield at, {word.plain, word.plain.removesuffix(":00"), *_hour(word.plain)}
            continue
        values: set[float | str] = {word.value, word.plain}
        for first, second in ((at, at + 1), (at - 1, at)):
            if first >= 0 and second < len(words):
                values |= _joined(words[first], words[second])
        yield at, values


def _hour(plain: str) -> list[float]:
    hour = plain.removesuffix(":00")
    return [float(hour)] if hour.isdecimal() and len(hour) <= 2 else []


def _joined(one: Word, other: Word) -> set[float | str]:
    if one.value is None:
        return set()
    if other.plain in _SCALES:
        return {round(prod((one.value, _SCALES[other.plain])), 6)}
    is_compound = one.plain.isalpha() and one.value >= 20 and other.value and other.value < 10
    return {one.value + (other.value or 0)} if is_compound else set()


def _is_figure(words: Sequence[Word], at: int) -> bool:
    """ "One", "first" and "couple" are as often manners of speech."""
    return "loose_number" not in words[at].classes


def _units(words: Sequence[Word], at: int) -> set[str]:
    """What a number counts: the run of plain words after it."""
    following = [word for word in words[at + 1 : at + 4] if word.plain not in _ORDINAL_ENDINGS]
    return {
        word.term for word in takewhile(lambda w: w.is_content and w.value is None, following[:2])
    }


def _displaces(claim: Claim, at: int) -> bool:
    """Whether a number from elsewhere in the talk stands where the quote has its own."""
    quote, timed = claim.passage.quote_words, read_words(claim.row.time_phrase or "")
    used = {value for _, values in _numbers(claim.words + timed) for value in values}
    return any(used.isdisjoint(values) and _is_figure(quote, i) for i, values in _numbers(quote))


def _counts_another(
    claim: Claim, at: int, values: set[float | str], said: dict[int, set[float | str]]
) -> bool:
    """ "5 likes" from "20 likes and 5 comments"."""
    units, words = _units(claim.words, at), claim.passage.words
    counts = [others for place, others in said.items() if units & _units(words, place)]
    own_units = [_units(words, place) for place, others in said.items() if others & values]
    return bool(counts) and all(map(values.isdisjoint, counts)) and all(own_units)
