"""Sessions' projects and metadata, and the SQL that narrows a read by them."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from duckdb import DuckDBPyConnection as Connection

from yester.records.results import Project
from yester.records.within import Within
from yester.store.tables import Record, among, fetch, update

_PROJECTS = """
    SELECT min(project) AS name, count(DISTINCT s.id) AS sessions, max(said_at) AS last_said
    FROM sessions s JOIN turns t ON t.session_id = s.id WHERE project IS NOT NULL
    GROUP BY lower(project) ORDER BY last_said DESC NULLS LAST, name
"""
_LABEL = """
    project = batch.project::VARCHAR, metadata = batch.metadata::VARCHAR,
    -- Rows that are being extracted just now would name the former project.
    revision = sessions.revision
        + (sessions.project IS DISTINCT FROM batch.project::VARCHAR)::INTEGER
"""
_MISFILED = """
    SELECT 1 FROM mentions m JOIN sessions s ON s.id = m.session_id
    WHERE {} AND m.project IS DISTINCT FROM s.project LIMIT 1
"""


class Condition(NamedTuple):
    sql: str
    parameters: dict[str, str]


def sessions_within(within: Within) -> Condition:
    """A test of a row of `sessions`."""
    return _both(_in_project(within), _with_metadata(within))


def rows_within(within: Within, table: str) -> Condition:
    """A test of a row of `events` or `facts`."""
    project = _in_project(within, or_in_none=table == "facts")
    if not within.where:
        return project
    sql, parameters = _with_metadata(within)
    told = f"""id IN (SELECT row_id FROM mentions
        WHERE session_id IN (SELECT id FROM sessions WHERE {sql}))"""
    return _both(project, Condition(told, parameters))


def ids_within(within: Within) -> Condition:
    """A query for the ids of events and facts."""
    events, facts = (rows_within(within, table) for table in ("events", "facts"))
    sql = (
        f"SELECT id FROM events WHERE {events.sql} UNION ALL SELECT id FROM facts WHERE {facts.sql}"
    )
    return Condition(sql, events.parameters)


def read_projects(connection: Connection) -> list[Project]:
    return [Project(**row) for row in fetch(connection, _PROJECTS)]


def read_project_names(connection: Connection) -> list[str]:
    """From the sessions alone, while `read_projects` goes through every turn."""
    query = "SELECT min(project) FROM sessions WHERE project IS NOT NULL GROUP BY lower(project)"
    return [name for (name,) in connection.execute(query).fetchall()]


def turns_within(connection: Connection, within: Within) -> list[str]:
    test, parameters = sessions_within(within)
    query = f"SELECT id FROM turns WHERE session_id IN (SELECT id FROM sessions WHERE {test})"
    return [id_ for (id_,) in connection.execute(query, parameters).fetchall()]


def label_sessions(connection: Connection, records: Sequence[Record]) -> None:
    update(connection, "sessions", _LABEL, records)


def has_misfiled_rows(connection: Connection, session_ids: Iterable[str]) -> bool:
    """Whether one of the sessions gave rows while it had another project, or none."""
    return bool(connection.execute(_MISFILED.format(among("session_id", session_ids))).fetchall())


def _in_project(within: Within, *, or_in_none: bool = False) -> Condition:
    if within.project is None:
        return Condition("true", {})
    otherwise = "project IS NULL" if or_in_none or within.is_guessed else "false"
    sql = f"(lower(project) = lower($project) OR {otherwise})"
    return Condition(sql, {"project": within.project})


def _with_metadata(within: Within) -> Condition:
    tests, parameters = ["true"], dict[str, str]()
    for at, (key, values) in enumerate(within.where):
        tests.append(
            f"list_contains(json_extract($values{at}, '$[*]'), "
            f"coalesce(json_extract(metadata, $key{at}), 'null'))"
        )
        pointer = "/" + key.replace("~", "~0").replace("/", "~1")
        parameters |= {f"key{at}": pointer, f"values{at}": f"[{','.join(values)}]"}
    return Condition(" AND ".join(tests), parameters)


def _both(one: Condition, other: Condition) -> Condition:
    return Condition(f"{one.sql} AND {other.sql}", one.parameters | other.parameters)
