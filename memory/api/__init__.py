"""`Memory`, put together from one class for each way of using it."""

from yester.api.browsing import Browsing
from yester.api.diffing import Diffing
from yester.api.owning import Owning
from yester.api.recalling import Recalling

__all__ = ["Memory"]


class Memory(Recalling, Browsing, Owning, Diffing):
    """One space's memory: what was said, what happened, and when."""
