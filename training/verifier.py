"""Trains the verifier's adapter: `python -m training.verifier CORPUS...`. See README.md."""

from collections import defaultdict
from pathlib import Path
from random import Random
from typing import NamedTuple

import torch
from safetensors.numpy import load_file, save_file
from torch import Tensor

from training.adapting import Network, load_vocabulary
from training.augmenting import augmented, distracted
from training.corpus import Corpus
from training.fitting import Example, batches, option_parser, train
from training.histories import read_histories
from training.history_pairs import pairs_of
from training.labelled import LABELS, Pair, read_pairs
from yester.models.embedding import LocalEmbedder
from yester.models.encoder.network import LAYERS, Shape, Vocabulary
from yester.models.verifier import Scene
from yester.models.verifier.local import ADAPTER, SUPPORT, relation_input, support_input

_CONTRADICTS, _ENTAILS, _NEUTRAL = torch.eye(3)
_HEAD_FROM = {
    **dict.fromkeys("YS", _ENTAILS),
    **dict.fromkeys("MO", (_ENTAILS + _NEUTRAL) / 2),
    **dict.fromkeys("FWA", _NEUTRAL),
    **dict.fromkeys("DCVE", _CONTRADICTS),
    **dict.fromkeys("NU", (_NEUTRAL + _CONTRADICTS) / 2),
}


class Round(NamedTuple):
    """One pass. The labels that were written for it stand in labels/pairs/ under its number."""

    rate: float
    repeats_of_new: int
    share_of_old: float
    share_distracted: float = 0
    reads_histories: bool = False


ROUNDS = {
    1: Round(1e-3, 1, 0),
    2: Round(8e-4, 2, 0.85),
    3: Round(5e-4, 2, 0.3, 0.4),
    4: Round(2.5e-4, 2, 0.2, 0.2),
    5: Round(7e-4, 0, 1, 0.25),
    6: Round(5e-4, 2, 0.15, 0.2, reads_histories=True),
}


def main() -> None:
    parser = option_parser("verifier", ADAPTER)
    parser.add_argument("--rounds", type=int, nargs="+", default=list(ROUNDS))
    options = parser.parse_args()
    corpus, vocabulary = Corpus(options.corpus), load_vocabulary()
    torch.manual_seed(0)
    network = Network(Shape(LAYERS, False), torch.stack([_HEAD_FROM[each] for each in LABELS]) / 2)
    if options.start:
        network.load(load_file(options.start))
    for number in options.rounds:
        (rate, repeats, share, distraction, reads_histories), random = (
            ROUNDS[number],
            Random(number),
        )
        old = [pair for earlier in range(1, number) for pair in read_pairs(corpus, earlier)]
        new = read_pairs(corpus, number)
        chosen = new * repeats + [pair for pair in old if random.random() < share]
        chosen = list(distracted(chosen, distraction, random))
        if reads_histories:
            embedder = LocalEmbedder()
            told = [p for each in read_histories() for p in pairs_of(each, embedder, random)]
            # Relations are few beside claims.
            chosen += told + [pair for pair in told if isinstance(pair.other, Scene)]
            new += told
        taught = augmented([pair for pair in chosen if not pair.is_held_out], random)
        train(network, batches([_example(p, vocabulary) for p in taught], random), rate, _loss)
        held_out = [pair for pair in old + new if pair.is_held_out]
        adapter = network.adapter(calibrate(network, held_out, vocabulary))
        save_file(adapter, options.out)
        network.load(adapter)


@torch.no_grad()
def calibrate(network: Network, held_out: list[Pair], vocabulary: Vocabulary) -> float:
    """The temperature at which chances are most honest. Prints the share right, by file."""
    examples = [_example(pair, vocabulary) for pair in held_out]
    labels = torch.stack([label for _, label in examples])
    logits = torch.cat([network(ids[None]) for ids, _ in examples])
    right = defaultdict(list)
    for pair, guess in zip(held_out, _own_question(logits, labels).argmax(1), strict=True):
        right[pair.source].append(LABELS[guess] in _allowed(pair.label))
    for source, each in right.items():
        print(f"{source}: {sum(each) / len(each):.1%} of {len(each)} held out")
    temperatures = (step / 20 for step in range(10, 61))
    return min(temperatures, key=lambda each: _loss(logits / each, labels).item())


def _allowed(label: str) -> str:
    return "FW" if label == "P" else label


def _loss(logits: Tensor, labels: Tensor) -> Tensor:
    chances = _own_question(logits, labels).log_softmax(1)
    return -chances.masked_fill(~_ALLOWS[labels], -1e4).logsumexp(1).mean()


def _own_question(logits: Tensor, labels: Tensor) -> Tensor:
    """A pair chooses only among the answers to its own question."""
    is_support = torch.arange(len(LABELS)) < SUPPORT.stop
    asks_support = _ALLOWS[labels, SUPPORT].any(1, keepdim=True)
    return logits[:, 0].masked_fill(is_support != asks_support, -1e4)


_WRITTEN = f"{LABELS}P"
_ALLOWS = torch.tensor([[each in _allowed(label) for each in LABELS] for label in _WRITTEN])


def _example(pair: Pair, vocabulary: Vocabulary) -> Example:
    scene, other = pair.scene, pair.other
    texts = (
        relation_input(scene, other) if isinstance(other, Scene) else support_input(scene, other)
    )
    return torch.tensor(vocabulary.pair(*texts)), torch.tensor(_WRITTEN.index(pair.label))


if __name__ == "__main__":
    main()
