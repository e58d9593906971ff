"""What forgetting and SQL return."""

from typing import Any

from pydantic import BaseModel

from yester.records.results import Passage

GONE_FOLDER = "Notes were written to {}, which is gone. If it was moved, delete the notes in it."


class Forgotten(BaseModel):
    """What goes, or would. An event or fact that other turns also tell loses only this telling."""

    sessions: int
    turns: int
    events: int
    facts: int
    sample: list[Passage]
    """The first few turns; given only in a dry run."""
    unreached: list[str] = []
    """Where the words may live on, each as a sentence for the user."""


class Table(BaseModel):
    columns: list[str]
    rows: list[list[Any]]
