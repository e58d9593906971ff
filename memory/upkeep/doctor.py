"""Looks for the decay that raises no error."""

from collections.abc import Iterator
from datetime import datetime, timedelta

from duckdb import DuckDBPyConnection as Connection
from pydantic import BaseModel

from yester.errors import StoreError
from yester.ingest.old_secrets import exposures
from yester.models.embedding import Embedder
from yester.records.report import Report
from yester.records.statistics import difference, rate
from yester.settings import Settings
from yester.store import Space, health
from yester.store.backlog import TABLES
from yester.store.index import load_library
from yester.store.runs import busy_runs
from yester.store.tables import count_rows
from yester.upkeep.cron import last_due
from yester.upkeep.status import DAMAGE, last_consolidated, read_unread

REBUILD = "Run `yester rebuild`."
RESTORE = (
    "Mend the cause, or restore the folder from a backup. Else move the folder out of the home, "
    "and consolidate its sources or import its export."
)
PROBES = 5
NAMED_TURNS = 20
SAME_VECTOR = 0.98
LEAST_JUMP = 0.25
GRACE = timedelta(hours=6)
_COMPARED_RUNS = 30
_FAULTS = {
    health.count_blank_turns: (
        "Turns without text",
        "Consolidate their source files into a new space.",
    ),
    health.count_unfinished_sessions: (
        "Sessions that failed or still wait",
        "Run `yester consolidate`, which tries them again and names the cause.",
    ),
    health.count_interruptions: ("Rebuilds or deletions that were cut short", REBUILD),
}


class Finding(BaseModel):
    space: str
    problem: str
    remedy: str


def examine(space: Space, embedder: Embedder, settings: Settings) -> list[Finding]:
    try:
        return _examine(space, embedder, settings)
    except DAMAGE as error:
        return [Finding(space=space.name, problem=str(error), remedy=RESTORE)]


def _examine(space: Space, embedder: Embedder, settings: Settings) -> list[Finding]:
    found = list(_overdue(space, settings))
    if space.exists or not found:
        space.require()
        load_library()
        found += _old_secrets(space)
        with space.reading() as connection:
            found += [*_in_the_record(connection), *_jumps(connection), *_unread(connection)]
            try:
                found += list(_in_the_index(connection, space)) or _lost(
                    connection, space, embedder
                )
            except StoreError as error:
                found.append((str(error), REBUILD))
    return [Finding(space=space.name, problem=problem, remedy=remedy) for problem, remedy in found]


def _old_secrets(space: Space) -> Iterator[tuple[str, str]]:
    """By id, since a name may be the secret."""
    places = [
        place
        for each in exposures(space)
        for place in [f"turn {id_}" for id_ in each.spans]
        or [f"a name or metadata in {each.session.id}"]
    ]
    if places:
        more = f", and {len(places) - NAMED_TURNS:,} more" * (len(places) > NAMED_TURNS)
        yield f"Secrets are stored in: {', '.join(places[:NAMED_TURNS])}{more}.", REBUILD


def _in_the_record(connection: Connection) -> Iterator[tuple[str, str]]:
    for count_of, (problem, remedy) in _FAULTS.items():
        if count := count_of(connection):
            yield f"{problem}: {count}.", remedy


def _unread(connection: Connection) -> Iterator[tuple[str, str]]:
    if unread := read_unread(connection):
        first = unread[0]
        yield (
            f"Lines or files that cannot be read: {len(unread)}. {first.source}: {first.cause}.",
            "Mend or remove them, and run `yester consolidate`. `yester status` lists them.",
        )


def _in_the_index(connection: Connection, space: Space) -> Iterator[tuple[str, str]]:
    from yester.store.image import is_damaged

    if is_damaged(space):
        yield "The image, from which new processes read the space, is damaged.", REBUILD
    for name in TABLES:
        missing, extra = space.index.differences(connection, name)
        if missing:
            yield f"{name.capitalize()} that the index lacks: {len(missing)}.", REBUILD
        if extra:
            yield f"Index entries without their {name}: {len(extra)}.", REBUILD


def _lost(connection: Connection, space: Space, embedder: Embedder) -> Iterator[tuple[str, str]]:
    """Seeks a few stored texts again, by their words and by their vectors."""
    everything = count_rows(connection, "turns")
    with space.index.opened("turns") as table:
        turns = health.sample_turns(connection, PROBES)
        if any(id_ not in space.index.search(table, text, everything) for id_, text in turns):
            yield "A stored sentence is not found by its own words.", REBUILD
    rows = health.sample_mentions(connection, PROBES)
    ids, vectors = space.index.vectors(connection, "rows", [id_ for id_, _ in rows])
    for (id_, _), vector in zip(rows, embedder.embed([text for _, text in rows]), strict=True):
        stored = vectors[ids.index(id_)]
        if stored.shape != vector.shape or stored @ vector < SAME_VECTOR:
            yield "A stored row is not found by its own vector: the embedder has changed.", REBUILD
            return


def _jumps(connection: Connection) -> Iterator[tuple[str, str]]:
    """Sets the latest run that had work against the ones before it."""
    runs = busy_runs(connection, _COMPARED_RUNS)
    # Reading files once more adds a stray turn to many sessions, which then count as empty.
    counts = [_counts(run.report) for run in runs if not run.report.reread]
    for name, (hits, total) in counts[0].items() if counts[1:] else ():
        earlier_hits, earlier = map(sum, zip(*(each[name] for each in counts[1:]), strict=True))
        if total and earlier:
            now, before = rate(hits, total), rate(earlier_hits, earlier)
            rise = difference(now, before)
            if rise.low > 0 and rise.value >= LEAST_JUMP:
                yield (
                    f"{name} jumped from {before.value:.0%} to {now.value:.0%} in the last run.",
                    "Check the sources' times and the model; `yester diff` compares extractors.",
                )


def _counts(report: Report) -> dict[str, tuple[int, int]]:
    return {
        "Empty sessions": (report.empty, report.empty + report.done),
        "Rejected rows": (report.rejected, report.rejected + report.kept),
        "Undated rows": (report.undated, report.kept),
    }


def _overdue(space: Space, settings: Settings) -> Iterator[tuple[str, str]]:
    if space.name in settings.sources:
        due, last = (
            last_due(settings.cron, datetime.now().astimezone() - GRACE),
            last_consolidated(space),
        )
        if not last or last < due:
            yield (
                f"The nightly run due at {due:%Y-%m-%d %H:%M} is overdue.",
                "Start `yester schedule`, and keep it running.",
            )
