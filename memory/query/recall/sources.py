"""The conversation around a row, and how conversation is shown."""

from collections.abc import Sequence
from datetime import datetime
from itertools import groupby

from duckdb import DuckDBPyConnection as Connection

from yester.errors import NotFoundError
from yester.query.fences import fenced, indented, one_line
from yester.records.results import Passage, Source
from yester.store.passages import passages_around


def read_source(connection: Connection, id_: str, around: int) -> Source:
    # An event that was read from a turn for one answer is named by that turn and an offset.
    known_id = id_.encode(errors="replace").decode().split(":")[0]
    passages = passages_around(connection, known_id, around)
    if not passages:
        raise NotFoundError(f"There is no event, fact or turn with the id {id_[:80]!r}.")
    return Source(text=fenced("\n".join(conversation(passages))), passages=passages)


def conversation(passages: Sequence[Passage]) -> list[str]:
    """Lines for turns that are in the order said, under a heading for each session and day."""
    lines = []
    for (_, title), turns in groupby(
        passages, lambda each: (each.session_id, heading(each.said_at, each.project))
    ):
        lines += [title, *(f"{one_line(turn.speaker)}: {indented(turn.text)}" for turn in turns)]
    return lines


def heading(said_at: datetime | None, project: str | None = None) -> str:
    day = f"{said_at:%a %Y-%m-%d}" if said_at else "undated"
    return f"# Conversation{in_project(project)}, {day}"


def in_project(project: str | None) -> str:
    return f" in {one_line(project)}" if project else ""
