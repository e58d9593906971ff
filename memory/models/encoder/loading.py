"""Merges an adapter into the base weights and quantises them, once, into a cache."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from hashlib import sha256
from pathlib import Path
from typing import TYPE_CHECKING

from filelock import FileLock

from yester.errors import YesterError
from yester.models.hub import ENCODER
from yester.models.runtime import open_session, shared

if TYPE_CHECKING:
    import numpy as np

    from yester.models.encoder.network import Vocabulary


class Encoder:
    def __init__(self, adapter: Path, model_folder: Path | None) -> None:
        self.vocabulary, self._words = _vocabulary(model_folder)
        recipe = [adapter, *map(Path(__file__).with_name, ("network.py", "graph.py"))]
        name = sha256(b"".join(path.read_bytes() for path in recipe)).hexdigest()[:16]
        graph = _cached(f"{name}.onnx", model_folder, lambda *paths: _write_graph(adapter, *paths))
        self.session = open_session(graph)

    def logits(self, ids: Sequence[int]) -> np.ndarray:
        """A row for each token, or only for the first if the adapter judges its input whole."""
        tokens = self._words[list(ids)].astype("float32")
        logits: np.ndarray = self.session().run(None, {"tokens": tokens})[0]
        return logits


start_encoder = shared(Encoder)
"""It goes on loading on another core."""


def load_encoder(adapter: Path, model_folder: Path | None) -> Encoder:
    encoder = start_encoder(adapter, model_folder)
    encoder.session()
    return encoder


@shared
def _vocabulary(model_folder: Path | None) -> tuple[Vocabulary, np.ndarray]:
    """The tokens, and their vectors, which are mapped and not loaded."""
    import numpy as np

    words = _cached(f"{ENCODER.revision[:16]}.npy", model_folder, _write_words)
    return load_vocabulary(model_folder), np.load(words, mmap_mode="r")


def load_vocabulary(model_folder: Path | None = None) -> Vocabulary:
    from yester.models.encoder.network import Vocabulary

    name = f"{ENCODER.revision[:16]}.model"
    return Vocabulary(_cached(name, model_folder, _write_pieces, "tokenizer.json"))


def _cached(
    name: str,
    model_folder: Path | None,
    write: Callable[[Path, Path], None],
    source: str = "model.safetensors",
) -> Path:
    """A file that is made from a published one, and appears whole or not at all."""
    path = Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache").expanduser() / "yester" / name
    if path.exists():
        return path
    base, draft = ENCODER.path(source, model_folder), path.with_stem("draft")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(path.with_name("building.lock")):
            if not path.exists():
                write(base, draft)
                draft.replace(path)
    except OSError as error:
        raise YesterError(
            f"Cannot prepare the local models in {path.parent}: {error}. "
            "XDG_CACHE_HOME names another place."
        ) from error
    return path


def _write_pieces(tokenizer: Path, target: Path) -> None:
    from yester.models.encoder.pieces import write_pieces

    write_pieces(tokenizer, target)


def _write_words(base: Path, target: Path) -> None:
    import numpy as np

    from yester.models.encoder.network import word_vectors

    np.save(target, word_vectors(base))


def _write_graph(adapter: Path, base: Path, target: Path) -> None:
    from safetensors.numpy import load_file

    from yester.models.encoder import graph, network

    own = load_file(adapter)
    weights = network.adapted(network.base_weights(base), own)
    target.write_bytes(graph.build(weights, network.shape_of(own)).SerializeToString())
