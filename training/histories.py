"""Reads the histories, each of which teaches all the models. See labels/histories/README.md."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from training.labelled import is_held_out, read_blocks
from training.tagging import unmarked
from training.turns import Labelled, written
from yester.models.tagger.turns import Clause
from yester.query.asking.phrasing import split_period, with_stem

_NUMBERED = re.compile(r"\[\[(\d+) ")
_VERDICTS = re.compile(r"([YMFWDP?])([\d,]+)")


class Claim(NamedTuple):
    words: str
    labels: dict[int, str]
    """By the number of the clause. Any other clause does not tell it."""


class History(NamedTuple):
    turns: list[Labelled]
    clauses: dict[int, tuple[Labelled, Clause]]
    questions: list[list[str]]
    """The fields of each line."""
    relations: list[tuple[int, str, int]]
    source: str
    is_held_out: bool

    def claims(self) -> Iterator[Claim]:
        for question, groups, *more in self.questions:
            parts = _parts(question)
            for words, group in zip(parts, groups.split("/"), strict=True):
                yield Claim(words, _labels(group))
            for end in more if question.startswith("duration") else ():
                yield Claim(f"{end.split()[0]} of {parts[0]}", _labels(end.partition(" ")[2]))

    def planner_lines(self) -> Iterator[tuple[str, str]]:
        """Its questions and short answers, as labels/questions has them."""
        for question, groups, *more in self.questions:
            lead, marked = question.split(" | ", 1)
            yield lead, marked
            told = [number for number, label in _labels(groups).items() if label == "Y"]
            if more and told and not lead.startswith("duration"):
                each, clause = self.clauses[told[0]]
                text = each.turn.text[clause.start : clause.end]
                if more[0] in text:
                    about = next(iter(_marked(marked, "a")), _parts(question)[0])
                    yield f"? {about}", text.replace(more[0], f"{{x:{more[0]}}}", 1)


def read_histories(round_: int | str = "*") -> list[History]:
    """Those that were written for one of the verifier's rounds, or all."""
    return [history(source, lines) for source, _, lines in read_blocks(f"histories/{round_}")]


def history(source: str, lines: list[str]) -> History:
    text = "\n".join(lines)
    told = re.split(r"(?m)^Q ", text)[0]
    turns: list[Labelled] = []
    clauses: dict[int, tuple[Labelled, Clause]] = {}
    for chat in re.split(r"(?m)^=$", told):
        previous = None
        for marked in re.split(r"(?m)^T: ", chat)[1:]:
            each = written([f"T: {_NUMBERED.sub('[[', marked)}"], source)._replace(
                previous=previous
            )
            numbers = map(int, _NUMBERED.findall(marked))
            clauses |= {n: (each, c) for n, c in zip(numbers, each.clauses, strict=True)}
            turns.append(each)
            previous = each.turn
    questions = [line[2:].split(" || ") for line in lines if line.startswith("Q ")]
    related = re.findall(r"(?m)^R (\d+) (\S) (\d+)$", text)
    relations = [(int(later), label, int(earlier)) for later, label, earlier in related]
    return History(turns, clauses, questions, relations, source, is_held_out(told))


def _labels(group: str) -> dict[int, str]:
    found = _VERDICTS.findall(group)
    return {int(n): label for label, numbers in found for n in numbers.split(",") if n}


def _marked(marked: str, letter: str) -> list[str]:
    """What is asked about may come in two pieces."""
    text, marks = unmarked(marked)
    pieces = [text[start:end] for own, start, end in marks if own == letter]
    return [" ".join(pieces)] if letter == "a" and pieces else pieces


def _parts(question: str) -> list[str]:
    """The claims, in the order of their marks, worded as `ask` puts them to the verifier."""
    marked = question.split(" | ", 1)[1]
    text, marks = unmarked(marked)
    about = next(iter(_marked(marked, "a")), None)
    stem = about if question.startswith("order") and _marked(marked, "e") else None
    parts: list[str] = []
    for letter, start, end in sorted(marks, key=lambda mark: mark[1]):
        if letter in "ebf":
            parts.append(split_period(with_stem(text[start:end], stem))[0] or text[start:end])
        elif letter == "a" and about and not stem and about not in parts:
            parts.append(about)
    return parts
