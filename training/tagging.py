"""What training the two taggers has in common."""

import argparse
import re
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from random import Random

import torch
from safetensors.numpy import load_file, save_file
from torch import Tensor
from torch.nn.functional import cross_entropy

from training.adapting import Network
from training.fitting import UNLABELLED, Example, batches, option_parser, train
from yester.models.encoder.network import Shape
from yester.models.tagger.heads import Heads, Input, Offsets

RATE = 1e-3
_WEIGHTS = {"bounds": 4.0, "closes": 3.0, "event": 3.0, "kind": 2.0, "role": 2.0, "part": 2.0}
_HIDDEN_SHARE, _MASK, _LAST_SPECIAL = 0.03, 128000, 3
_MARK = re.compile(r"\{(\w):|\}")


def unmarked(text: str) -> tuple[str, list[tuple[str, int, int]]]:
    """The text without its `{x:…}` marks, and the letter and offsets of each."""
    opened: list[tuple[str, int]] = []
    plain, at, marks = "", 0, []
    for found in _MARK.finditer(text):
        if found[1] or opened:
            plain, at = plain + text[at : found.start()], found.end()
            if found[1]:
                opened.append((found[1], len(plain)))
            else:
                marks.append((*opened.pop(), len(plain)))
    return plain + text[at:], marks


class Labels:
    """The classes of one input's tokens. What is never set is not taught."""

    def __init__(self, given: Input, heads: Heads) -> None:
        self._given, self._heads = given, heads
        self._rows = [[UNLABELLED] * len(heads) for _ in given.ids]

    def of_whole(self, head: str, name: str | bool) -> None:
        self._set([0], head, name)

    def of_words(self, head: str, name: str | bool, within: Offsets | None = None) -> None:
        self._set(self._places(within), head, name)

    def of_run(self, head: str, within: Offsets) -> None:
        places = self._places(within)
        self._set(places[:1], head, "opens")
        self._set(places[1:], head, "goes on")
        self._set(places[:-1], "closes", False)
        self._set(places[-1:], "closes", True)

    def example(self) -> Example:
        return torch.tensor(self._given.ids), torch.tensor(self._rows)

    def _places(self, within: Offsets | None) -> list[int]:
        pairs = zip(self._given.words, self._given.places, strict=True)
        return [at for (a, b), at in pairs if not within or (a < within[1] and within[0] < b)]

    def _set(self, places: Iterable[int], head: str, name: str | bool) -> None:
        column = list(self._heads).index(head)
        for place in places:
            self._rows[place][column] = (
                int(name) if isinstance(name, bool) else self._heads[head].index(name)
            )


def tagging_options(
    what: str, adapter: Path, epochs: int, *, needs_corpus: bool = True
) -> argparse.ArgumentParser:
    parser = option_parser(what, adapter, needs_corpus=needs_corpus)
    parser.add_argument("--epochs", type=int, default=epochs, help="0 only scores the adapter")
    return parser


def fit(
    out: Path,
    epochs: int,
    heads: Heads,
    layers: int,
    epoch: Callable[[Random], list[Example]],
    start: Path | None = None,
) -> None:
    random, sizes = Random(bool(start)), [len(classes) for classes in heads.values()]
    torch.manual_seed(0)
    network = Network(Shape(layers, True), torch.zeros(sum(sizes), 3))
    steps = [batch for _ in range(epochs) for batch in batches(epoch(random), random)]
    network.trained["head.bias"].data = _priors(steps, sizes)
    if start:
        network.load(load_file(start))
    steps = [(_partly_hidden(ids), labels) for ids, labels in steps]
    rate = RATE / 2 if start else RATE
    train(network, steps, rate, lambda logits, labels: _loss(logits, labels, heads))
    save_file(network.adapter(), out)


def _partly_hidden(ids: Tensor) -> Tensor:
    """So that it learns the shape of a sentence, and not only the words that it has seen."""
    return ids.masked_fill((torch.rand(ids.shape) < _HIDDEN_SHARE) & (ids > _LAST_SPECIAL), _MASK)


def _priors(steps: Sequence[Example], sizes: Sequence[int]) -> Tensor:
    """Without these, the encoder first learns them itself, by making all words look alike."""
    columns = torch.cat([labels.flatten(0, 1) for _, labels in steps]).T
    counts = [
        c[c != UNLABELLED].bincount(minlength=n) + 1 for c, n in zip(columns, sizes, strict=True)
    ]
    return torch.cat([(each / each.sum()).log() for each in counts])


def _loss(logits: Tensor, labels: Tensor, heads: Heads) -> Tensor:
    """A head counts by its weight, however many tokens it labels."""
    columns = logits.flatten(0, 1).split([len(each) for each in heads.values()], 1)
    losses = [
        _WEIGHTS.get(head, 1) * cross_entropy(own, wanted)
        for head, own, wanted in zip(heads, columns, labels.flatten(0, 1).T, strict=True)
        if (wanted != UNLABELLED).any()
    ]
    return torch.stack(losses).sum()
