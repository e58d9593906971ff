"""Takes old secrets out of the record. It leaves marks, by which a run remakes rows and files."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from secrets import token_hex
from typing import TypeVar

from duckdb import DuckDBPyConnection as Connection

from yester.errors import StoreError
from yester.ingest import redaction
from yester.ingest.extracting import batches, reply_cache
from yester.ingest.extraction.interface import Excerpt
from yester.ingest.identity import LIVE, content_of
from yester.ingest.jobs import ExtractorReply
from yester.ingest.metadata import without_secrets
from yester.ingest.old_secrets import Exposure, exposure_of, exposures, rules_mark
from yester.ingest.writing import read_replies, store_derived, store_replies
from yester.records.digests import digest
from yester.records.rows import EventRow, FactRow, Rows
from yester.records.transcript import Message, Turn
from yester.store import Space
from yester.store.backlog import IndexEntry
from yester.store.erasing import (
    clear_run_reasons,
    read_corrections,
    rename_session,
    replace_corrections,
    rewrite_turns,
)
from yester.store.health import ask_for_scrub
from yester.store.index import load_library
from yester.store.meta import write_meta
from yester.store.projects import label_sessions
from yester.store.sessions import StoredSession, all_sessions, find_sessions
from yester.store.turns import read_sessions

Row = TypeVar("Row", EventRow, FactRow)
_WITHOUT_TURN_IDS = ("native", "openai", LIVE)
"""Formats whose turn ids may be made from the session's."""


def scrub_secrets(space: Space) -> int:
    """Return how many sessions held one. No model or embedder is called."""
    openings, sizes = [], {}
    for each in exposures(space):
        sizes[each.session.id] = len(each.turns)
        if each.turns[0].id in each.spans:
            openings.append(each.turns[0])
    with space.reading() as connection:
        forks = set(_opening_with(openings, all_sessions(connection)))
    # Forks first: once the opening is scrubbed, nothing shows which they are.
    for ids in batches(dict.fromkeys(sorted(forks - set(sizes)), 1) | sizes):
        load_library()
        with space.writing() as connection:
            sessions = find_sessions(connection, ids)
            turns = read_sessions(connection, {session.id: 0 for session in sessions})
            for session in sessions:
                own = turns[session.id]
                found = exposure_of(session, own) or Exposure(session, own, {}, frozenset())
                _scrub(space, connection, found, is_fork=session.id in forks)
            write_meta(connection, rules="")
            ask_for_scrub(connection)
    with space.writing() as connection:
        write_meta(connection, redaction=rules_mark())
        # This very run may have replaced a label that held one, which leaves its bytes in the file.
        if any(redaction.MARK in f"{s.project}{s.metadata}" for s in all_sessions(connection)):
            ask_for_scrub(connection)
    return len(sizes)


def _opening_with(openings: Sequence[Turn], sessions: Sequence[StoredSession]) -> Iterator[str]:
    """The sessions whose id is a hash of one of these turns, though another may hold it."""
    contents = {
        content_of(Message(turn.role, turn.text, turn.name, moment))
        for turn in openings
        for moment in (turn.said_at, turn.said_at and turn.said_at.replace(tzinfo=None))
    }
    for session in sessions:
        if any(digest(session.format, session.name, each) == session.id for each in contents):
            yield session.id


def _scrub(space: Space, connection: Connection, found: Exposure, *, is_fork: bool) -> None:
    """An id that is a hash of a secret would let it be guessed, so it gives way to a random one."""
    old, name = found.session, redaction.redact(found.session.name)
    session_id = _random_id() if is_fork or not name or name != old.name else old.id
    renames_all = session_id != old.id and old.format in _WITHOUT_TURN_IDS
    turns = {}
    for turn in found.turns:
        new = replace(turn, text=found.text_of(turn), name=turn.name and found.scrubbed(turn.name))
        id_ = _random_id() if new != turn or renames_all else turn.id
        turns[turn.id] = replace(new, id=id_, session_id=session_id)
    replies = [_reply(each, found, turns) for each in read_replies(connection, [old.id])[old.id]]
    corrections = [
        each
        | {
            "turn_id": turns[each["turn_id"]].id,
            "quote_start": found.moved(each["turn_id"], each["quote_start"], is_end=False),
            "quote_end": found.moved(each["turn_id"], each["quote_end"], is_end=True),
            "words": found.scrubbed(each["words"]),
        }
        for each in read_corrections(connection, turns)
    ]
    reply_cache(space).forget(old.id)
    _index_renamed(space, connection, [new for id_, new in turns.items() if new.id != id_])
    store_derived(space, connection, {}, [old.id])
    store_replies(connection, replies, [old.id])
    replace_corrections(connection, turns, corrections)
    rewrite_turns(connection, turns)
    labels = {"id": old.id, "project": found.project, "metadata": without_secrets(old.metadata)}
    label_sessions(connection, [labels])
    rename_session(connection, old.id, session_id, name or session_id)
    if name != old.name or session_id != old.id:
        clear_run_reasons(connection, lambda text: old.own_id in text)


def _index_renamed(space: Space, connection: Connection, turns: Sequence[Turn]) -> None:
    """Their vectors come when the index is rewritten. One that is unusable is remade whole."""
    with suppress(StoreError):
        space.index.add(connection, {"turns": [IndexEntry(t.id, None, t.text) for t in turns]})


def _reply(reply: ExtractorReply, found: Exposure, turns: Mapping[str, Turn]) -> ExtractorReply:
    old, rows = reply.excerpt, reply.extraction.rows
    scrubbed = Rows(
        events=[_row(row, found, old) for row in rows.events],
        facts=[_row(row, found, old) for row in rows.facts],
    )
    excerpt = Excerpt(tuple(turns[turn.id] for turn in old.turns), old.first_new)
    return replace(reply, excerpt=excerpt, extraction=replace(reply.extraction, rows=scrubbed))


def _row(row: Row, found: Exposure, excerpt: Excerpt) -> Row:
    update = {name: found.scrubbed(words) for name, words in row.written().items()}
    for turn in excerpt.turns[row.turn : row.turn + 1]:
        if (start := turn.text.find(row.quote)) >= 0:
            first = found.moved(turn.id, start, is_end=False)
            last = found.moved(turn.id, start + len(row.quote), is_end=True)
            update["quote"] = found.text_of(turn)[first:last]
    if isinstance(row, FactRow):
        row = row.model_copy(update={"questions": list(map(found.scrubbed, row.questions))})
    return row.model_copy(update=update)


def _random_id() -> str:
    return digest(token_hex())
