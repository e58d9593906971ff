"""The changes that take words out of the record."""

import json
from collections import Counter
from collections.abc import Callable, Collection, Container, Iterable, Iterator, Mapping, Sequence
from datetime import date
from typing import Any

from duckdb import DuckDBPyConnection as Connection

from yester.records.transcript import Turn
from yester.store.tables import Record, among, count_rows, delete, execute_over, fetch, insert
from yester.store.verdicts import delete_verdicts

Matches = Callable[[str], bool]
_AT_ONCE = 1000
_KEPT_TABLES = ("meta", "forgotten")
# Positions close up, so that the counts that a session keeps stay true.
_CLOSE_UP = (
    """
    UPDATE sessions SET revision = revision + 1,
        stored_to = (SELECT count(*) FROM turns WHERE session_id = sessions.id),
        extracted_to = (SELECT count(*) FROM turns
            WHERE session_id = sessions.id AND position < extracted_to),
        indexed_to = (SELECT count(*) FROM turns
            WHERE session_id = sessions.id AND position < indexed_to)
    WHERE {sessions}
    """,
    """
    UPDATE turns SET position = closed.position FROM (
        SELECT id, row_number() OVER (PARTITION BY session_id ORDER BY position) - 1 AS position
        FROM turns WHERE {turns}
    ) closed WHERE turns.id = closed.id
    """,
)
_WITH_REPLIES = """
    SELECT id, session_id FROM (
        SELECT id, session_id, last_value(CASE WHEN role = 'user' THEN id END IGNORE NULLS)
            OVER (PARTITION BY session_id ORDER BY position) AS asked
        FROM turns
    ) WHERE {} OR {}
"""
_REWRITE_TURNS = """
    UPDATE turns SET id = batch.id, session_id = batch.session_id, name = batch.name::VARCHAR,
        text = batch.text, text_key = text_key(batch.text), text_length = text_length(batch.text)
    FROM batch WHERE turns.id = batch.old_id
"""


def turns_saying(connection: Connection, matches: Matches) -> list[str]:
    query = "SELECT id, name, text FROM turns"
    return [id_ for id_, *texts in _each(connection, query) if any(matches(t) for t in texts if t)]


def turns_of(connection: Connection, session_id: str | None) -> list[str]:
    """With no session, those of all."""
    query = "SELECT id FROM turns WHERE $1::VARCHAR IS NULL OR session_id = $1"
    return [id_ for (id_,) in connection.execute(query, [session_id]).fetchall()]


def turns_before(connection: Connection, day: date) -> list[str]:
    query = "SELECT id FROM turns WHERE said_at::DATE < ?"
    return [id_ for (id_,) in connection.execute(query, [day]).fetchall()]


def count_undated_turns(connection: Connection) -> int:
    return count_rows(connection, "turns", "said_at IS NULL")


def with_replies(connection: Connection, ids: Collection[str]) -> dict[str, str]:
    """The turns, and what the assistant said to those of a user; each with its session's id."""
    query = _WITH_REPLIES.format(among("id", ids), among("asked", ids))
    return dict(connection.execute(query).fetchall())


def sessions_extracted_with(connection: Connection, matches: Matches) -> set[str]:
    """`matches` is given the rows as JSON."""
    query = "SELECT session_id, rows FROM extractions"
    return {id_ for id_, rows in _each(connection, query) if matches(rows)}


def rows_told(
    connection: Connection, turn_ids: Container[str], matches: Matches | None
) -> Counter[str]:
    """How many events and facts those turns tell, or have words that match."""
    query = """
        SELECT type, row_id, turn_id, concat_ws(' ', subject, attribute, predicate, text)
        FROM mentions
    """
    rows = {
        row_id: type_
        for type_, row_id, turn_id, words in _each(connection, query)
        if turn_id in turn_ids or (matches and matches(words))
    }
    return Counter(rows.values())


def delete_turns(connection: Connection, ids: Sequence[str], session_ids: Sequence[str]) -> None:
    delete(connection, "corrections", "turn_id", ids)
    delete_verdicts(connection, ids)
    delete(connection, "turns", "id", ids)
    tests = {"sessions": among("id", session_ids), "turns": among("session_id", session_ids)}
    for statement in _CLOSE_UP:
        connection.execute(statement.format(**tests))


def delete_empty_sessions(connection: Connection) -> None:
    connection.execute("DELETE FROM sessions WHERE stored_to = 0")


def delete_everything(connection: Connection) -> None:
    for (table,) in connection.execute("SHOW TABLES").fetchall():
        if table not in _KEPT_TABLES:
            connection.execute(f"DELETE FROM {table}")


def rewrite_turns(connection: Connection, turns: Mapping[str, Turn]) -> None:
    """`turns` are under their old ids."""
    records = [
        {"old_id": id_, "id": t.id, "session_id": t.session_id, "name": t.name, "text": t.text}
        for id_, t in turns.items()
    ]
    delete_verdicts(connection, list(turns))
    execute_over(connection, _REWRITE_TURNS, records)


def rename_session(connection: Connection, old_id: str, id_: str, own_id: str) -> None:
    statement = "UPDATE sessions SET id = ?, own_id = ?, revision = revision + 1 WHERE id = ?"
    connection.execute(statement, [id_, own_id, old_id])
    statement = """
        UPDATE files SET session_ids = list_append(list_filter(session_ids, lambda s: s <> $1), $2)
        WHERE list_contains(session_ids, $1)
    """
    connection.execute(statement, [old_id, id_])


def read_corrections(connection: Connection, turn_ids: Iterable[str]) -> list[dict[str, Any]]:
    query = f"SELECT * FROM corrections WHERE {among('turn_id', turn_ids)}"
    return fetch(connection, query)


def replace_corrections(
    connection: Connection, turn_ids: Iterable[str], corrections: Sequence[Record]
) -> None:
    delete(connection, "corrections", "turn_id", turn_ids)
    insert(connection, "corrections", corrections)


def clear_correction_words(connection: Connection, matches: Matches) -> None:
    """Such a correction still holds, by its passage."""
    every = _each(connection, "SELECT DISTINCT words FROM corrections")
    found = (words for (words,) in every if matches(words))
    statement = f"UPDATE corrections SET words = '' WHERE {among('words', found)}"
    connection.execute(statement)


def clear_run_reasons(connection: Connection, matches: Matches) -> None:
    """A run's reasons and warnings name sessions and files."""
    found = (
        report
        for (report,) in _each(connection, "SELECT report FROM runs")
        if any(map(matches, _notes_in(json.loads(report))))
    )
    statement = f"""
        UPDATE runs SET report = json_merge_patch(report, '{{"reasons": [], "warnings": []}}')
        WHERE {among("report", found)}
    """
    connection.execute(statement)


def _notes_in(report: dict[str, Any]) -> Iterator[str]:
    yield from report.get("warnings", [])
    yield from (
        each.get(key) or ""
        for each in report.get("reasons", [])
        for key in ("source", "cause", "file")
    )


def _each(connection: Connection, query: str) -> Iterator[tuple[Any, ...]]:
    result = connection.execute(query)
    while rows := result.fetchmany(_AT_ONCE):
        yield from rows
