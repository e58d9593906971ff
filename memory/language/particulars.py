"""Names, numbers and identifiers, which can be compared exactly."""

import re
from collections.abc import Iterator

from yester.language.bigrams import UNSPACED
from yester.language.lexicon import readings, words
from yester.language.terms import plain_words

_CAPITALISED = re.compile(r"(?<![\w'’])[^\W\d_][\w&]+")
_FIGURE = re.compile(r"\d+(?:[.,:]\d+)*")
_NUMBER = re.compile(r"(\d+(?:[.,:]\d+)*) ?(k|m|bn|grand|hundred|thousand|million|billion)?\b|\d+")
_THOUSANDS = re.compile(r"[.,](?=\d{3}(?!\d))")
_SCALES = {"hundred": 2, "k": 3, "grand": 3, "thousand": 3, "m": 6, "million": 6, "bn": 9}
_SCALES["billion"] = 9
_LARGEST = 1e18


def names(text: str) -> list[str]:
    """The capitalised words, but for common ones that open a sentence."""
    text = text if text.isascii() else UNSPACED.sub(" - ", text)
    return [
        found[0]
        for found in _CAPITALISED.finditer(text)
        if found[0][0].isupper() and not _is_common(found[0].lower(), text[: found.start()])
    ]


def _is_common(word: str, before: str) -> bool:
    opens = before.rstrip()[-1:] in ".!?:"
    return word in words("function") or (opens and bool(readings(word)))


def figures(text: str) -> list[str]:
    """The numbers and versions that are written in digits."""
    return _FIGURE.findall(text)


def spellings(figure: str) -> set[str]:
    """The figures that are the same number: 1,200 and 1200, 4.50 and 4.5, 9:00 and 9."""
    found = {figure, _THOUSANDS.sub("", figure), figure.replace(",", ".")}
    return {re.sub(r"^0+(?=\d)|[.:]0+$|(?<=\.\d)0$(?<!^\d\.10)", "", each) for each in found}


def numbers(text: str) -> set[str]:
    """Every figure that a text could be said to hold: "twenty-two" has 22, and "22k" 22000."""
    found = {each for figure in figures(text) for each in spellings(figure)}
    for figure, scale in _NUMBER.findall(text.lower()):
        if scale and figure.replace(".", "", 1).isdecimal():
            found.add(f"{float(figure) * 10 ** _SCALES[scale]:.0f}")
    return found | set(map(str, _spelt_out(plain_words(text))))


def _spelt_out(said: list[str]) -> Iterator[int]:
    whole = part = 0.0
    for word in said:
        if word in ("hundred", "dozen"):
            part = (part or 1) * (100 if word == "hundred" else 12)
        elif word in NUMBER_WORDS:
            part += NUMBER_WORDS[word]
            yield NUMBER_WORDS[word]
        elif word in _SCALES and word[2:]:
            whole, part = whole + (part or 1) * 10 ** _SCALES[word], 0
        elif word == "half":
            part += 0.5
        elif word not in ("and", "a"):
            whole = part = 0
        if 1 <= whole + part < _LARGEST:
            yield int(whole + part)


def conflict(one: str, other: str) -> bool:
    """Each has a figure, or a name, that the other lacks."""
    return (_has_own_figure(one, other) and _has_own_figure(other, one)) or (
        _has_own_name(one, other) and _has_own_name(other, one)
    )


def missing_figures(claim: str, source: str) -> list[str]:
    claimed = figures(claim)
    held = numbers(source) if claimed else set()
    return [each for each in claimed if held.isdisjoint(spellings(each) | _scaled(each, claim))]


def _scaled(figure: str, text: str) -> set[str]:
    found = re.search(rf"{re.escape(figure)} ?[a-z]+", text.lower())
    return numbers(found[0]) if found else set()


def _has_own_figure(one: str, other: str) -> bool:
    return bool(missing_figures(one, other))


def _has_own_name(one: str, other: str) -> bool:
    return not set(plain_words(other)).issuperset(plain_words(" ".join(names(one))))


_UNITS = """one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen
    sixteen seventeen eighteen nineteen"""
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth"
ORDINAL_WORDS = {word: number for number, word in enumerate(_ORDINALS.split(), 1)}
CARDINAL_WORDS = {word: number for number, word in enumerate(_UNITS.split(), 1)}
NUMBER_WORDS = {
    **CARDINAL_WORDS,
    **{word: 10 * number for number, word in enumerate(_TENS.split(), 2)},
    **ORDINAL_WORDS,
    "once": 1,
    "twice": 2,
    "both": 2,
    "couple": 2,
    "pair": 2,
}
