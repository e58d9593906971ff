"""What a reader loads once and keeps in memory, as Arrow tables."""

from typing import Any

from duckdb import DuckDBPyConnection as Connection

from yester.store.turns import WITH_PROJECT

_TOLD_TURNS = """
    SELECT id, text, name, session_id, row_number() OVER (ORDER BY session_id, position) - 1 AS turn
    FROM turns
    WHERE role = 'user' OR name IS NOT NULL OR id IN (SELECT turn_id FROM mentions)
"""
_CANDIDATES = f"""
    WITH told_turns AS ({_TOLD_TURNS})
    SELECT m.id, m.row_id, m.type, m.speaker,
        -- The words of a plan no longer describe what has since happened.
        CASE WHEN e.status <> m.status THEN e.subject ELSE m.subject END AS subject,
        CASE WHEN e.status <> m.status THEN e.predicate ELSE m.predicate END AS predicate,
        m.attribute, m.text, m.quote, m.quote_start AS start, m.quote_end AS "end",
        m.said_on, t.turn, dense_rank() OVER (ORDER BY m.row_id) - 1 AS row,
        coalesce(e.status, 'fact') AS status,
        CASE WHEN NOT m.pinned THEN coalesce(m.status, 'fact') END AS told_as,
        coalesce(e.dated, f.dated) AS dated,
        coalesce(e.first_day, f.first_day) AS first_day,
        coalesce(e.last_day, f.last_day) AS last_day,
        e.best_day, e.precision, coalesce(e.ongoing, false) AS ongoing,
        f.kind, f.thread, f.superseded, e.first_time, e.last_time,
        coalesce(e.time_words, e.time_phrase) AS time_phrase, e.times, m.holds_in AS project
    FROM mentions m
    JOIN told_turns t ON t.id = m.turn_id
    LEFT JOIN events e ON e.id = m.row_id
    LEFT JOIN facts f ON f.id = m.row_id
    WHERE e.id IS NOT NULL OR f.id IS NOT NULL
    ORDER BY m.row_id, m.id
"""
_TURNS = f"""
    SELECT id AS turn_id, session_id, position, coalesce(name, role) AS speaker, name, role,
        said_at, utc_offset, text, project, work,
        coalesce(timezone('UTC', said_at) + to_seconds(utc_offset), said_at::TIMESTAMP)::DATE
            AS said_on,
        rtrim(text).ends_with('?') AS asks,
        -- The size of the turn's line in a context, where each line break gains a space.
        length(replace(text, chr(10), '  ')) + length(coalesce(name, role)) + 3 AS size
    FROM {WITH_PROJECT} ORDER BY session_id, position
"""


def load_candidates(record: Connection) -> Any:
    """Each mention, with the status and the days of the row that it was merged into."""
    return record.sql(_CANDIDATES).to_arrow_table().combine_chunks()


def load_told_turns(record: Connection) -> Any:
    """People's turns, and those of an assistant that gave a row."""
    return record.sql(f"{_TOLD_TURNS} ORDER BY turn").to_arrow_table()


def load_turns(record: Connection) -> Any:
    return record.sql(_TURNS).to_arrow_table().combine_chunks()


def load_corrected(record: Connection) -> list[tuple[str, int, int]]:
    """The turn and offsets of each passage that the user has corrected."""
    return record.execute("SELECT turn_id, quote_start, quote_end FROM corrections").fetchall()
