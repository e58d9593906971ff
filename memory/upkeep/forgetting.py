"""Takes turns out of the record, with everything that was made from them."""

import re
from dataclasses import replace

from duckdb import DuckDBPyConnection as Connection

from yester.ingest.extracting import batches, reply_cache
from yester.ingest.extraction.interface import Excerpt
from yester.ingest.grounding import ground
from yester.ingest.jobs import Reply
from yester.ingest.rebuilding import rederive
from yester.ingest.tally import Tally
from yester.ingest.writing import read_replies, store_replies
from yester.models.embedding import Embedder
from yester.records.rows import EventRow, FactRow, Rows
from yester.store import Space
from yester.store.forgotten import mark_forgotten
from yester.store.meta import write_meta
from yester.store.tables import among, delete, listed
from yester.upkeep.models import Forgotten
from yester.upkeep.selection import Request, chosen_turns, described

_DERIVED_TABLES = (
    "extractions",
    "rejections",
    "mentions",
    "events",
    "facts",
    "corrections",
    "runs",
)
# Positions close up, so that the counts that a session keeps stay true.
_CLOSE_UP = (
    f"""
    UPDATE sessions SET revision = revision + 1,
        stored_to = (SELECT count(*) FROM turns WHERE session_id = sessions.id),
        extracted_to = (SELECT count(*) FROM turns WHERE session_id = sessions.id AND position <
        extracted_to),
        indexed_to = (SELECT count(*) FROM turns WHERE session_id = sessions.id AND position <
        indexed_to)
    WHERE {among("id", "ids")}
""",
    f"""
    UPDATE turns SET position = closed.position FROM (
        SELECT id, row_number() OVER (PARTITION BY session_id ORDER BY position) - 1 AS position
        FROM turns WHERE {among("session_id", "ids")}
    ) closed WHERE turns.id = closed.id
""",
)


def forget(space: Space, embedder: Embedder, request: Request) -> Forgotten:
    """One transaction. It leaves a mark, by which `settle` then cleans the files."""
    with space.writing() as connection:
        turns = chosen_turns(connection, request)
        forgotten = described(connection, request, turns).model_copy(update={"sample": []})
        sessions = set(turns.values())
        named = [*sessions, f"called {request.session}"] if request.session else []
        mark_forgotten(connection, [*turns, *named])
        if request.pattern:
            sessions |= _scrub_words(connection, request.pattern)
        _drop_cached_replies(space, request, sessions)
        if request.everything:
            connection.execute(
                "; ".join(
                    f"DELETE FROM {table}" for table in (*_DERIVED_TABLES, "turns", "sessions")
                )
            )
        else:
            delete(connection, "corrections", "turn_id", turns)
            for ids in batches(dict.fromkeys(sorted(sessions), 0)):
                _forget_in(space, connection, embedder, ids, turns, request.pattern)
            connection.execute("DELETE FROM sessions WHERE stored_to = 0")
        write_meta(connection, scrub="due")
    return forgotten


def _scrub_words(connection: Connection, pattern: str) -> set[str]:
    """Clear the words from names and logs. Return the sessions whose extractors wrote them."""
    for statement in (
        "UPDATE sessions SET own_id = id WHERE regexp_matches(own_id, $1)",
        "UPDATE corrections SET words = regexp_replace(words, $1, '', 'g')",
        "UPDATE runs SET report = json_merge_patch(report, "
        '\'{"reasons": [], "warnings": []}\') WHERE regexp_matches(report, $1)',
    ):
        connection.execute(statement, [pattern])
    query = """
        SELECT session_id FROM extractions
        WHERE regexp_matches(array_to_string(json_extract_string(rows, '$.*[*].*'), ' '), $1)
            OR regexp_matches(rows, $1)
    """
    return {id_ for (id_,) in connection.execute(query, [pattern]).fetchall()}


def _drop_cached_replies(space: Space, request: Request, sessions: set[str]) -> None:
    cache = reply_cache(space)
    if request.everything:
        cache.clear()
        return
    for id_ in sessions:
        cache.forget(id_)
    if request.pattern:
        cache.forget_matching(re.compile(request.pattern))


def _forget_in(
    space: Space,
    connection: Connection,
    embedder: Embedder,
    ids: list[str],
    turns: dict[str, str],
    pattern: str | None,
) -> None:
    stored = [reply for replies in read_replies(connection, ids).values() for reply in replies]
    kept = [each for reply in stored if (each := _without(reply, turns, pattern, embedder))]
    store_replies(connection, kept, ids)
    delete(connection, "turns", "id", (turn for turn, session in turns.items() if session in ids))
    for statement in _CLOSE_UP:
        connection.execute(statement, {"ids": listed(ids)})
    rederive(space, connection, embedder, ids, Tally())


def _without(
    reply: Reply, gone: dict[str, str], pattern: str | None, embedder: Embedder
) -> Reply | None:
    """Only rows that the remaining turns support by themselves; a row may have borrowed words."""
    old = reply.excerpt
    turns = tuple(turn for turn in old.turns if turn.id not in gone)
    first_new = sum(turn.id not in gone for turn in old.turns[: old.first_new])
    if not turns[first_new:]:
        return None
    place = {turn.id: index for index, turn in enumerate(turns)}
    moved = [
        each.row.model_copy(update={"turn": place[each.turn.id]})
        for each in ground(reply.extraction.rows, old, embedder).kept
        if each.turn.id in place and not (pattern and re.search(pattern, _words_of(each.row)))
    ]
    excerpt = Excerpt(turns, first_new)
    rows = _rows([each.row for each in ground(_rows(moved), excerpt, embedder).kept])
    return replace(reply, excerpt=excerpt, extraction=replace(reply.extraction, rows=rows))


def _words_of(row: EventRow | FactRow) -> str:
    said = (
        [row.predicate] if isinstance(row, EventRow) else [row.attribute, row.value, *row.questions]
    )
    return " ".join([row.subject, *said, row.time_phrase or ""])


def _rows(rows: list[EventRow | FactRow]) -> Rows:
    return Rows(
        events=[row for row in rows if isinstance(row, EventRow)],
        facts=[row for row in rows if isinstance(row, FactRow)],
    )
