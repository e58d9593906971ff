"""Finds the clauses of a turn that tell an event, a fact or an instruction, and their parts."""

from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

import numpy as np

from yester.language.sentences import split_sentences
from yester.models.encoder import Encoder, load_encoder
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
from yester.records.transcript import Turn

ADAPTER = Path(__file__).with_name("turns.safetensors")
SKIMMER = ADAPTER.with_name("skimmer.safetensors")
"""The same heads on a quarter of the layers. It says where the tagger need not read."""
EVENT_KINDS = ("happened", "going on", "routine", "planned", "denied", "cancelled", "dating")
FACT_KINDS = ("current", "lasting", "preference", "goal", "instruction", "decision")
_ATTRIBUTES = """home employer job school car phone partner age name diet health pet family hobby
    owns uses likes dislikes about"""
HEADS: Heads = {
    "bounds": ("outside", "opens", "goes on"),
    "closes": FLAG,
    "kind": (*EVENT_KINDS, *FACT_KINDS),
    "role": ("", "subject", "time", "quantity", "attribute", "value", "reason"),
    "attribute": ("", *_ATTRIBUTES.split()),
    "in_deed": FLAG,
    "shares_time": FLAG,
    "shares_subject": FLAG,
    "revises": FLAG,
    "is_today": FLAG,
    "turn_tells": FLAG,
}

FLAGS = ("shares_time", "shares_subject", "revises", "is_today")

LEAST_CHANCE = 0.5
_WINDOW, _GLANCE = 170, 26
"""In tokens. An assistant's turn is read past a glance only if it seems to report something."""
_LEAST_TO_READ_ON = 0.15
_LEAST_TO_READ = 0.2
_CONTEXT = 84


class Clause(NamedTuple):
    """Offsets into the turn. `deed` is where the words for what was done begin."""

    start: int
    end: int
    kind: str
    deed: int
    roles: dict[str, list[Offsets]]
    attribute: str = ""
    """One of a few common attributes, where the text names none."""
    shares_time: bool = False
    shares_subject: bool = False
    revises: bool = False
    is_today: bool = False

    @property
    def is_event(self) -> bool:
        return self.kind in EVENT_KINDS


class Tagger(NamedTuple):
    skimmer: Encoder
    reader: Encoder

    @classmethod
    def load(cls, model_folder: Path | None) -> "Tagger":
        return cls(load_encoder(SKIMMER, model_folder), load_encoder(ADAPTER, model_folder))

    def tag(self, turn: Turn, previous: Turn | None) -> list[Clause]:
        clauses: list[Clause] = []
        for window, sentences in windows(self.reader.vocabulary, turn, previous):
            logits = self.skimmer.logits(window.ids)
            outside = by_head(logits[window.places], HEADS)["bounds"][:, 0]
            if 1 - np.exp(outside.min()) >= _LEAST_TO_READ:
                logits = self.reader.logits(window.ids)
                heads = by_head(logits[window.places], HEADS)
                clauses += [c for each in sentences for c in _clauses(window.words, heads, each)]
            tells = np.exp(by_head(logits[0], HEADS)["turn_tells"][1])
            if not (turn.is_embedded or clauses or tells >= _LEAST_TO_READ_ON):
                break
        return clauses


def windows(
    vocabulary: Vocabulary, turn: Turn, previous: Turn | None
) -> Iterator[tuple[Input, list[range]]]:
    """Whole sentences, as many as fit, with the range of words that each is."""
    room = _WINDOW if turn.is_embedded else _GLANCE
    held: list[list[Offsets]] = []
    size = 0
    for words, tokens in _sentences(vocabulary, turn.text):
        if held and size + tokens > room:
            yield _window(vocabulary, turn, previous, held)
            held, size, room = [], 0, _WINDOW
        held.append(words)
        size += tokens
    if held:
        yield _window(vocabulary, turn, previous, held)


def _sentences(vocabulary: Vocabulary, text: str) -> Iterator[tuple[list[Offsets], int]]:
    """The words of each, and how many tokens they are. One that fills a window is divided."""
    for start, end in split_sentences(text):
        words, first, size = words_of(text, start, end), 0, 1
        for at, tokens in enumerate(pieces(vocabulary, text, words)):
            if size + len(tokens) > _WINDOW:
                yield words[first:at], size
                first, size = at, 1
            size += len(tokens)
        if words:
            yield words[first:], size


def _window(
    vocabulary: Vocabulary, turn: Turn, previous: Turn | None, sentences: list[list[Offsets]]
) -> tuple[Input, list[range]]:
    """Further into a turn, its opening shows whether the words are pasted."""
    start, speaker = sentences[0][0][0], "friend" if turn.name else turn.role
    if turn.text[max(0, start - _CONTEXT) : start].strip():
        opening = turn.text[: min(start, _CONTEXT)]
        context = f"{opening} … {turn.text[max(len(opening), start - _CONTEXT // 2) : start]}"
    else:
        is_read = previous and (turn.is_embedded or previous.is_embedded)
        context = (
            previous.text[-(_CONTEXT if turn.is_embedded else _CONTEXT // 3) :]
            if previous and is_read
            else ""
        )
    words = [word for sentence in sentences for word in sentence]
    ends = list(accumulate(map(len, sentences), initial=0))
    given = as_input(vocabulary, f"{' '.join(context.split())} >> {speaker}:", turn.text, words)
    return given, list(map(range, ends, ends[1:]))


def _clauses(
    words: list[Offsets], heads: dict[str, np.ndarray], sentence: range
) -> Iterator[Clause]:
    bounds, closes = (heads[name][sentence.start : sentence.stop] for name in ("bounds", "closes"))
    for run in likeliest_runs(bounds, closes) if bounds[:, 0].min() < np.log(0.5) else ():
        part = slice(sentence.start + run.start, sentence.start + run.stop)
        if 1 - np.exp(heads["bounds"][part, 0]).mean() >= LEAST_CHANCE:
            yield _clause(words[part], {name: each[part] for name, each in heads.items()})


def _clause(words: list[Offsets], heads: dict[str, np.ndarray]) -> Clause:
    said = {name: HEADS[name][int(each.sum(0).argmax())] for name, each in heads.items()}
    role = heads["role"].argmax(1)
    roles = {
        name: [(words[run[0]][0], words[run[-1]][1]) for run in runs(role == at)]
        for at, name in enumerate(HEADS["role"])
        if name
    }
    # The deed starts where most of the words before are out of it, and most after are in.
    gains = (heads["in_deed"][:, 1] - heads["in_deed"][:, 0])[::-1].cumsum()[::-1]
    flags = (said[name] == "yes" for name in FLAGS)
    deed = words[int(gains.argmax())][0]
    return Clause(words[0][0], words[-1][1], said["kind"], deed, roles, said["attribute"], *flags)
