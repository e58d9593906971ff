"""Merge tellings into events and facts, whatever the order in which they arrive."""

from yester.ingest.merging.updating import Merger

__all__ = ["Merger"]
