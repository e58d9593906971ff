"""The extractor that needs no model: rules over English clauses."""

from yester.ingest.extraction.builtin.extractor import BuiltinExtractor

__all__ = ["BuiltinExtractor"]
