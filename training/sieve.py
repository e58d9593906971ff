"""Trains the sieve before the planner: `python -m training.sieve`. See README.md."""

from argparse import ArgumentParser
from pathlib import Path
from random import Random

import numpy as np
import torch
from safetensors.numpy import save_file

from training.corpus import Corpus
from training.labelled import is_held_out
from training.planner import is_answer, read_lines, roughened
from training.tagging import unmarked
from training.turns import read_turns
from yester.models.embedding.local import DIMENSIONS, LocalEmbedder
from yester.models.sieve import WEIGHTS, logits
from yester.query.asking.operations import COMPUTED

_HIDDEN, _STEPS = 64, 400
_LEAST_CHANCE = 0.03
_LED_IN_SHARE = 0.15


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("sources", type=Path, nargs="+", help="the public text that labels name")
    turns = (each.turn for each in read_turns(Corpus(parser.parse_args().sources)))
    random = Random(0)
    torch.manual_seed(0)
    told = [turn.text for turn in turns if turn.role == "user"]
    lines = dict.fromkeys(told, False)
    for lead, marked in (line for line in read_lines() if not is_answer(line[0])):
        # A question often follows a sentence about something else.
        opening = random.choice(told)[:80] + " " if random.random() < _LED_IN_SHARE else ""
        lines[opening + roughened(unmarked(marked)[0], random)] = lead.split()[0] in COMPUTED
    vectors, wanted = LocalEmbedder().embed(list(lines)), np.array(list(lines.values()))
    held = np.array(list(map(is_held_out, lines)))
    weights = _fit(vectors[~held], wanted[~held])
    save_file(weights, WEIGHTS)
    passed = logits(vectors[held], weights) >= 0
    for name, some in (("such questions", wanted[held]), ("other messages", ~wanted[held])):
        print(f"{passed[some].mean():.1%} of {some.sum()} {name} pass")


def _fit(vectors: np.ndarray, wanted: np.ndarray) -> dict[str, np.ndarray]:
    nn = torch.nn
    network = nn.Sequential(nn.Linear(DIMENSIONS, _HIDDEN), nn.ReLU(), nn.Linear(_HIDDEN, 1))
    optimiser = torch.optim.AdamW(network.parameters(), 0.01, weight_decay=0.3)
    inputs, targets = torch.tensor(vectors), torch.tensor(wanted).float()
    for _ in range(_STEPS):
        optimiser.zero_grad()
        found = network(nn.functional.dropout(inputs, 0.2))[:, 0]
        nn.functional.binary_cross_entropy_with_logits(found, targets).backward()
        optimiser.step()
    weights = {name: each.numpy() for name, each in network.state_dict().items()}
    weights["2.bias"] -= np.log(_LEAST_CHANCE / (1 - _LEAST_CHANCE))
    return weights


if __name__ == "__main__":
    main()
