"""Which of a clause's time phrases dates it, and which way that phrase points."""

import re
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
_SOON = 5
_COUNTED = re.compile(
    r"\b(?:ago|before|after|later|last|yesterday|yday|today|this)\b", re.IGNORECASE
)
_DIGIT = re.compile(r"\d")


class Pointing(NamedTuple):
    direction: Direction
    stated: bool
    days: int
    is_soon: bool


class When(NamedTuple):
    token: Token
    direction: Direction
    stated: bool
    is_label: bool = False
    """It stands before a noun, and dates that: "the March invoice"."""
    is_soon: bool = False
    """It could be either way, but the one to come is near and the last one nearly a year back."""


def choose(tokens: Sequence[Token], said_on: date | None, *, past: bool) -> When | None:
    """The most exact phrase that fits the tense; one after "not" is what was not meant."""
    ranked = []
    for index, token in enumerate(tokens):
        pointing = token.word == TIME and _pointing(token.text, said_on or _ANY_DAY)
        if pointing and not is_disowned(tokens, index):
            clashes = past and pointing.direction == "future"
            is_label = _is_label(tokens, index)
            rank = (
                clashes,
                not pointing.stated,
                is_label,
                pointing.days,
                not _DIGIT.search(token.text),
                index,
            )
            ranked.append(
                (rank, When(token, pointing.direction, pointing.stated, is_label, pointing.is_soon))
            )
    return min(ranked)[1] if ranked else None


def _is_label(tokens: Sequence[Token], index: int) -> bool:
    before, after = tokens[index - 1].word if index else "", tokens[index + 1 : index + 2]
    return before in words("definite") and bool(after) and after[0].is_content


def is_disowned(tokens: Sequence[Token], index: int) -> bool:
    before = [token.word for token in tokens[max(0, index - 2) : index]]
    return before[-1:] == ["not"] or before in (
        ["not", "the"],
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
        elif tokens[index - 1].word not in ("to", "for") and not token.text.startswith(
            ("until", "till")
        ):
            continue
        lead_word, _, rest = token.text.partition(" ")
        if lead_word in ("until", "till"):
            token = replace(token, text=rest, start=token.end - len(rest))
        return choose([token], said_on, past=False)
    return None


def without_times(tokens: Sequence[Token]) -> list[Token]:
    """The tokens less their time phrases and the words that only lead to those."""
    kept: list[Token] = []
    for index, token in enumerate(tokens):
        if token.word != TIME or _is_label(tokens, index):
            kept.append(token)
            continue
        # The "in" of "flew in two days ago" belongs to the verb.
        is_particle = len(kept) == 1 and kept[0].word == "in" and _COUNTED.search(token.text)
        if kept and tokens[index - 1].word in words("time_lead") and not is_particle:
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
    since, until = (
        abs(each.span.best - said_on).days if each.span.best else 0 for each in (back, ahead)
    )
    return Pointing(
        direction,
        back.stated,
        days,
        direction == "either" and since > _SOON * until > 0 and since > 200,
    )
