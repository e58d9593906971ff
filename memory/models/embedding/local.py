"""MiniLM on ONNX Runtime."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from yester.models.embedding.interface import EMBEDDED_CHARACTERS, Vectors, unit_vectors
from yester.models.hub import EMBEDDER
from yester.models.runtime import encodable, open_session, run_each, shared

DIMENSIONS = 384
MAX_TOKENS = 256


@dataclass(frozen=True)
class LocalEmbedder:
    """All instances in a process share one model, loaded when first needed."""

    model_folder: Path | None = None
    name = EMBEDDER.repository

    def embed(self, texts: Sequence[str]) -> Vectors:
        import numpy as np

        if not texts:
            return np.empty((0, DIMENSIONS), dtype=np.float32)
        return unit_vectors(run_each(self.start().mean_of_tokens, texts))

    def load(self) -> None:
        self.start().session()

    def start(self) -> _Model:
        """It goes on loading on another core."""
        return _shared_model(self.model_folder)


class _Model:
    def __init__(self, folder: Path | None) -> None:
        from tokenizers import Tokenizer

        tokens = EMBEDDER.path("tokenizer.json", folder)
        self.session = open_session(EMBEDDER.path("onnx/model_quantized.onnx", folder))
        self._tokenizer = Tokenizer.from_file(str(tokens))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(MAX_TOKENS)
        self._latest: tuple[int, Vectors] | None = None

    def mean_of_tokens(self, text: str) -> Vectors:
        """A recall needs its message twice. The hash is kept, and no text."""
        if (latest := self._latest) and latest[0] == hash(text):
            return latest[1]
        mean = self._run(text)
        self._latest = hash(text), mean
        return mean

    def _run(self, text: str) -> Vectors:
        import numpy as np

        ids = np.array([self._tokenizer.encode(encodable(text[:EMBEDDED_CHARACTERS])).ids], "int64")
        inputs = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
        }
        mean: Vectors = self.session().run(None, inputs)[0][0].mean(axis=0)
        return mean


_shared_model = shared(_Model)
