"""Finds what a question asks and its parts, and the short answer in a sentence."""

import re
from pathlib import Path
from typing import NamedTuple

import numpy as np

from yester.models.encoder import Encoder
from yester.models.encoder.network import Vocabulary
from yester.models.tagger.heads import (
    FLAG,
    Heads,
    Input,
    Offsets,
    as_input,
    by_head,
    likeliest_runs,
    pieces,
    runs,
    words_of,
)

ADAPTER = Path(__file__).with_name("questions.safetensors")
_OPERATIONS = "other when said ago between duration order count during latest value whether why"
OF_THE_WHOLE: Heads = {
    "operation": _OPERATIONS.split(),
    "pick": ("", "first", "second", "third", "last"),
    "side": ("", "before", "after", "either"),
    "sought": ("", "who", "where", "which", "amount"),
    **dict.fromkeys(("reversed", "planned", "ongoing", "things"), FLAG),
}
HEADS: Heads = {
    **OF_THE_WHOLE,
    "event": ("outside", "opens", "goes on"),
    "closes": FLAG,
    "part": ("", "about", "period", "before", "after", "unit"),
    "answer": ("outside", "opens", "goes on"),
}
MOST_TOKENS = 200
LEAST_CHANCE = 0.5
_PIECE = re.compile(r"[$€£#]?\w+(?:[-.,:/'’]\w+)*%?")
_FAIR_CHANCE = 0.02


class Parts(NamedTuple):
    """Offsets into the question."""

    classes: dict[str, str]
    operations: list[str]
    """Those with a fair chance, the likeliest first."""
    events: list[Offsets]
    others: dict[str, list[Offsets]]


def question_input(vocabulary: Vocabulary, question: str) -> Input:
    return as_input(vocabulary, "", question, _fitting(vocabulary, question))


def answer_input(vocabulary: Vocabulary, question: str, text: str) -> Input:
    return as_input(vocabulary, f"answer: {question}", text, _fitting(vocabulary, text))


def tag(encoder: Encoder, question: str) -> Parts:
    given = question_input(encoder.vocabulary, question)
    logits = encoder.logits(given.ids)
    whole, heads = by_head(logits[0], HEADS), by_head(logits[given.places], HEADS)
    classes = {name: each[int(whole[name].argmax())] for name, each in OF_THE_WHOLE.items()}
    part = heads["part"].argmax(1)
    others = {name: _offsets(given, runs(part == at)) for at, name in enumerate(HEADS["part"])}
    chances = sorted(zip(np.exp(whole["operation"]), HEADS["operation"], strict=True), reverse=True)
    operations = [name for chance, name in chances if chance >= _FAIR_CHANCE]
    if given.words != words_of(question):
        # A plan from only its start could leave out events, and so give a wrong answer.
        classes["operation"] = "other"
    events = _offsets(given, likeliest_runs(heads["event"], heads["closes"]))
    return Parts(classes, operations, events, others)


def fits(vocabulary: Vocabulary, question: str) -> bool:
    return _fitting(vocabulary, question) == words_of(question)


def short_answer(encoder: Encoder, question: str, text: str) -> str | None:
    """The words of the text that answer, if some do."""
    given = answer_input(encoder.vocabulary, question, text)
    heads = by_head(encoder.logits(given.ids)[given.places], HEADS)
    found = likeliest_runs(heads["answer"], heads["closes"])
    chances = {run: 1 - np.exp(heads["answer"][run, 0]).mean() for run in found}
    best = max(chances, key=chances.__getitem__, default=None)
    if best is None or chances[best] < LEAST_CHANCE:
        return None
    start, end = _offsets(given, [best])[0]
    # "28:47" and "$4.50" are several words to the tagger, and one to a reader.
    pieces_met = (
        each for each in _PIECE.finditer(text) if each.start() < end and start < each.end()
    )
    edges = [edge for each in pieces_met for edge in each.span()]
    return text[min(edges) : max(edges)] if edges else None


def _fitting(vocabulary: Vocabulary, text: str) -> list[Offsets]:
    words = words_of(text)
    sizes = np.cumsum([len(each) for each in pieces(vocabulary, text, words)])
    return words[: int(np.searchsorted(sizes, MOST_TOKENS, "right"))]


def _offsets(given: Input, some: list[range]) -> list[Offsets]:
    return [(given.words[run[0]][0], given.words[run[-1]][1]) for run in some if given.words]
