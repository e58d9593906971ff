"""Link each telling to the one that it retells and the one that it is dated against.

Only neighbours are compared: tellings that share a key (a word, or the session) with few others
under that key said between them. Which tellings are neighbours depends on what is stored and not
on when it was, so the links do not depend on the order of import.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable

from duckdb import DuckDBPyConnection

from yester.ingest.merging.pairing import Score, anchor_score, parent_score
from yester.ingest.merging.tellings import Link, Telling, load_tellings
from yester.store.tables import among, listed

REACH = 16
"""How many tellings on each side, under each key, are a telling's neighbours."""

_NEIGHBOURS = f"""
    WITH chosen AS MATERIALIZED (
        SELECT rowid AS row, keys FROM mentions WHERE {among("id", "ids")}
    ), ranked AS MATERIALIZED (
        SELECT row, key, row_number() OVER (PARTITION BY key ORDER BY moment, place) AS rank
        FROM (SELECT rowid AS row, moment, place, unnest(keys) AS key FROM mentions)
        WHERE key IN (SELECT unnest(keys) FROM chosen)
    ), wanted AS (
        SELECT row, key, rank, rank + unnest(range(-$reach, $reach + 1)) AS other_rank
        FROM ranked WHERE row IN (SELECT row FROM chosen)
    ), neighbours AS MATERIALIZED (
        SELECT own.row, other.row AS other_row, min(own.key) AS key,
            any_value(other.rank < own.rank) AS other_is_earlier
        FROM wanted own JOIN ranked other ON other.key = own.key AND other.rank = own.other_rank
        WHERE other.row <> own.row GROUP BY ALL
    )
"""
_NEARBY = f"""{_NEIGHBOURS}
    SELECT id FROM mentions WHERE rowid IN (SELECT other_row FROM neighbours)
"""
# Pairs worth scoring, then (with no target) links whose ends have been pushed out of reach.
_CANDIDATES = f"""{_NEIGHBOURS}, directed AS (
        SELECT row AS seeker, other_row AS target, key, other_is_earlier AS back FROM neighbours
        UNION ALL
        SELECT other_row, row, key, NOT other_is_earlier FROM neighbours
        WHERE $both_ways AND other_row NOT IN (SELECT row FROM chosen)
    ), links AS (
        SELECT rowid AS row, id, parent_id AS target, parent_key AS key FROM mentions
        WHERE $both_ways AND parent_key IN (SELECT unnest(keys) FROM chosen)
        UNION ALL
        SELECT rowid, id, anchor_id, anchor_key FROM mentions
        WHERE $both_ways AND anchor_key IN (SELECT unnest(keys) FROM chosen)
    )
    SELECT one.id, other.id, key FROM directed
    JOIN mentions one ON one.rowid = seeker JOIN mentions other ON other.rowid = target
    WHERE (back OR one.looks_ahead) AND (one.seeks OR 2 * len(list_intersect(one.keys, other.keys))
        >= least(len(one.keys), len(other.keys), 7) - 1)
    UNION ALL
    SELECT links.id, NULL, NULL FROM links JOIN mentions target ON target.id = links.target
    JOIN ranked one ON one.row = links.row AND one.key = links.key
    JOIN ranked other ON other.row = target.rowid AND other.key = links.key
    WHERE abs(one.rank - other.rank) > $reach
"""

_Candidates = dict[str, list[Link]]


def neighbours_of(connection: DuckDBPyConnection, ids: set[str]) -> set[str]:
    rows = connection.execute(_NEARBY, {"ids": listed(ids), "reach": REACH}).fetchall()
    return {identity for (identity,) in rows}


def relink(
    connection: DuckDBPyConnection, added: set[str], unsettled: set[str]
) -> tuple[dict[str, tuple[Link | None, Link | None]], set[str]]:
    """The parent and anchor of each telling whose links change, and the threads that they touch.

    `unsettled` tellings have lost a neighbour. They choose afresh, as do the `added` ones;
    any other telling only weighs its links against the newcomers.
    """
    candidates, stretched = _candidates(connection, added, both_ways=True)
    afresh = (unsettled | stretched) - added
    candidates |= _candidates(connection, afresh, both_ways=False)[0]
    afresh |= added
    tellings = load_tellings(connection, "id", afresh | set(candidates) | _targets(candidates))
    for identity in set(candidates) - afresh:
        candidates[identity] += filter(None, tellings[identity].placing[2:])
    tellings |= load_tellings(connection, "id", _targets(candidates) - set(tellings))
    changes, threads = {}, set()
    for telling in (tellings[each] for each in afresh | set(candidates) if each in tellings):
        offered = candidates.get(telling.id, [])
        links = (
            _best(parent_score, telling, offered, tellings),
            _best(anchor_score, telling, offered, tellings),
        )
        if links != telling.placing[2:]:
            changes[telling.id] = links
            ends = [telling, *(tellings[link.target] for link in links if link)]
            threads |= {end.placing.thread for end in ends}
    return changes, threads


def _candidates(
    connection: DuckDBPyConnection, ids: set[str], *, both_ways: bool
) -> tuple[_Candidates, set[str]]:
    candidates: _Candidates = defaultdict(list)
    stretched = set()
    parameters = {"ids": listed(ids), "reach": REACH, "both_ways": both_ways}
    rows = connection.execute(_CANDIDATES, parameters).fetchall() if ids else []
    for seeker, target, key in rows:
        if target is None:
            stretched.add(seeker)
        else:
            candidates[seeker].append(Link(target, key))
    return candidates, stretched


def _targets(candidates: _Candidates) -> set[str]:
    return {link.target for links in candidates.values() for link in links}


def _best(
    score: Callable[[Telling, Telling], Score | None],
    telling: Telling,
    offered: Iterable[Link],
    tellings: dict[str, Telling],
) -> Link | None:
    scored = [(found, link) for link in offered if (found := score(tellings[link.target], telling))]
    return max(scored)[1] if scored else None
