"""Talking to a model on an OpenAI-compatible server."""

from yester.models.server import ModelServer

__all__ = ["ModelServer"]
