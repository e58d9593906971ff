"""Says from a message's vector whether it may ask about order or elapsed time.

It spares `recall` the planner, which takes longer than the rest of it, for most messages.
"""

from functools import cache
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file

from yester.models.embedding import LocalEmbedder

WEIGHTS = Path(__file__).with_name("sieve.safetensors")


def may_ask_for_a_sum(message: str, model_folder: Path | None) -> bool:
    return bool(logits(LocalEmbedder(model_folder).embed([message]), _weights())[0] >= 0)


def logits(vectors: np.ndarray, weights: dict[str, np.ndarray]) -> np.ndarray:
    hidden = np.maximum(0, vectors @ weights["0.weight"].T + weights["0.bias"])
    found: np.ndarray = hidden @ weights["2.weight"][0] + weights["2.bias"]
    return found


@cache
def _weights() -> dict[str, np.ndarray]:
    return load_file(WEIGHTS)
