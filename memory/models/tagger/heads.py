"""What the taggers say of each word, and how a text becomes their input."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from yester.models.encoder.network import Vocabulary

Heads = Mapping[str, Sequence[str]]
"""The classes of each output, in the order of the network's columns."""
Offsets = tuple[int, int]

FLAG = ("no", "yes")
_WORD = re.compile(r"\w{1,40}|[^\w\s]")


class Input(NamedTuple):
    ids: list[int]
    words: list[Offsets]
    places: list[int]
    """Of each word's first token."""


def words_of(text: str, start: int = 0, end: int | None = None) -> list[Offsets]:
    return [
        found.span() for found in _WORD.finditer(text, start, len(text) if end is None else end)
    ]


def pieces(vocabulary: Vocabulary, text: str, words: Sequence[Offsets]) -> Iterator[Sequence[int]]:
    """Each word's tokens. A line break before it is one more, since layout marks pasted text."""
    last = words[0][0] if words else 0
    for start, end in words:
        own = vocabulary.word(text[start:end], is_glued=bool(text[start - 1 : start].strip()))
        yield (*vocabulary.word("¶"), *own) if "\n" in text[last:start] else own
        last = end


def as_input(vocabulary: Vocabulary, context: str, text: str, words: list[Offsets]) -> Input:
    """The words are tagged, and the context is only read."""
    lead = vocabulary.opening(context)
    tokens = list(pieces(vocabulary, text, words))
    places = list(accumulate(map(len, tokens), initial=len(lead)))[:-1]
    ids = [*lead, *(id_ for each in tokens for id_ in each), lead[-1]]
    return Input(ids, words, places)


def by_head(logits: np.ndarray, heads: Heads) -> dict[str, np.ndarray]:
    """The log of each class's chance."""
    ends = list(accumulate(map(len, heads.values())))
    parts = zip(heads, np.split(logits, ends[:-1], axis=-1), strict=True)
    return {name: part - np.logaddexp.reduce(part, -1, keepdims=True) for name, part in parts}


def runs(is_in: Sequence[bool], opens: Sequence[bool] = ()) -> list[range]:
    """The stretches of words that are in something. One that `opens` starts a new stretch."""
    found: list[range] = []
    for at, inside in enumerate(is_in):
        if inside and found and found[-1].stop == at and not (len(opens) and opens[at]):
            found[-1] = range(found[-1].start, at + 1)
        elif inside:
            found.append(range(at, at + 1))
    return found


def likeliest_runs(bounds: np.ndarray, closes: np.ndarray) -> list[range]:
    """From the logs of (outside, opens, goes on), and of whether a word would end its run.

    The second is taught only inside runs. It is sure of the grammar where the first is unsure
    whether the words are worth keeping, and so keeps a run from stopping half way.
    """
    best, steps = [0.0, -np.inf, -np.inf], []
    stays = ends = 0.0
    for (outside, opens, goes_on), closing in zip(bounds.tolist(), closes.tolist(), strict=True):
        ended = [best[0], best[1] + ends, best[2] + ends]
        free, inside = max((0, 1, 2), key=ended.__getitem__), max((1, 2), key=best.__getitem__)
        steps.append((free, free, inside))
        best = [ended[free] + outside, ended[free] + opens, best[inside] + stays + goes_on]
        stays, ends = closing
    states = [int(np.argmax(best))]
    for step in reversed(steps[1:]):
        states.append(step[states[-1]])
    return runs([each > 0 for each in reversed(states)], [each == 1 for each in reversed(states)])
