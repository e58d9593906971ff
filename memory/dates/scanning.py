"""Walks a text and yields the longest phrase at each place where one can start."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from yester.dates import phrases  # noqa: F401 - importing adds the rules
from yester.dates.grammar import Parser, Purpose
from yester.dates.tokens import DateToken, tokenise
from yester.dates.words import head_words, listed

# Every phrase holds one of these words or shapes, no further than _LEAD tokens from its start.
_TRIGGER_WORDS = head_words(
    *("MONTH", "WEEKDAY", "WEEKDAYS", "SEASON", "SEASONS", "UNIT", "CALENDAR_UNIT", "NEAR_DAY"),
    *("DAY_PART", "HOLIDAY", "LONG_AGO", "DECADE_WORD"),
) - {"now", "last", "back"} | {"weekend", "weekends", "wknd", "thousand", "nineteen", "q"}
_TRIGGER_SHAPES = frozenset({"THOUSANDS", "EIGHT_DIGITS", "PAIR", "TRIPLE", "NTH", "DECADE"})
_TRIGGER_MARKS = re.compile(r"\d|\bjust now|(?:while|time|bit) back")
_LETTERS = re.compile("[a-z]+")
_LEAD = 10

LONGEST_PHRASE_CHARS = 200


class RuleHit(NamedTuple):
    """A phrase at tokens[start:end], and the value of its rule."""

    tokens: Sequence[DateToken]
    start: int
    end: int
    meaning: Any

    @property
    def offsets(self) -> tuple[int, int]:
        return self.tokens[self.start].start, self.tokens[self.end - 1].end


def scan(text: str, name: str, purpose: Purpose) -> Iterator[RuleHit]:
    """The matches of the named rule, left to right, none inside another."""
    lowered = text.lower()
    if _TRIGGER_WORDS.isdisjoint(_LETTERS.findall(lowered)) and not _TRIGGER_MARKS.search(lowered):
        return
    tokens = tokenise(text)
    parser, position = Parser(tokens, purpose), 0
    for trigger in _triggers(tokens):
        position = max(position, trigger - _LEAD)
        while position <= trigger:
            end, meaning = parser.longest(name, position) or (position + 1, None)
            if meaning:
                yield RuleHit(tokens, position, end, meaning)
            position = end


def scan_short(phrase: str, name: str) -> Iterator[RuleHit]:
    """Like `scan`, for a few words and a rule that needs no trigger."""
    tokens = tokenise(phrase)
    parser, position = Parser(tokens, "dating"), 0
    while position < len(tokens):
        end, meaning = parser.longest(name, position) or (position + 1, None)
        if meaning:
            yield RuleHit(tokens, position, end, meaning)
        position = end


def whole_match(phrase: str, name: str) -> RuleHit | None:
    """The match of all the words after "on" or "back in", which are taken on trust."""
    tokens = tokenise(phrase.rstrip(" .,;!?"))
    parser = Parser(tokens, "copied")
    for start, token in enumerate(tokens):
        end, meaning = parser.longest(name, start) or (0, None)
        if end == len(tokens):
            return RuleHit(tokens, start, end, meaning)
        if token.word not in listed("lead_ins") and token.word not in (",", "-"):
            break
    return None


def without(phrase: str, hits: Iterable[RuleHit]) -> str:
    """The phrase with blanks for the matches, so that the other words keep their offsets."""
    for start, end in (hit.offsets for hit in hits):
        phrase = phrase[:start] + " " * (end - start) + phrase[end:]
    return phrase


def says_nothing(phrase: str) -> bool:
    idle = listed("lead_ins") | listed("fillers")
    return all(token.word in idle for token in tokenise(phrase))


def _triggers(tokens: Sequence[DateToken]) -> Iterator[int]:
    for index, token in enumerate(tokens):
        if (
            token.word in _TRIGGER_WORDS
            or token.shape in _TRIGGER_SHAPES
            or token.word in ("now", "back", "'", "fy", "cy", "d", "w", "y", "h")
        ):
            yield index
