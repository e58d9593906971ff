"""Counts and samples that show how a space is doing."""

from secrets import token_hex
from typing import Any

from duckdb import DuckDBPyConnection as Connection

from yester.records.report import State
from yester.store.backlog import RECORDED
from yester.store.meta import read_meta, write_meta
from yester.store.tables import count_rows, fetch

_TOTALS = """
    SELECT (SELECT count(*) FROM turns) AS turns, (SELECT count(*) FROM events) AS events,
        (SELECT count(*) FROM facts) AS facts, (SELECT count(*) FROM rejections) AS rejected,
        (SELECT coalesce(sum(prompt_tokens + completion_tokens), 0) FROM runs) AS tokens
"""
_TROUBLED = """
    SELECT id, own_id AS name, state, reason FROM sessions
    WHERE state IN ('failed', 'pending') OR reason IS NOT NULL
    ORDER BY state <> 'failed', state <> 'pending', id LIMIT ?
"""
_REJECTED = """
    SELECT own_id AS session, extractor, r.row, r.reason, detail, unsupported, (
        SELECT first(id ORDER BY NOT contains(text, r.row->>'quote'), position) FROM turns t
        WHERE t.session_id = r.session_id
    ) AS turn_id
    FROM (SELECT *, rowid AS place FROM rejections ORDER BY rowid DESC LIMIT ?) r
    JOIN sessions s ON s.id = r.session_id ORDER BY r.place DESC
"""
_PROBED_TURNS = f"""
    SELECT id, text[:500] FROM turns WHERE id IN ({RECORDED["turns"]})
        AND id NOT IN (SELECT id FROM backlog WHERE name = 'turns')
        AND regexp_matches(text[:500], '\\b[A-Za-z]{{3,20}} [A-Za-z]{{3,20}}\\b')
            ORDER BY id LIMIT ?
"""


def read_totals(connection: Connection) -> dict[str, Any]:
    return fetch(connection, _TOTALS)[0]


def count_by_state(connection: Connection) -> dict[State, int]:
    return dict(connection.execute("SELECT state, count(*) FROM sessions GROUP BY ALL").fetchall())


def troubled_sessions(connection: Connection, limit: int) -> list[dict[str, Any]]:
    return fetch(connection, _TROUBLED, [limit])


def latest_rejections(connection: Connection, limit: int) -> list[dict[str, Any]]:
    return fetch(connection, _REJECTED, [limit])


def count_blank_turns(connection: Connection) -> int:
    return count_rows(connection, "turns", "trim(text) = ''")


def count_unfinished_sessions(connection: Connection) -> int:
    return count_rows(connection, "sessions", "state IN ('failed', 'pending')")


def count_interruptions(connection: Connection) -> int:
    """Rebuilds and deletions that were cut short."""
    meta = read_meta(connection)
    return (meta.get("rules") == "") + bool(due_scrub(meta))


def ask_for_scrub(connection: Connection) -> None:
    """The mark is new each time, so a scrub that began earlier cannot pass for this one."""
    write_meta(connection, scrub=token_hex(8))


def due_scrub(meta: dict[str, str]) -> str | None:
    """The mark of the last deletion, unless its text has left the files. "done" is 0.1.0's."""
    mark = meta.get("scrub")
    return None if mark in ("done", meta.get("scrubbed")) else mark


def sample_turns(connection: Connection, limit: int) -> list[tuple[str, str]]:
    """The ids and openings of indexed turns that have words to be found by."""
    return connection.execute(_PROBED_TURNS, [limit]).fetchall()


def sample_mentions(connection: Connection, limit: int) -> list[tuple[str, str]]:
    query = "SELECT id, text FROM mentions ORDER BY id LIMIT ?"
    return connection.execute(query, [limit]).fetchall()
