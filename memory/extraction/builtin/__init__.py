"""The extractor that needs no model: rules over English clauses."""

from yester.extraction.builtin.extractor import BuiltinExtractor

__all__ = ["BuiltinExtractor"]
