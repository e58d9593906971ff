"""Reads the labelled turns, in the format that labels/turns/README.md describes."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from training.corpus import Corpus, as_turn
from training.labelled import read_blocks
from training.tagging import unmarked
from yester.models.tagger.turns import HEADS, Clause
from yester.records.transcript import Message, Turn

KINDS = dict(zip("HGRPDCTFLKWIX", HEADS["kind"], strict=True))
ROLES = dict(zip("stqavr", HEADS["role"][1:], strict=True))
_HEADER = re.compile(r"([A-Z])([!^=~]*)(?:@(\w+))?([!^=~]*)")
_CLAUSE = re.compile(r"\[\[(\S+) (.*?)\]\]", re.DOTALL)


class Labelled(NamedTuple):
    turn: Turn
    previous: Turn | None
    clauses: list[Clause]
    source: str


def read_turns(corpus: Corpus) -> Iterator[Labelled]:
    for source, reference, lines in read_blocks("turns"):
        if not reference:
            yield written(lines, source)
            continue
        key, end = reference.split()
        turn, previous = corpus.turns(key)
        clauses = [_placed(*line.split()) for line in lines]
        yield Labelled(replace(turn, text=turn.text[: int(end)]), previous, clauses, source)


def written(lines: list[str], source: str) -> Labelled:
    *earlier, last = (
        each.strip().split(": ", 1) for each in re.split(r"(?m)^T: ", "\n".join(lines))[1:]
    )
    text, clauses, at = "", [], 0
    for found in _CLAUSE.finditer(last[1]):
        text, at = text + last[1][at : found.start()], found.end()
        words, deed, marks = parts_of(found[2])
        roles = (f"{letter}{len(text) + a}-{len(text) + b}" for letter, a, b in marks)
        places = (len(text), len(text) + len(words), len(text) + deed)
        clauses.append(_placed(found[1], *map(str, places), *roles))
        text += words
    previous = _turn(*earlier[-1]) if earlier else None
    return Labelled(_turn(last[0], text + last[1][at:]), previous, clauses, source)


def parts_of(marked: str) -> tuple[str, int, list[tuple[str, int, int]]]:
    """A clause's own words, the offset of its deed, and its marks."""
    words, marks = unmarked(marked.replace("|", "", 1))
    return words, max(0, unmarked(marked)[0].find("|")), marks


def _placed(header: str, start: str, end: str, deed: str, *marks: str) -> Clause:
    found = _HEADER.fullmatch(header)
    if not found:
        raise ValueError(f"{header!r} is no kind of clause")
    roles = defaultdict(list)
    for mark in marks:
        first, last = mark[1:].split("-")
        roles[ROLES[mark[0]]].append((int(first), int(last)))
    flags = (flag in found[2] + found[4] for flag in "^=!~")
    return Clause(int(start), int(end), KINDS[found[1]], int(deed), roles, found[3] or "", *flags)


def _turn(speaker: str, text: str) -> Turn:
    if speaker == "assistant":
        return as_turn(Message("assistant", text))
    return as_turn(Message("user", text, None if speaker == "user" else speaker))
