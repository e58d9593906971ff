"""Embeddings from an OpenAI-compatible server."""

from __future__ import annotations

import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

from pydantic import BaseModel, Field, ValidationError

from yester.errors import RunStoppedError
from yester.models import ModelServer
from yester.models.embedding.interface import EMBEDDED_CHARACTERS, Vectors, unit_vectors
from yester.models.faults import Fault

TEXTS_PER_CALL = 64
_SHORTEST_CUT = 100
# Servers have no common way to say "too much". Some say it with a plain 400, or with a 500.
_MAYBE_TOO_MUCH = ("overflow", "oversized", "rejected", "server_error")
_HARMLESS_TEXT = "hello"


class _Item(BaseModel):
    index: int | None = None
    """Gemini leaves out an index of 0."""
    embedding: list[Annotated[float, Field(gt=-1e18, lt=1e18)]] = Field(min_length=1)


class _Embeddings(BaseModel):
    data: list[_Item]


@dataclass(frozen=True, slots=True)
class ServerEmbedder:
    server: ModelServer

    @property
    def name(self) -> str:
        return self.server.model

    def embed(self, texts: Sequence[str]) -> Vectors:
        """Raise SessionFailedError if these texts cannot succeed, RunStoppedError if none can."""
        import numpy as np

        if not texts:
            return np.empty((0, 0), dtype=np.float32)
        # Servers refuse an empty text.
        inputs = [text[:EMBEDDED_CHARACTERS] or " " for text in texts]
        starts = range(0, len(inputs), TEXTS_PER_CALL)
        try:
            return np.vstack([self._fit(inputs[at : at + TEXTS_PER_CALL]) for at in starts])
        except Fault as fault:
            raise fault.error(self.server) from None

    def _fit(self, texts: list[str], *, server_works: bool = False) -> Vectors:
        """A batch that is refused is halved, and so is a single text."""
        import numpy as np

        try:
            return self._call(texts)
        except Fault as fault:
            if fault.rule.then == "stop":
                raise
            if not server_works:
                self._check_server()
            is_least = len(texts) == 1 and len(texts[0]) <= _SHORTEST_CUT
            if fault.kind not in _MAYBE_TOO_MUCH or is_least:
                raise
        middle = len(texts) // 2
        parts = [texts[:middle], texts[middle:]] if middle else [[texts[0][: len(texts[0]) // 2]]]
        return np.vstack([self._fit(part, server_works=True) for part in parts])

    def _check_server(self) -> None:
        """If it fails on one short word too, no text and no session is to blame."""
        try:
            self._call([_HARMLESS_TEXT])
        except Fault as fault:
            raise RunStoppedError(str(fault.error(self.server))) from None

    def _call(self, texts: list[str]) -> Vectors:
        from yester.models.client import post

        request = {"input": texts, "encoding_format": "float"}
        tries: Counter[str] = Counter()
        while True:
            try:
                return _vectors(post(self.server, "embeddings", request), len(texts))
            except Fault as fault:
                tries[fault.kind] += 1
                if (pause := fault.pause(tries[fault.kind])) is None:
                    raise
                time.sleep(pause)


def _vectors(body: bytes, count: int) -> Vectors:
    try:
        items = sorted(_Embeddings.model_validate_json(body).data, key=lambda item: item.index or 0)
    except ValidationError:
        raise Fault("not_vectors") from None
    # A server that numbers nothing is taken to keep the order.
    is_whole = [item.index or 0 for item in items] in (list(range(count)), [0] * count)
    if not is_whole or len({len(item.embedding) for item in items}) > 1:
        raise Fault("not_vectors")
    return unit_vectors([item.embedding for item in items])
