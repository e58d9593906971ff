"""The network in PyTorch, frozen but for a low-rank adapter and the head."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from yester.models.encoder.network import (
    EPSILON,
    HEAD_WIDTH,
    HEADS,
    MAX_TOKENS,
    WIDTH,
    Shape,
    Weights,
    base_weights,
    word_vectors,
)
from yester.models.hub import ENCODER

RANK = 32
ADAPTED = ("qkv", "mix", "up", "down")
"""The linear maps of a layer. The adapter adds a matrix of low rank to each."""

Tensors = dict[str, Tensor]


class Network:
    def __init__(self, shape: Shape, blend: Tensor) -> None:
        """Each output starts as a blend of the base model's: contradicts, entails, neutral."""
        path = ENCODER.path("model.safetensors", None)
        base = base_weights(path) | {"words": word_vectors(path)}
        self._shape, self._tensors = shape, {name: torch.tensor(w) for name, w in base.items()}
        trained = {name: blend @ self._tensors[name] for name in ("head.weight", "head.bias")}
        if shape.tags_words:
            trained |= {"pool.weight": torch.eye(WIDTH), "pool.bias": torch.zeros(WIDTH)}
        for name in (f"{layer}.{each}" for layer in range(shape.layers) for each in ADAPTED):
            outputs, inputs = self._tensors[f"{name}.weight"].shape
            trained[f"{name}.a"] = nn.init.kaiming_uniform_(torch.empty(RANK, inputs), 5**0.5)
            trained[f"{name}.b"] = torch.zeros(outputs, RANK)
            self._tensors[f"{name}.weight"] = self._tensors[f"{name}.weight"].bfloat16()
        self.trained = {name: each.requires_grad_() for name, each in trained.items()}
        self._tensors |= self.trained
        self._layers = [
            {name.split(".", 1)[1]: t for name, t in self._tensors.items() if name.startswith(own)}
            for own in (f"{layer}." for layer in range(shape.layers))
        ]

    def load(self, adapter: Weights) -> None:
        for name, each in self.trained.items():
            each.data = torch.tensor(adapter[name]).float()

    def adapter(self, temperature: float = 1) -> Weights:
        return {
            name: (each / (temperature if name.startswith("head") else 1)).detach().half().numpy()
            for name, each in self.trained.items()
        }

    def __call__(self, ids: Tensor) -> Tensor:
        """Logits for a batch that is padded with 0, shaped [inputs, tokens, outputs]."""
        own, length = self._tensors, ids.shape[1]
        padding = torch.where(ids == 0, -1e4, 0.0)[:, None, None].bfloat16()
        reach = slice(MAX_TOKENS - length, MAX_TOKENS + length - 1)
        state = _norm(own["words"][ids].float(), own, "norm")
        for layer in self._layers:
            places = [layer[f"place_{n}"][..., reach].bfloat16() for n in ("keys", "queries")]
            attended = _attend(_linear(state, layer, "qkv"), padding, *places)
            if layer is self._layers[-1] and not self._shape.tags_words:
                state, attended = state[:, :1], attended[:, :1]
            state = _norm(state + _linear(attended, layer, "mix"), layer, "mix_norm")
            fed = _linear(functional.gelu(_linear(state, layer, "up")), layer, "down")
            state = _norm(state + fed, layer, "down_norm")
        pooled = functional.linear(state, own["pool.weight"], own["pool.bias"])
        return functional.linear(functional.gelu(pooled), own["head.weight"], own["head.bias"])


def _attend(joined: Tensor, padding: Tensor, place_keys: Tensor, place_queries: Tensor) -> Tensor:
    size, length, _ = joined.shape
    split = joined.view(size, length, 3, HEADS, HEAD_WIDTH).permute(2, 3, 0, 1, 4).contiguous()
    queries, keys, values = split.unbind()
    scores = queries @ keys.mT + _by_distance(queries, place_keys)
    scores = scores + _by_distance(keys, place_queries).mT + padding.transpose(0, 1)
    return (scores.softmax(-1) @ values).permute(1, 2, 0, 3).reshape(size, length, WIDTH)


def _by_distance(rows: Tensor, table: Tensor) -> Tensor:
    heads, size, length, _ = rows.shape
    flat = (rows.flatten(1, 2) @ table).view(heads, size, -1)[..., length - 1 : -1]
    return flat.view(heads, size, length, -1)[..., :length]


def _linear(state: Tensor, own: Tensors, name: str) -> Tensor:
    rows = state.bfloat16().flatten(0, 1)
    frozen = functional.linear(rows, own[f"{name}.weight"], own[f"{name}.bias"].bfloat16())
    thin = rows @ own[f"{name}.a"].bfloat16().T
    return torch.unflatten(frozen.addmm_(thin, own[f"{name}.b"].bfloat16().T), 0, state.shape[:2])


def _norm(state: Tensor, own: Tensors, name: str) -> Tensor:
    weight, bias = own[f"{name}.weight"], own[f"{name}.bias"]
    return functional.layer_norm(state, [WIDTH], weight, bias, EPSILON)
