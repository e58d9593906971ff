"""Records the user's word on a row."""

from datetime import UTC, datetime

from duckdb import DuckDBPyConnection as Connection

from yester.errors import InputError, NotFoundError, YesterError
from yester.ingest.rebuilding import rederive, tidy
from yester.ingest.rehearsing import write_embedding
from yester.ingest.tally import Tally
from yester.models.embedding import Embedder
from yester.query.arguments import check_status
from yester.records.results import Event, Fact
from yester.records.rows import Status
from yester.records.spans import Span
from yester.resources import Moment, Resources
from yester.store import Space
from yester.store.corrections import tellings_of
from yester.store.mentions import look_up
from yester.store.rows import read_events, read_facts
from yester.store.tables import insert
from yester.upkeep.consolidating import start_run
from yester.upkeep.scrubbing import settle

_PLACE = ("turn_id", "quote_start", "quote_end", "type", "words")


def correct(
    resources: Resources, id_: str, date: Moment | None, status: Status | None, retract: bool
) -> Event | Fact | None:
    if retract == bool(date or status):
        raise InputError("Give a date, a status or both; or else retract the row.")
    check_status(status)
    span = resources.days(date)
    if date and not span.days:
        raise InputError(
            f"{date!r} has no start or no end. Give a day, or a period such as May 2024."
        )
    start_run(resources, "correct").mend()
    row = _record(resources.space, resources.embedder, id_, span, status, retract)
    tidy(resources.space)
    if faults := " ".join(filter(None, settle(resources.space, resources.embedder).values())):
        raise YesterError(f"The correction is stored. {faults}")
    return row


def _record(
    space: Space, embedder: Embedder, id_: str, span: Span, status: Status | None, retract: bool
) -> Event | Fact | None:
    """Every telling is corrected, since another extractor may find only one of them."""

    def work(connection: Connection, ready: Embedder) -> Event | Fact | None:
        tellings = tellings_of(connection, id_)
        if not tellings:
            raise NotFoundError(f"There is no event or fact with the id {id_[:80]!r}.")
        if status and tellings[0]["type"] == "fact":
            raise InputError("A fact has no status. Retract it, or correct its date.")
        if not retract:
            # A telling that calls an event off is tied to it only by saying so.
            tellings = [
                each for each in tellings if each["status"] not in ("cancelled", "denied")
            ] or tellings
        verdict = {
            "retracted": retract,
            "status": status,
            "first_day": span.first,
            "last_day": span.last,
            "made_at": datetime.now(UTC),
        }
        insert(
            connection,
            "corrections",
            [{key: each[key] for key in _PLACE} | verdict for each in tellings],
        )
        rederive(space, connection, ready, {each["session_id"] for each in tellings}, Tally())
        ids = look_up(connection, "row_id", "id", [tellings[0]["id"]])
        rows: list[Event | Fact] = [
            *read_events(connection, ids=ids),
            *read_facts(connection, ids=ids),
        ]
        return rows[0] if rows else None

    space.verifier.load()
    return write_embedding(space, embedder, work)
