"""Merge tellings into events and facts, whatever the order in which they arrive."""

from collections.abc import Collection, Sequence

from duckdb import DuckDBPyConnection

from yester.records.mentions import Mention
from yester.records.spans import DateOrder
from yester.store.rows import read_events, read_facts

__all__ = ["read_events", "read_facts", "update"]


def update(
    connection: DuckDBPyConnection,
    added: Sequence[Mention],
    removed_turns: Collection[str],
    date_order: DateOrder,
) -> None:
    """Drop the mentions of `removed_turns`, store `added`, and remake the rows that they touch.

    A mention whose id is stored already replaces the stored one.
    """
    # Writing needs the date grammar and the dictionaries, which readers should not wait for.
    from yester.ingest.merging.updating import apply_changes

    apply_changes(connection, added, removed_turns, date_order)
