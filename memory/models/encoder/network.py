"""The shape of the network, DeBERTa-v3-xsmall, which training and serving share."""

from functools import cached_property, lru_cache, partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from safetensors import safe_open
from sentencepiece import SentencePieceProcessor

from yester.models.runtime import encodable, loaded_ahead

Weights = dict[str, np.ndarray]

LAYERS, WIDTH, HEADS, HEAD_WIDTH = 12, 384, 6, 64
EPSILON = 1e-7
MAX_TOKENS = 256

_MAX_SECOND_TOKENS, _MAX_CONTEXT_TOKENS, _MAX_WORD_TOKENS = 112, 52, 6
_EXACT_DISTANCES, _FARTHEST = 128, 511
_SCALE = (3 * HEAD_WIDTH) ** -0.5
_WORDS = "deberta.embeddings.word_embeddings.weight"
_PARTS = {
    "mix": "attention.output.dense",
    "up": "intermediate.dense",
    "down": "output.dense",
    "mix_norm": "attention.output.LayerNorm",
    "down_norm": "output.LayerNorm",
}


class Shape(NamedTuple):
    layers: int
    tags_words: bool


class Vocabulary:
    def __init__(self, path: Path) -> None:
        load = partial(SentencePieceProcessor, model_proto=path.read_bytes())
        self._pieces = loaded_ahead(load)
        self.word = lru_cache(50_000)(self._word)

    @cached_property
    def _marks(self) -> list[int]:
        return [self._pieces().piece_to_id(each) for each in ("[CLS]", "[SEP]")]

    def pair(self, first: str, second: str) -> list[int]:
        other = self._ids(second)[:_MAX_SECOND_TOKENS]
        own = self._ids(first)[: MAX_TOKENS - 3 - len(other)]
        opens, closes = self._marks
        return [opens, *own, closes, *other, closes]

    def opening(self, context: str) -> list[int]:
        opens, closes = self._marks
        return [opens, *self._ids(context)[-_MAX_CONTEXT_TOKENS:], closes]

    def _word(self, word: str, *, is_glued: bool = False) -> tuple[int, ...]:
        """A word that follows no space is spelt with other tokens."""
        glued = self._ids(f"({word}")[1:] if is_glued else []
        ids = glued or self._ids(word) or self._ids("?")
        return tuple(ids[:_MAX_WORD_TOKENS])

    def _ids(self, text: str) -> list[int]:
        return list(self._pieces().encode(encodable(text[: 8 * MAX_TOKENS])))


def word_vectors(path: Path) -> np.ndarray:
    """Halved a piece at a time, since the table is most of the model."""
    with safe_open(path, "numpy") as file:
        table = file.get_slice(_WORDS)
        size = table.get_shape()[0]
        pieces = (table[start : min(size, start + 8192)] for start in range(0, size, 8192))
        return np.concatenate([piece.astype(np.float16) for piece in pieces])


def base_weights(path: Path) -> Weights:
    """The published weights under short names, with all that is constant worked out."""
    with safe_open(path, "numpy") as file:
        stock = {name: file.get_tensor(name) for name in set(file.keys()) - {_WORDS}}

    def part(name: str, source: str) -> Weights:
        return {f"{name}.{each}": stock[f"{source}.{each}"] for each in ("weight", "bias")}

    places = stock["deberta.encoder.rel_embeddings.weight"]
    places = _normed(places, *part("", "deberta.encoder.LayerNorm").values())[_buckets()]
    weights = {
        **part("norm", "deberta.embeddings.LayerNorm"),
        **part("pool", "pooler.dense"),
        **part("head", "classifier"),
    }
    for layer in range(LAYERS):
        source = f"deberta.encoder.layer.{layer}"
        for name, own in _PARTS.items():
            weights |= part(f"{layer}.{name}", f"{source}.{own}")
        maps = [part("", f"{source}.attention.self.{n}_proj") for n in ("query", "key", "value")]
        query, key = (places @ each[".weight"].T + each[".bias"] for each in maps[:2])
        for each in (".weight", ".bias"):
            # The scale of attention is folded into the queries.
            scaled = [maps[0][each] * _SCALE, maps[1][each], maps[2][each]]
            weights[f"{layer}.qkv{each}"] = np.concatenate(scaled)
        weights[f"{layer}.place_keys"] = _by_head(key[::-1])
        weights[f"{layer}.place_queries"] = _by_head(query * _SCALE)
    return weights


def adapted(base: Weights, adapter: Weights) -> Weights:
    """An adapter holds pairs of thin matrices to add, and whole tensors to put in place."""
    own = {name: tensor.astype(np.float32) for name, tensor in adapter.items()}
    weights = base | {name: tensor for name, tensor in own.items() if name in base}
    for name in (name.removesuffix(".a") for name in own if name.endswith(".a")):
        weights[f"{name}.weight"] = base[f"{name}.weight"] + own[f"{name}.b"] @ own[f"{name}.a"]
    return weights


def shape_of(adapter: Weights) -> Shape:
    """It adapts the layers that it uses. One that tags words has a pooling layer of its own."""
    return Shape(sum(name.endswith("qkv.a") for name in adapter), "pool.weight" in adapter)


def _buckets() -> np.ndarray:
    """The row of the position table for each distance between two tokens, the least first."""
    distances = np.arange(1 - MAX_TOKENS, MAX_TOKENS)
    far = np.maximum(abs(distances), _EXACT_DISTANCES) / _EXACT_DISTANCES
    steps = np.ceil(np.log(far) / np.log(_FARTHEST / _EXACT_DISTANCES) * (_EXACT_DISTANCES - 1))
    size = np.minimum(abs(distances), _EXACT_DISTANCES) + steps.astype(int)
    rows: np.ndarray = np.sign(distances) * size + 2 * _EXACT_DISTANCES
    return rows


def _normed(rows: np.ndarray, weight: np.ndarray, bias: np.ndarray) -> np.ndarray:
    spread = np.sqrt(rows.var(-1, keepdims=True) + EPSILON)
    normed: np.ndarray = (rows - rows.mean(-1, keepdims=True)) / spread * weight + bias
    return normed


def _by_head(rows: np.ndarray) -> np.ndarray:
    """Shaped [heads, width of a head, distances]."""
    return np.ascontiguousarray(rows.reshape(-1, HEADS, HEAD_WIDTH).transpose(1, 2, 0))
