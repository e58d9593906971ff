"""The training loop that all the adapters share."""

import argparse
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from random import Random

import torch
from torch import Tensor
from torch.nn.functional import pad

from training.adapting import Network

BATCH = 16
WARM_UP = 0.06
UNLABELLED = -100
_SORTED_BATCHES = 40
_LENGTH_STEP = 8
"""Batches come in few shapes, since the matrix library prepares itself anew for each."""

Example = tuple[Tensor, Tensor]
"""Tokens and their labels: one for them all, or a row for each."""


def option_parser(
    what: str, adapter: Path, *, needs_corpus: bool = True
) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=f"Train the adapter of the {what}.")
    if needs_corpus:
        parser.add_argument("corpus", type=Path, nargs="+", help="the text that labels point at")
    parser.add_argument("--out", type=Path, default=adapter)
    parser.add_argument("--start", type=Path, help="an adapter to go on from")
    return parser


def batches(examples: list[Example], random: Random) -> list[Example]:
    """Examples of like length go together, so that little is padding."""
    random.shuffle(examples)
    found = []
    for start in range(0, len(examples), BATCH * _SORTED_BATCHES):
        some = sorted(examples[start : start + BATCH * _SORTED_BATCHES], key=lambda e: len(e[0]))
        found += [_batch(some[at : at + BATCH]) for at in range(0, len(some), BATCH)]
    random.shuffle(found)
    return found


def _batch(examples: list[Example]) -> Example:
    length = len(examples[-1][0]) + -len(examples[-1][0]) % _LENGTH_STEP
    ids = [pad(each, (0, length - len(each))) for each, _ in examples]
    labels = [
        pad(each, (0, 0, 0, length - len(each)), value=UNLABELLED) if each.dim() else each
        for _, each in examples
    ]
    return torch.stack(ids), torch.stack(labels)


def train(
    network: Network,
    steps: Sequence[Example],
    rate: float,
    loss_of: Callable[[Tensor, Tensor], Tensor],
) -> None:
    weights = list(network.trained.values())
    optimiser = torch.optim.AdamW(weights, rate, weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min((step + 1) / len(steps) / WARM_UP, 1 - step / len(steps))
    )
    started, losses = time.monotonic(), []
    for step, (ids, labels) in enumerate(steps, 1):
        loss = loss_of(network(ids), labels)
        loss.backward()
        torch.nn.utils.clip_grad_norm_(weights, 1.0)
        optimiser.step()
        schedule.step()
        optimiser.zero_grad()
        losses.append(loss.item())
        if step % 100 == 0:
            mean, seconds = sum(losses[-100:]) / 100, time.monotonic() - started
            print(f"step {step} of {len(steps)}: loss {mean:.3f}, {seconds:.0f} s", flush=True)
