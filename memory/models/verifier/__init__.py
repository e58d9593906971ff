"""Whether a passage tells a claim, and how two tellings relate."""

from yester.models.verifier.interface import Relation, Support, Verifier
from yester.models.verifier.local import LocalVerifier
from yester.models.verifier.scenes import Scene

__all__ = ["LocalVerifier", "Relation", "Scene", "Support", "Verifier"]
