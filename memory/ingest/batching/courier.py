"""Takes one batch to the server and back, and leaves no file there, however it ends."""

import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass

from yester.errors import RunStoppedError
from yester.ingest.batching.tickets import Ticket, TicketFile
from yester.models import ModelServer, batches
from yester.models.batches import Batch, Result
from yester.models.faults import Fault
from yester.records.report import OnProgress, Progress

FIRST_POLL_SECONDS = 2.0
LONGEST_POLL_SECONDS = 60.0
FAILED_POLLS = 15
"""In a row, after which the batch is left for the next run."""
LONGEST_WAIT_SECONDS = 26 * 3600
_CLOCK_SLACK_SECONDS = 86_400
_GONE = "no_batch"
_PASSING = ("unreachable", "timeout", "dropped", "server_error", "rate_limit")


@dataclass
class Courier:
    """Its methods raise RunStoppedError, and keep the ticket for the next run."""

    server: ModelServer
    file: TicketFile
    on_progress: OnProgress

    def send(self, ticket: Ticket, lines: Iterable[bytes]) -> None:
        self.file.save(ticket)
        with self._explained():
            try:
                ticket.upload_id = batches.upload(self.server, ticket.name, lines)
                self.file.save(ticket)
                ticket.batch_id = batches.create(self.server, ticket.name, ticket.upload_id)
                self.file.save(ticket)
            except Fault:
                # The server may have done as it was asked, and only its reply been lost.
                with suppress(RunStoppedError):
                    if self.out():
                        return
                raise

    def out(self) -> Ticket | None:
        """The batch to wait for. What an interrupted run left half done is finished or undone."""
        if not (ticket := self.file.read()):
            return None
        since = ticket.made_at - _CLOCK_SLACK_SECONDS
        with self._explained(), _unless(_GONE):
            if not ticket.upload_id:
                ticket.upload_id = batches.find_upload(self.server, ticket.name, since)
            elif not ticket.batch_id:
                ticket.batch_id = batches.find_batch(self.server, ticket.name, since)
        if ticket.batch_id and ticket.spent_files is None:
            self.file.save(ticket)
            return ticket
        self.clear(ticket, ticket.spent_files or [])
        return None

    def wait(self, ticket: Ticket, is_wanted: Callable[[], bool]) -> Batch:
        """Until it has ended. It is cancelled as soon as it is not wanted."""
        id_, pause, failures = ticket.batch_id or "", FIRST_POLL_SECONDS, 0
        while True:
            with self._explained():
                try:
                    batch = self._look(id_, is_wanted())
                except Fault as fault:
                    failures += 1
                    if fault.kind not in _PASSING or failures >= FAILED_POLLS:
                        raise
                else:
                    failures = 0
                    self.on_progress(Progress("waiting", batch.finished, ticket.requests))
                    if batch.has_ended:
                        return batch
                    if time.time() > ticket.made_at + LONGEST_WAIT_SECONDS:
                        raise RunStoppedError(
                            f"The batch {id_} is overdue at {self.server.base_url}, and is still "
                            f"{batch.status}. The next run looks again."
                        )
            time.sleep(pause)
            pause = min(2 * pause, LONGEST_POLL_SECONDS)

    def results(self, batch: Batch) -> list[Result]:
        found = []
        for file_id in batch.result_files:
            with self._explained(), _unless(_GONE):
                found += batches.results(self.server, file_id)
        return found

    def clear(self, ticket: Ticket, result_files: list[str]) -> None:
        ticket.spent_files = result_files
        self.file.save(ticket)
        for file_id in filter(None, [ticket.upload_id, *result_files]):
            with self._explained("The batch's files are not deleted yet. "), _unless(_GONE):
                batches.delete(self.server, file_id)
        self.file.drop()

    def _look(self, id_: str, is_wanted: bool) -> Batch:
        batch = Batch.model_construct(id=id_, status=batches.LOST)
        with _unless(_GONE):
            batch = batches.retrieve(self.server, id_)
        if not is_wanted and batch.status in ("validating", "in_progress"):
            # It is refused if the batch has ended meanwhile, which the next look shows.
            with _unless("rejected"):
                batches.cancel(self.server, id_)
        return batch

    @contextmanager
    def _explained(self, opening: str = "") -> Iterator[None]:
        try:
            yield
        except Fault as fault:
            raise RunStoppedError(f"{opening}{fault.error(self.server)}") from None


@contextmanager
def _unless(kind: str) -> Iterator[None]:
    try:
        yield
    except Fault as fault:
        if fault.kind != kind:
            raise
