"""Extraction through the Batch API: a step that fills the reply cache before an ordinary run."""
