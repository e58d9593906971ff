"""The conversation around a row, and how conversation is shown."""

from collections.abc import Sequence
from datetime import datetime
from itertools import groupby

from duckdb import DuckDBPyConnection as Connection

from yester.errors import NotFoundError
from yester.query.fences import fenced, indented, one_line
from yester.records.results import Passage, Source
from yester.store.tables import fetch

_AROUND = """
    WITH quotes AS (
        SELECT turn_id, quote_start, quote_end FROM mentions WHERE row_id = $id
    ), centres AS (
        SELECT session_id, position FROM turns WHERE id = $id OR id IN (SELECT turn_id FROM quotes)
    )
    SELECT id AS turn_id, session_id, position, coalesce(name, role) AS speaker, role, said_at,
        text,
        coalesce((SELECT list(DISTINCT [quote_start, quote_end]) FROM quotes WHERE turn_id = id),
            []) AS marks
    FROM turns t SEMI JOIN centres c
        ON c.session_id = t.session_id AND abs(c.position - t.position) <= $around
    ORDER BY min(said_at) OVER (PARTITION BY session_id), session_id, position
"""


def read_source(connection: Connection, id_: str, around: int) -> Source:
    # An event that was read from a turn for one answer is named by that turn and an offset.
    parameters = {"id": id_.encode(errors="replace").decode().split(":")[0], "around": around}
    passages = [Passage(**row) for row in fetch(connection, _AROUND, parameters)]
    if not passages:
        raise NotFoundError(f"There is no event, fact or turn with the id {id_[:80]!r}.")
    return Source(text=fenced("\n".join(conversation(passages))), passages=passages)


def conversation(passages: Sequence[Passage]) -> list[str]:
    """Lines for turns that are in the order said, under a heading for each session and day."""
    lines = []
    for (_, title), turns in groupby(
        passages, lambda each: (each.session_id, heading(each.said_at))
    ):
        lines += [title, *(f"{one_line(turn.speaker)}: {indented(turn.text)}" for turn in turns)]
    return lines


def heading(said_at: datetime | None) -> str:
    return f"# Conversation, {said_at:%a %Y-%m-%d}" if said_at else "# Conversation, undated"
