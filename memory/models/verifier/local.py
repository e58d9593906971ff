"""The trained verifier on ONNX Runtime."""

import os
import threading
from collections.abc import Sequence
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from weakref import WeakValueDictionary

from yester.models.encoder import Encoder, load_encoder
from yester.models.runtime import run_each
from yester.models.verifier.interface import Relation, Support
from yester.models.verifier.scenes import Scene

ADAPTER = Path(__file__).with_name("adapter.safetensors")
SUPPORT = slice(len(Support._fields))
RELATION = slice(SUPPORT.stop, SUPPORT.stop + len(Relation._fields))
"""The outputs of the network that answer each question."""

_REMEMBERED_PAIRS = 20_000
_remembered: dict[bytes, list[float]] = {}
_being_read: "WeakValueDictionary[object, threading.Lock]" = WeakValueDictionary()


def support_input(scene: Scene, claim: str) -> tuple[str, str]:
    return str(scene), " ".join(claim.split())


def relation_input(earlier: Scene, later: Scene) -> tuple[str, str]:
    return str(earlier.as_telling()), f"later {later.as_telling()}"


@dataclass(frozen=True)
class LocalVerifier:
    """All instances in a process share one model, loaded when first needed."""

    model_folder: Path | None = None

    def support(self, pairs: Sequence[tuple[Scene, str]]) -> list[Support]:
        inputs = [support_input(*pair) for pair in pairs]
        return list(map(Support._make, self._chances(inputs, SUPPORT)))

    def relate(self, pairs: Sequence[tuple[Scene, Scene]]) -> list[Relation]:
        inputs = [relation_input(*pair) for pair in pairs]
        return list(map(Relation._make, self._chances(inputs, RELATION)))

    def load(self) -> Encoder:
        return load_encoder(ADAPTER, self.model_folder)

    def _chances(self, inputs: Sequence[tuple[str, str]], outputs: slice) -> list[list[float]]:
        import numpy as np

        if not inputs:
            return []
        logits = np.array(run_each(self._logits, inputs))[:, outputs]
        odds = np.exp(logits - logits.max(1, keepdims=True))
        chances: list[list[float]] = (odds / odds.sum(1, keepdims=True)).tolist()
        return chances

    def _logits(self, pair: tuple[str, str]) -> list[float]:
        # Kept under a hash, so that no forgotten text lingers in a server's memory.
        key = sha256(ascii(pair).encode()).digest()
        # Threads that want the same pair at once leave it to the first.
        with _being_read.setdefault((os.getpid(), key), threading.Lock()):
            if (logits := _remembered.get(key)) is None:
                encoder = self.load()
                logits = encoder.logits(encoder.vocabulary.pair(*pair))[0].tolist()
                if len(_remembered) >= _REMEMBERED_PAIRS:
                    _remembered.clear()
                _remembered[key] = logits
        return logits
