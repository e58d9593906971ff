"""What a named model found of how mentions bear on each other. It holds ids, and no words."""

from collections.abc import Collection, Iterable
from typing import Any

from duckdb import DuckDBPyConnection as Connection

from yester.store.tables import among, fetch

_OUTLINE = """
    SELECT id, turn_id, session_id, dense_rank() OVER (ORDER BY lower(holds_in)) AS realm,
        status, anchor, stems,
        (anchor IS NOT NULL) OR revises OR status = 'cancelled' AS leans,
        extractor = $model AND id NOT IN (SELECT mention_id FROM verdicts)
            AND {} AS waits
    FROM mentions ORDER BY moment, place
"""


def read_unjudged(connection: Connection, model: str, sessions: Iterable[str] | None) -> Any:
    """Every mention in the order said, and whether it `waits` for verdicts. An Arrow table."""
    query = _OUTLINE.format("true" if sessions is None else among("session_id", sessions))
    return connection.sql(query, params={"model": model}).to_arrow_table()


def read_verdicts(
    connection: Connection, of: Collection[str], bearing_on: Collection[str]
) -> list[dict[str, Any]]:
    """All the verdicts of some mentions, and of those that have one on others."""
    query = f"""
        SELECT mention_id, other_id, relation FROM verdicts WHERE {among("mention_id", of)}
            OR mention_id IN (SELECT mention_id FROM verdicts WHERE {among("other_id", bearing_on)})
    """
    return fetch(connection, query)


def delete_verdicts(connection: Connection, turn_ids: Collection[str]) -> None:
    """A mention that loses one loses all, so that the next run asks about it again."""
    touched = f"{among('turn_id', turn_ids)} OR {among('other_turn_id', turn_ids)}"
    losers = f"SELECT mention_id FROM verdicts WHERE {touched}"
    statement = f"DELETE FROM verdicts WHERE mention_id IN ({losers})"
    connection.execute(statement)
