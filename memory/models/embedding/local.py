"""MiniLM on ONNX Runtime, downloaded by name on first use."""

from __future__ import annotations

import os
import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache

from yester.errors import YesterError
from yester.models.embedding.interface import EMBEDDED_CHARACTERS, Vectors, unit_vectors

REPOSITORY = "Xenova/all-MiniLM-L6-v2"
WEIGHTS = "onnx/model_quantized.onnx"
DIMENSIONS = 384
MAX_TOKENS = 256
MAX_THREADS = 8

_loading = threading.Lock()


@dataclass(frozen=True)
class LocalEmbedder:
    """Holds no state: all instances in a process share one model, loaded when first needed."""

    name = REPOSITORY

    def embed(self, texts: Sequence[str]) -> Vectors:
        import numpy as np

        if not texts:
            return np.empty((0, DIMENSIONS), dtype=np.float32)
        with _loading:
            model = _shared_model()
        return unit_vectors(model.embed(texts))


class _Model:
    """Runs each text alone. Quantisation scales by batch, so neighbours would change a vector."""

    def __init__(self) -> None:
        import onnxruntime
        from tokenizers import Tokenizer, Truncation

        tokenizer = Tokenizer.from_file(_fetch("tokenizer.json"))
        tokenizer.padding, tokenizer.truncation = None, Truncation(MAX_TOKENS)
        self._tokenizer = tokenizer.compile()
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(
            _fetch(WEIGHTS), options, providers=["CPUExecutionProvider"]
        )
        self._threads = ThreadPoolExecutor(min(os.cpu_count() or 1, MAX_THREADS))

    def embed(self, texts: Sequence[str]) -> list[Vectors]:
        if len(texts) == 1:
            return [self._mean_of_tokens(texts[0])]
        return list(self._threads.map(self._mean_of_tokens, texts))

    def _mean_of_tokens(self, text: str) -> Vectors:
        import numpy as np

        encodable = text[:EMBEDDED_CHARACTERS].encode(errors="replace").decode()
        ids = np.array([self._tokenizer.encode(encodable).ids], dtype=np.int64)
        inputs = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
        }
        mean: Vectors = self._session.run(None, inputs)[0][0].mean(axis=0)
        return mean


@cache
def _shared_model() -> _Model:
    return _Model()


def _fetch(filename: str) -> str:
    """The file's path. The hub is asked only while the file is not in its cache."""
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    cached = try_to_load_from_cache(REPOSITORY, filename)
    if isinstance(cached, str):
        return cached
    try:
        return hf_hub_download(REPOSITORY, filename)
    except OSError as error:
        raise YesterError(
            f"Cannot download the embedding model {REPOSITORY} (23 MB, needed once): {error}"
        ) from error
