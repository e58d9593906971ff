"""Extractors side by side, on the same sessions."""
