"""The exact parts of the words for an event: its time words, and its place among repeats."""

import re
from collections.abc import Sequence

from yester.dates import read_phrase, spot_phrases
from yester.language.particulars import ORDINAL_WORDS, names

_PLACES = {word: nth - 1 for word, nth in ORDINAL_WORDS.items()} | dict.fromkeys(
    ("last", "latest", "most recent", "most recently", "this last"), -1
)
_ORDINAL = re.compile(rf"\b({'|'.join(_PLACES)})\b(?: times?\b)?(?= \w|(?<=time)$)")
_LEAD = re.compile(r"\b(?:(?:as of|back in|in|on|during|for|over|at|around) )$", re.I)
_DETERMINER = re.compile(r"\b(?:the|my|our|an?) (?:[A-Z]\w+ )?$")
_DAY_NAME = re.compile(r".*(?:day|night|weekend|morning|evening|summer|winter|spring|fall)", re.I)
_DEED = re.compile(r"\b(?:(?:did|have|has|had) \S+|i|we) \S.*", re.I)
_THEY = re.compile(r"\b(?:they|them|he|she)\b")
_HAS_A_DOER = re.compile(r"(?:i|we)\b", re.I)


def split_period(text: str) -> tuple[str, str | None]:
    """The text without its time words, and those words."""
    for start, end in spot_phrases(text):
        reading = read_phrase(text[start:end], said_on=None, tense="past")
        # In "the Sunday market", the day is part of a name.
        is_name = (
            _DETERMINER.search(text, 0, start)
            and _DAY_NAME.fullmatch(text[start:end])
            and text[end:].strip()
        )
        if (
            reading
            and reading.stated
            and not reading.anchor
            and text[end : end + 2] != "'s"
            and not is_name
        ):
            before = _LEAD.sub("", text[:start])
            return " ".join(f"{before} {text[end:]}".split()), text[start:end]
    return text, None


def split_ordinal(text: str) -> tuple[str, int | None]:
    """ "My last checkup" is the checkup at place -1."""
    found = _ORDINAL.search(text)
    return (
        (" ".join(_ORDINAL.sub("", text, 1).split()), _PLACES[found[1]]) if found else (text, None)
    )


def with_stem(option: str, stem: str | None) -> str:
    """ "The bike", of "which did I buy first", is "did I buy the bike"."""
    deed = _DEED.search(stem or "")
    if not stem or _HAS_A_DOER.match(option):
        return option
    return f"{deed[0]} {option}" if deed else f"{option} {stem}"


def with_shared_end(text: str, others: Sequence[str]) -> str:
    """In "my first and second visit", the first is a visit too."""
    ends = (other[found.end() :] for other in others if (found := _ORDINAL.search(other)))
    return text + next(ends, "") if text.rpartition(" ")[2] in _PLACES else text


def with_names(text: str, others: Sequence[str]) -> str:
    """In "from the Acme demo to them signing", the pronoun stands for the other event's name."""
    named = [name for other in others for name in names(f"so {other}")]
    return _THEY.sub(lambda _: named[0], text, 1) if named and not names(f"so {text}") else text
