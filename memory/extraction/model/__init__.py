"""The extractor that asks a model."""

from yester.extraction.model.cache import ReplyCache
from yester.extraction.model.extractor import Estimate, ModelExtractor

__all__ = ["Estimate", "ModelExtractor", "ReplyCache"]
