"""Trains the verifier's adapter: `python -m training.verifier CORPUS...`. See README.md."""

from collections import defaultdict
from random import Random
from typing import NamedTuple

import numpy as np
import torch
from safetensors.numpy import load_file, save_file
from torch import Tensor

from training.adapting import Network
from training.augmenting import augmented, distracted
from training.corpus import Corpus
from training.fitting import Example, batches, option_parser, train
from training.histories import read_histories
from training.history_pairs import pairs_of
from training.labelled import LABELS, Pair, read_pairs
from yester.models.embedding import LocalEmbedder
from yester.models.encoder.loading import load_vocabulary
from yester.models.encoder.network import LAYERS, Shape, Vocabulary, Weights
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
    """One pass. The labels that were written for it stand in labels/ under its number."""

    rate: float
    repeats_of_new: int
    share_of_old: float
    share_distracted: float = 0
    averaged: tuple[int, ...] = ()
    """It ends as the mean of these rounds' weights, which errs less than any one of them."""


ROUNDS = {
    1: Round(1e-3, 1, 0),
    2: Round(8e-4, 2, 0.85),
    3: Round(5e-4, 2, 0.3, 0.4),
    4: Round(2.5e-4, 2, 0.2, 0.2),
    5: Round(7e-4, 0, 1, 0.25),
    6: Round(5e-4, 2, 0.15, 0.2, averaged=(4, 5, 6, 6)),
    7: Round(3e-4, 1, 0.25, 0.2, averaged=(6, 7)),
    8: Round(2.5e-4, 3, 0.1, 0.2, averaged=(7, 8, 8)),
}


def main() -> None:
    parser = option_parser("verifier", ADAPTER)
    parser.add_argument("--rounds", type=int, nargs="+", default=list(ROUNDS))
    options = parser.parse_args()
    corpus, vocabulary = Corpus(options.corpus), load_vocabulary()
    torch.manual_seed(0)
    network = Network(Shape(LAYERS, False), torch.stack([_HEAD_FROM[each] for each in LABELS]) / 2)
    made = {options.rounds[0] - 1: load_file(options.start)} if options.start else {}
    for number in options.rounds:
        round_, random = ROUNDS[number], Random(number)
        if number - 1 in made:
            network.load(made[number - 1])
        old = [pair for earlier in range(1, number) for pair in _pairs(corpus, earlier, random)]
        new = _pairs(corpus, number, random)
        again = read_pairs(corpus, number) * (round_.repeats_of_new - 1)
        chosen = new + again + [pair for pair in old if random.random() < round_.share_of_old]
        chosen = list(distracted(chosen, round_.share_distracted, random))
        taught = augmented([pair for pair in chosen if not pair.is_held_out], random)
        steps = batches([_example(pair, vocabulary) for pair in taught], random)
        train(network, steps, round_.rate, _loss)
        made[number] = network.adapter()
        network.load(_mean([made[each] for each in round_.averaged or (number,) if each in made]))
        held_out = [pair for pair in old + new if pair.is_held_out]
        made[number] = network.adapter(calibrate(network, held_out, vocabulary))
        save_file(made[number], options.out)


def _pairs(corpus: Corpus, number: int, random: Random) -> list[Pair]:
    embedder = LocalEmbedder()
    told = [pair for each in read_histories(number) for pair in pairs_of(each, embedder, random)]
    # A history has few relations beside its claims.
    relations = [pair for pair in told if isinstance(pair.other, Scene) and not pair.is_held_out]
    return read_pairs(corpus, number) + told + relations


def _mean(adapters: list[Weights]) -> Weights:
    return {name: np.mean([each[name] for each in adapters], 0, "float32") for name in adapters[0]}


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
