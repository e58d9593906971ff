"""Apply added and removed mentions, and remake only the threads that they touch."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from duckdb import DuckDBPyConnection

from yester.ingest.merging import events, facts
from yester.ingest.merging.linking import neighbours_of, relink
from yester.ingest.merging.tellings import (
    Link,
    Placing,
    Telling,
    load_fact_tellings,
    load_tellings,
    mention_record,
)
from yester.records.mentions import Mention
from yester.records.spans import DateOrder
from yester.store.tables import Record, among, delete, execute_over, insert, listed

_OUTGOING = f"""
    SELECT id, thread FROM mentions WHERE {among("turn_id", "turns")}
    UNION SELECT id, thread FROM mentions WHERE {among("id", "ids")}
"""
_INSERT_EVENTS = """
    INSERT INTO events BY NAME
    SELECT batch.*, said_at FROM batch JOIN mentions ON mentions.id = batch.mention_id
"""
_PLACE = """
    UPDATE mentions SET row_id = batch.row_id, thread = batch.thread,
        parent_id = batch.parent_id, parent_key = batch.parent_key,
        anchor_id = batch.anchor_id, anchor_key = batch.anchor_key
    FROM batch WHERE mentions.id = batch.id
"""


def apply_changes(
    connection: DuckDBPyConnection,
    added: Sequence[Mention],
    removed_turns: Collection[str],
    date_order: DateOrder,
) -> None:
    records = {mention.id: mention_record(mention, date_order) for mention in added}
    threads, unsettled = _remove(connection, removed_turns, records)
    if not threads and not records:
        return
    insert(connection, "mentions", list(records.values()))
    links, relinked = relink(connection, set(records), unsettled)
    threads |= relinked | {str(record["thread"]) for record in records.values()}
    for table in ("events", "facts"):
        delete(connection, table, "thread", threads)
    moved = _remake_events(connection, threads, links, date_order)
    moved |= _remake_facts(connection, threads)
    execute_over(connection, _PLACE, [_placing_record(*each) for each in moved.items()])


def _remove(
    connection: DuckDBPyConnection, turns: Collection[str], ids: Collection[str]
) -> tuple[set[str], set[str]]:
    """Delete mentions, and return their threads and the tellings that were their neighbours."""
    parameters = {"turns": listed(turns), "ids": listed(ids)}
    thread_of = dict(connection.execute(_OUTGOING, parameters).fetchall())
    if not thread_of:
        return set(), set()
    unsettled = neighbours_of(connection, set(thread_of)) - set(thread_of)
    delete(connection, "mentions", "id", thread_of)
    return set(thread_of.values()), unsettled


def _remake_events(
    connection: DuckDBPyConnection,
    threads: set[str],
    links: dict[str, tuple[Link | None, Link | None]],
    date_order: DateOrder,
) -> dict[str, Placing]:
    """Write the threads' events, and return the placings that have changed."""
    stored = load_tellings(connection, "thread", threads)
    tellings = stored | {each: _linked(stored[each], *links[each]) for each in links}
    records, moved = [], {}
    for thread in _components(tellings):
        for event in events.fold(thread, date_order):
            records.append(event.record(thread[0].id))
            row_id = event.id
            for telling in event.tellings:
                placing = telling.placing._replace(row_id=row_id, thread=thread[0].id)
                if placing != stored[telling.id].placing:
                    moved[telling.id] = placing
    execute_over(connection, _INSERT_EVENTS, records)
    return moved


def _linked(telling: Telling, parent: Link | None, anchor: Link | None) -> Telling:
    return replace(telling, placing=telling.placing._replace(parent=parent, anchor=anchor))


def _components(tellings: dict[str, Telling]) -> Iterator[list[Telling]]:
    """The groups that links connect, each in the order said."""
    adjacent = defaultdict(list)
    for telling in tellings.values():
        for link in filter(None, (telling.placing.parent, telling.placing.anchor)):
            adjacent[telling.id].append(link.target)
            adjacent[link.target].append(telling.id)
    unseen = dict(tellings)
    while unseen:
        group = [unseen.popitem()[1]]
        for member in group:
            group += [unseen.pop(each) for each in adjacent[member.id] if each in unseen]
        yield sorted(group, key=lambda telling: telling.order)


def _remake_facts(connection: DuckDBPyConnection, threads: set[str]) -> dict[str, Placing]:
    """Write the threads' facts, and return the placings that have changed."""
    by_thread = defaultdict(list)
    for telling in load_fact_tellings(connection, threads):
        by_thread[telling.thread].append(telling)
    values = [value for thread in by_thread.values() for value in facts.fold(thread)]
    insert(connection, "facts", [value.record() for value in values])
    return {
        telling.id: Placing(row_id, telling.thread, None, None)
        for row_id, tellings in ((value.id, value.tellings) for value in values)
        for telling in tellings
        if telling.row_id != row_id
    }


def _placing_record(identity: str, placing: Placing) -> Record:
    parent_id, parent_key = placing.parent or (None, None)
    anchor_id, anchor_key = placing.anchor or (None, None)
    return {
        "id": identity,
        "row_id": placing.row_id,
        "thread": placing.thread,
        "parent_id": parent_id,
        "parent_key": parent_key,
        "anchor_id": anchor_id,
        "anchor_key": anchor_key,
    }
