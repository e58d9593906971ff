"""Texts as unit vectors, from a local model or an OpenAI-compatible server."""

from yester.embedding.interface import Embedder
from yester.embedding.local import LocalEmbedder
from yester.embedding.server import ServerEmbedder

__all__ = ["Embedder", "LocalEmbedder", "ServerEmbedder"]
