"""Apply added and removed mentions, and remake only the threads that they touch."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from duckdb import DuckDBPyConnection as Connection

from yester.ingest.merging import events, facts
from yester.ingest.merging.linking import link
from yester.ingest.merging.neighbours import affected_neighbours
from yester.ingest.merging.tellings import Links, Telling, mention_record
from yester.ingest.merging.verdicts import links_of
from yester.models.verifier import Verifier
from yester.records.mentions import Mention
from yester.records.spans import Locale
from yester.store import Space
from yester.store.mentions import (
    look_up,
    read_mentions,
    replace_rows,
    update_mentions,
)
from yester.store.tables import Record, delete, insert
from yester.store.vectors import Found
from yester.store.verdicts import read_verdicts

_AT_ONCE = 2048
"""Mentions merged in one step, which bounds the memory that a huge message takes."""


@dataclass(frozen=True, slots=True)
class Merger:
    connection: Connection
    vectors: Callable[[Any], Found]
    """For an Arrow column of mentions' ids."""
    verifier: Verifier
    locale: Locale

    @classmethod
    def of(cls, space: Space, connection: Connection) -> "Merger":
        return cls(
            connection,
            partial(space.index.rounded, connection, "rows"),
            space.verifier,
            space.locale,
        )

    def update(self, added: Sequence[Mention], removed_turns: Collection[str] = ()) -> None:
        """Drop the mentions of `removed_turns`, store `added`, and remake the rows that they touch.

        A mention whose id is stored already replaces the stored one.
        """
        for start in range(0, max(1, len(added)), _AT_ONCE):
            self._apply(added[start : start + _AT_ONCE], () if start else removed_turns)

    def relink(self, judged: Collection[str]) -> None:
        """After verdicts on these mentions were stored."""
        self._link(self._judged(judged, ()), {}, [])

    def _apply(self, added: Sequence[Mention], removed_turns: Collection[str]) -> None:
        connection = self.connection
        records = {mention.id: mention_record(mention, self.locale) for mention in added}
        old = self._load("turn_id", removed_turns) | self._load("id", records)
        if not old and not records:
            return
        delete(connection, "mentions", "id", set(old) & set(records))
        insert(connection, "mentions", list(records.values()))
        outgoing = set(old) - set(records)
        near = affected_neighbours(connection, self.vectors, set(records), outgoing)
        delete(connection, "mentions", "id", outgoing)
        judged = self._judged({*near, *records}, {*records, *outgoing})
        near = {id_: each for id_, each in near.items() if id_ not in judged}
        others = (
            id_ for each in near.values() for id_ in each.alike + each.just_before + each.anchors
        )
        tellings = self._load("id", {*near, *others})
        families = [str(record["family"]) for record in records.values()]
        self._link(link(near, tellings, self.verifier) | judged, old, families)

    def _judged(self, ids: Collection[str], changed: Collection[str]) -> dict[str, Links]:
        """The links that verdicts give these mentions, and those that bear on changed ones."""
        verdicts, is_judged = defaultdict(list), set()
        for each in read_verdicts(self.connection, ids, changed):
            if each["other_id"]:
                verdicts[each["mention_id"]].append((each["relation"], each["other_id"]))
            else:
                is_judged.add(each["mention_id"])
        named = {id_ for some in verdicts.values() for _, id_ in some}
        tellings = self._load("id", is_judged | named)
        return {
            id_: links_of(tellings[id_], verdicts[id_], tellings)
            for id_ in is_judged & tellings.keys()
        }

    def _link(self, links: dict[str, Links], old: dict[str, Telling], families: list[str]) -> None:
        connection = self.connection
        ends = [id_ for own, each in links.items() for id_ in (own, *each.targets)]
        threads = {each.thread for each in old.values()} | look_up(connection, "thread", "id", ends)
        threads |= look_up(connection, "thread", "family", families)
        self._remake(self._load("thread", threads), links, old)

    def _load(self, column: str, values: Collection[str]) -> dict[str, Telling]:
        records = read_mentions(self.connection, column, values)
        return {record["id"]: Telling.of(record) for record in records}

    def _remake(
        self, stored: dict[str, Telling], links: dict[str, Links], old: dict[str, Telling]
    ) -> None:
        tellings = stored | {id_: replace(stored[id_], links=each) for id_, each in links.items()}
        event_records, fact_records, placings = [], [], []
        for thread in _threads(tellings):
            name = thread[0].id
            occurrences = events.fold([each for each in thread if not each.kind], self.locale)
            values = facts.fold(thread, occurrences, self.locale)
            event_records += [each.record() for each in occurrences]
            fact_records += [each.record(name) for each in values]
            rows: list[events.Occurrence | facts.Value] = [*occurrences, *values]
            for row_id, told in ((row.id, row.tellings) for row in rows):
                placings += [_placing(each, row_id, name) for each in told]
        outdated = {each.row_id for each in (*stored.values(), *old.values()) if each.row_id}
        replace_rows(self.connection, outdated, event_records, fact_records)
        update_mentions(self.connection, placings)


def _placing(telling: Telling, row_id: str, thread: str) -> Record:
    return {"id": telling.id, "row_id": row_id, "thread": thread, **telling.links._asdict()}


def _threads(tellings: dict[str, Telling]) -> Iterator[list[Telling]]:
    """The groups that links and families connect, each in the order said."""
    adjacent = defaultdict(list)
    heads = {telling.family: telling.id for telling in tellings.values()}
    for telling in tellings.values():
        for other in (*telling.links.targets, heads[telling.family]):
            adjacent[telling.id].append(other)
            adjacent[other].append(telling.id)
    unseen = dict(tellings)
    while unseen:
        group = [unseen.popitem()[1]]
        for member in group:
            group += [unseen.pop(each) for each in adjacent[member.id] if each in unseen]
        yield sorted(group, key=lambda telling: telling.order)
