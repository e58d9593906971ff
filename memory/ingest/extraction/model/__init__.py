"""The extractor that asks a model."""

from yester.ingest.extraction.model.cache import ReplyCache
from yester.ingest.extraction.model.extractor import Estimate, ModelExtractor

__all__ = ["Estimate", "ModelExtractor", "ReplyCache"]
