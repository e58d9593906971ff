"""What notes and briefs are made of."""

from datetime import date
from typing import Literal

from pydantic import BaseModel

Kind = Literal["project", "speaker", "name", "thing"]
Section = str
"""Either "now", or a part of the history: a month such as "2024-03", or "undated"."""


class Topic(BaseModel):
    """A note's map: each section with its cost in tokens."""

    name: str
    kind: Kind
    file: str
    rows: int
    sections: dict[Section, int]


class Note(BaseModel):
    map: Topic
    text: str
    row_ids: list[str]


class Brief(BaseModel):
    text: str
    catalogue: str
    good_until: date | None
    """The day of its first coming event, after which it is out of date."""
