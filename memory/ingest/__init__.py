"""Transcripts into rows: redact, extract, ground, resolve and merge."""
