"""A run's sessions, taken through as many batches as they need."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from filelock import Timeout

from yester.errors import RunStoppedError, SessionFailedError, TokenCapError, YesterError
from yester.ingest.batching.courier import Courier
from yester.ingest.batching.gathering import Gathering
from yester.ingest.batching.tickets import Ticket, TicketFile
from yester.models import batches
from yester.models.batches import Batch, Result
from yester.models.chat import Chat, estimate_call
from yester.models.completion import Completion
from yester.models.faults import Fault
from yester.models.requests import Request
from yester.records.report import OnProgress, Report
from yester.store import Space

Sessions = dict[str, int]
"""How many turns wait in each."""

IN_BATCH = "It waits for a batch, which takes up to a day."


class Batching:
    def __init__(self, space: Space, chat: Chat, report: Report, on_progress: OnProgress) -> None:
        self._space, self._chat, self._report = space, chat, report
        self._file = TicketFile.of(space, chat.server)
        self._courier = Courier(chat.server, self._file, on_progress)
        self._gathering = Gathering(space, chat.server)
        self._most = batches.MOST_REQUESTS
        self._knows_dialect = False
        self._last_sent: set[str] = set()
        self._stop: RunStoppedError | None = None

    @property
    def cause(self) -> str:
        """Why sessions are left waiting."""
        return str(self._stop or IN_BATCH)

    def submit(self, sessions: Sessions, again: bool) -> None:
        """Send a batch, unless one is out, and do not wait for it."""
        with suppress(Timeout), self._file.lock():
            self._next_ticket(sessions, again)

    def run(
        self,
        sessions: Sessions,
        again: bool,
        extract: Callable[[Sessions], None],
        hold: Callable[[Sessions], None],
    ) -> Sessions:
        """Give `extract` the sessions as their replies come in, and return those that are left.

        `hold` is given the others before each wait.
        """
        with suppress(Timeout), self._file.lock():
            while True:
                ticket = self._next_ticket(sessions, again)
                lacking = {id_ for id_, _ in self._gathering.lacking(sessions, again)}
                extract({id_: size for id_, size in sessions.items() if id_ not in lacking})
                sessions = {id_: size for id_, size in sessions.items() if id_ in lacking}
                if not ticket:
                    break
                hold(sessions)
                with self._noting_stop():
                    self._collect(ticket, is_urgent=False)
        return sessions

    def hurry(self) -> set[str]:
        """For a run that is not to wait: cancel a batch that no run watches, and keep its replies.

        Return the sessions of a batch that another run does watch.
        """
        try:
            with self._file.lock():
                if ticket := self._courier.out():
                    self._collect(ticket, is_urgent=True)
        except Timeout:
            return set(watched.sessions if (watched := self._file.read()) else ())
        except RunStoppedError as error:
            self._report.warnings.append(f"An earlier batch is left for the next run. {error}")
        return set()

    def _next_ticket(self, sessions: Sessions, again: bool) -> Ticket | None:
        with self._noting_stop():
            if not self._stop:
                return self._courier.out() or self._send(sessions, again)
        return None

    def _send(self, sessions: Sessions, again: bool) -> Ticket | None:
        if not self._knows_dialect:
            self._learn_dialect(sessions, again)
        lines: dict[str, bytes] = {}
        ids: dict[str, None] = {}
        size = tokens = 0
        for id_, key, request in self._requests(sessions, again):
            if key not in lines:
                line = batches.line_of(key, self._chat.body_of(request))
                size += len(line)
                tokens += estimate_call(
                    request.messages, request.response_model, request.max_output
                )
                if not lines:
                    self._chat.budget.require(tokens)
                elif not self._has_room(len(lines) + 1, size, tokens):
                    break
                lines[key] = line
            ids[id_] = None
        if not lines:
            return None
        server = self._chat.server
        ticket = Ticket(
            model=server.model,
            base_url=server.base_url,
            sessions=list(ids),
            requests=len(lines),
        )
        self._last_sent = set(lines)
        self._courier.send(ticket, lines.values())
        return self._file.read()

    def _has_room(self, requests: int, size: int, tokens: int) -> bool:
        fits = requests <= self._most and size <= batches.MOST_BYTES
        return fits and self._chat.budget.fits(tokens)

    def _requests(self, sessions: Sessions, again: bool) -> Iterator[tuple[str, str, Request[Any]]]:
        for id_, requests in self._gathering.lacking(sessions, again):
            yield from ((id_, key, request) for key, request in requests.items())

    def _learn_dialect(self, sessions: Sessions, again: bool) -> None:
        """By one ordinary call, since in a batch each refusal would cost a day."""
        if not (first := next(self._requests(sessions, again), None)):
            return
        id_, key, request = first
        try:
            reply = self._chat.complete(
                request.messages,
                request.response_model,
                max_output=request.max_output,
                divisible=True,
            )
        except SessionFailedError:
            self._gathering.spoilt.add(key)
        else:
            self._report.prompt_tokens += reply.prompt_tokens
            self._report.completion_tokens += reply.completion_tokens
            self._gathering.cache({id_: sessions[id_]}, again, {key: reply.parsed})
        self._knows_dialect = True

    def _collect(self, ticket: Ticket, *, is_urgent: bool) -> None:
        space, spoilt = self._space, self._gathering.spoilt
        batch = self._courier.wait(ticket, lambda: space.exists and not is_urgent)
        if not space.exists:
            self._courier.clear(ticket, batch.result_files)
            raise YesterError(f"The space {space.name!r} was forgotten while its batch was out.")
        results = {each.custom_id: each for each in self._courier.results(batch)}
        replies = {key: body for key, each in results.items() if (body := self._reply(each))}
        # As whole sessions too: the batch may be of those, or another extractor read them since.
        for again in (False, True):
            self._gathering.cache(dict.fromkeys(ticket.sessions, 1), again, replies)
        if bad := spoilt & results.keys():
            self._report.warnings.append(
                f"Replies in the batch that were of no use: {len(bad):,} of {ticket.requests:,}. "
                "Their requests went by ordinary calls."
            )
        self._courier.clear(ticket, batch.result_files)
        if not is_urgent:
            self._judge(batch, len(bad | replies.keys()), ticket.requests)

    def _reply(self, result: Result) -> bytes | None:
        try:
            body = result.body()
            completion = Completion.read(body, "")
        except Fault as fault:
            # Where the request is not to blame, a later batch may answer it.
            if not fault.rule.waits and fault.rule.then != "stop":
                self._gathering.spoilt.add(result.custom_id)
            return None
        self._chat.budget.spend(completion.prompt_tokens + completion.completion_tokens)
        self._report.prompt_tokens += completion.prompt_tokens
        self._report.completion_tokens += completion.completion_tokens
        return body

    def _judge(self, batch: Batch, answered: int, requests: int) -> None:
        """What a batch did not answer waits, since nobody asked to pay the full price for it."""
        if "token_limit_exceeded" in batch.error_codes and requests > 1:
            self._most = requests // 2
        elif answered < requests:
            codes = "".join(f", {code}" for code in batch.error_codes)
            raise RunStoppedError(
                f"The batch {batch.id} ended ({batch.status}{codes}) with {answered:,} of "
                f"{requests:,} requests answered. The next run sends the rest; without --batch, "
                "by ordinary calls."
            )
        else:
            # Whatever kept a reply out of the cache, no request goes round for ever.
            self._gathering.spoilt |= self._last_sent

    @contextmanager
    def _noting_stop(self) -> Iterator[None]:
        try:
            yield
        except RunStoppedError as error:
            self._stop = error
            if not isinstance(error, TokenCapError):
                self._report.stopped = str(error)
