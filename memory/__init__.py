"""A memory for AI agents that knows when things happened."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from yester.api import Memory
    from yester.dates import Phrase, find_dates
    from yester.errors import InputError, NotFoundError, StoreError, YesterError
    from yester.records.report import Report
    from yester.records.results import Answer, Context, Event, Fact, Project, Recap, Receipt, Source
    from yester.records.spans import Span

__all__ = [
    "Answer",
    "Context",
    "Event",
    "Fact",
    "InputError",
    "Memory",
    "NotFoundError",
    "Phrase",
    "Project",
    "Recap",
    "Receipt",
    "Report",
    "Source",
    "Span",
    "StoreError",
    "YesterError",
    "find_dates",
]


def __getattr__(name: str) -> object:
    """Names load on first use, so that a command imports only what it runs."""
    if name in __all__:
        for module in (
            "errors",
            "records.spans",
            "records.results",
            "records.report",
            "api",
            "dates",
        ):
            if found := getattr(import_module(f"yester.{module}"), name, None):
                return found
    raise AttributeError(f"module 'yester' has no attribute {name!r}")
