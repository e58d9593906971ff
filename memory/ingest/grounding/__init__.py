"""The check that an extracted row is true to its source."""

from yester.ingest.grounding.ground import disputed, ground, unreadable
from yester.ingest.grounding.verdicts import INVENTIONS, Grounding, Objection, Rejection

__all__ = ["INVENTIONS", "Grounding", "Objection", "Rejection", "disputed", "ground", "unreadable"]
