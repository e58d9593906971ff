"""Cuts text into words, numbers and marks. Addresses, versions and prices stay whole, as NOISE."""

import re
from typing import NamedTuple

from yester.dates.words import listed

# Every repetition is bounded or consumes what it scans, which keeps the time linear.
_TOKEN = re.compile(
    r"""
      (?P<WORD>[^\W\d_]++(?![\d_@]|://)|2(?:day|nite|night|moro|morrow)\b)
    | (?P<CLOCK>(?:(?<=\d)t)?\d\d?:\d\d(?::\d\d(?:[.,]\d{1,9})?)?
        (?:z\b|(?<=:\d\d:\d\d)[+-]\d\d:?\d\d)?)
    | (?P<TRIPLE>\d{1,4}(?P<mark>[-/.])\d\d?(?P=mark)\d{1,4}(?!\d|(?P=mark)\d|[a-su-z_]))
    | (?P<PAIR>\d{1,4}/\d{1,4}(?![\w]|[/.]\d))
    | (?P<NOISE>[a-z]{2,9}://\S+ | [$€£#@][\w.,]*\w
        | \d++(?:[-/.]\d++){2,}+ | \d++(?:,\d{3})++(?!\d))
    | (?P<DECIMAL>\d++\.\d++)
    | (?P<NTH>\d\d?(?:st|nd|rd|th)\b)
    | (?P<DECADE>(?:1\d|20)?\d0['’]?s\b)
    | (?P<DIGITS>\d++)
    | (?P<PREFIX>(?:q|h|fy|cy|jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}+
        (?=\d{1,4}(?:st|nd|rd|th)?\b))
    | (?P<CODE>\w++(?:[.@-]\w++)*+)
    | (?P<CLITIC>(?<=\w)['’](?:s|ll|ve|re|m|d|t)\b)
    | (?P<MARK>\n(?![ ]{0,8}[^\W\d_])|\S)
    """,
    re.VERBOSE | re.IGNORECASE,
)
_PLAIN_MARKS = str.maketrans("’‘–—", "''--")
_DIGIT_SHAPES = {1: "SMALL", 2: "SMALL", 3: "HUNDREDS", 4: "THOUSANDS", 8: "EIGHT_DIGITS"}

SHAPES = frozenset({*_TOKEN.groupindex, *_DIGIT_SHAPES.values()})


class DateToken(NamedTuple):
    word: str
    shape: str
    start: int
    end: int
    capital: bool = False


NOTHING = DateToken("", "MARK", -1, -1)


def tokenise(text: str) -> list[DateToken]:
    tokens: list[DateToken] = []
    for match in _TOKEN.finditer(text):
        written, shape = match.group(), match.lastgroup or "MARK"
        if written == "." and tokens and tokens[-1].word in listed("abbreviations"):
            continue
        if shape == "DIGITS":
            shape = _DIGIT_SHAPES.get(len(written), "NOISE")
        word = written.lower() if written.isascii() else written.lower().translate(_PLAIN_MARKS)
        tokens.append(DateToken(word, shape, match.start(), match.end(), written[0].isupper()))
    return tokens
