"""Which of a clause's time phrases dates it, and which way that phrase points."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from functools import lru_cache
from typing import Literal, NamedTuple

from yester.dates import read_phrase
from yester.language.lexicon import words
from yester.language.tokens import TIME, Token

Direction = Literal["past", "today", "future", "either", "onset"]

_ANY_DAY = date(2100, 6, 15)
_UNBOUNDED = 10_000
_ANCHORED = 2


class Pointing(NamedTuple):
    direction: Direction
    stated: bool
    days: int


class When(NamedTuple):
    token: Token
    direction: Direction
    stated: bool


def choose(tokens: Sequence[Token], said_on: date | None, *, past: bool) -> When | None:
    """The most exact phrase that fits the tense; one after "not" is what was not meant."""
    ranked = []
    for index, token in enumerate(tokens):
        pointing = token.word == TIME and _pointing(token.text, said_on or _ANY_DAY)
        if pointing and not is_disowned(tokens, index):
            clashes = past and pointing.direction == "future"
            rank = clashes, not pointing.stated, pointing.days, index
            ranked.append((rank, When(token, pointing.direction, pointing.stated)))
    return min(ranked)[1] if ranked else None


def is_disowned(tokens: Sequence[Token], index: int) -> bool:
    before = [token.word for token in tokens[max(0, index - 2) : index]]
    return before[-1:] == ["not"] or before in (
        ["not", "on"],
        ["instead", "of"],
        ["rather", "than"],
    )


def destination(tokens: Sequence[Token], said_on: date | None) -> When | None:
    """The date after "to" in "moved to the 9th" and "moved from Monday to Friday"."""
    for index, token in reversed(list(enumerate(tokens))):
        if token.word != TIME:
            continue
        lead, to, rest = f" {token.text}".replace(" until ", " to ").rpartition(" to ")
        if to and (
            lead.lower().startswith(" from") or not lead or tokens[index - 1].word == "from"
        ):
            token = replace(token, text=rest, start=token.end - len(rest))
        elif tokens[index - 1].word not in ("to", "for"):
            continue
        return choose([token], said_on, past=False)
    return None


def without_times(tokens: Sequence[Token]) -> list[Token]:
    """The tokens less their time phrases and the words that only lead to those."""
    kept: list[Token] = []
    for index, token in enumerate(tokens):
        if token.word != TIME:
            kept.append(token)
            continue
        if index and tokens[index - 1].word in words("time_lead"):
            kept.pop()
        while kept and (kept[-1].word in words("time_hedge") or kept[-1].word == ","):
            kept.pop()
    return kept


@lru_cache(10_000)
def _pointing(phrase: str, said_on: date) -> Pointing | None:
    back = read_phrase(phrase, said_on=said_on, tense="past")
    ahead = read_phrase(phrase, said_on=said_on, tense="future")
    if not back or not ahead:
        return None
    days = _ANCHORED if back.anchor else back.span.days or _UNBOUNDED
    direction: Direction = "either"
    if back.ongoing:
        direction = "onset"
    elif back.span.first and back.span.first > said_on:
        direction = "future"
    elif not back.stated or (ahead.span.last and ahead.span.last < said_on):
        direction = "past"
    elif back.span == ahead.span and back.span.first == back.span.last == said_on:
        direction = "today"
    return Pointing(direction, back.stated, days)
