"""Embeddings from an OpenAI-compatible server."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING

from yester.errors import RunStoppedError
from yester.models import ModelServer
from yester.models.embedding.interface import EMBEDDED_CHARACTERS, Vectors, unit_vectors

if TYPE_CHECKING:
    from openai import OpenAI

TEXTS_PER_CALL = 64


@dataclass(frozen=True, slots=True)
class ServerEmbedder:
    server: ModelServer

    @property
    def name(self) -> str:
        return self.server.model

    def embed(self, texts: Sequence[str]) -> Vectors:
        import numpy as np

        if not texts:
            return np.empty((0, 0), dtype=np.float32)
        # Servers refuse an empty text.
        inputs = [text[:EMBEDDED_CHARACTERS] or " " for text in texts]
        starts = range(0, len(inputs), TEXTS_PER_CALL)
        return np.vstack([self._call(inputs[at : at + TEXTS_PER_CALL]) for at in starts])

    def _call(self, texts: list[str]) -> Vectors:
        import numpy as np
        from openai import APIError, APIStatusError

        try:
            reply = _client(self.server).embeddings.create(
                model=self.name, input=texts, encoding_format="float"
            )
            items = sorted(reply.data, key=lambda item: item.index)
            vectors = unit_vectors([item.embedding for item in items])
        except APIStatusError as error:
            raise self._failure(f"answered with status {error.status_code}") from None
        except APIError:
            raise self._failure("cannot be reached, or did not answer in time") from None
        except (AttributeError, TypeError, ValueError):
            raise self._failure("answered with something other than vectors") from None
        if len(vectors) != len(texts) or not vectors.size or not np.isfinite(vectors).all():
            raise self._failure("did not give one usable vector for each text")
        return vectors

    def _failure(self, cause: str) -> RunStoppedError:
        return RunStoppedError(f"The embedder {self.name} at {self.server.base_url} {cause}.")


@lru_cache(8)
def _client(server: ModelServer) -> OpenAI:
    from openai import OpenAI

    key = server.api_key.get_secret_value() if server.api_key else "none"
    return OpenAI(base_url=server.base_url, api_key=key, timeout=server.timeout)
