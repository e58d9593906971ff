"""Texts as unit vectors, from a local model or an OpenAI-compatible server."""

from yester.models.embedding.interface import Embedder
from yester.models.embedding.local import LocalEmbedder
from yester.models.embedding.server import ServerEmbedder

__all__ = ["Embedder", "LocalEmbedder", "ServerEmbedder"]
