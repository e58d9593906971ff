"""Asking a model for one validated object."""

import threading
import time
from collections import Counter
from dataclasses import dataclass, field, replace
from typing import Any, Generic, NoReturn

from pydantic import BaseModel

from yester.errors import RunStoppedError
from yester.models.completion import Completion
from yester.models.dialect import Dialect
from yester.models.faults import Fault, TooLargeError
from yester.models.requests import Messages, Parsed, Reply, Request, text_of
from yester.models.schema import strict_schema
from yester.models.server import ModelServer
from yester.models.tokens import TokenBudget, estimate_tokens

DEFAULT_MAX_OUTPUT = 2048
# Replies seldom come near their limit.
_USUAL_SHARE_OF_LIMIT = 0.25


@dataclass(slots=True)
class _Call(Generic[Parsed]):
    messages: Messages
    response_model: type[Parsed]
    max_output: int
    divisible: bool
    faults: Counter[str] = field(default_factory=Counter)
    answered: bool = False
    is_limited: bool = True
    prompt_tokens: int = 0
    completion_tokens: int = 0


def estimate_call(messages: Messages, response_model: type[BaseModel], max_output: int) -> int:
    """About how many tokens one call takes, prompt and reply together."""
    prompt = text_of(messages) + str(strict_schema(response_model))
    return estimate_tokens(prompt) + int(max_output * _USUAL_SHARE_OF_LIMIT)


class Chat:
    """Safe to share between threads, which then share its token cap and concurrency limit."""

    def __init__(self, server: ModelServer, max_tokens: int | None = None) -> None:
        self.server = server
        self.budget = TokenBudget(max_tokens)
        self._slots = threading.BoundedSemaphore(server.concurrency)
        self._lock = threading.Lock()
        self._dialect = Dialect.of(server)
        self._quiet_until = 0.0
        self._last_stop: RunStoppedError | None = None

    def complete(
        self,
        messages: Messages,
        response_model: type[Parsed],
        *,
        max_output: int = DEFAULT_MAX_OUTPUT,
        divisible: bool = False,
    ) -> Reply[Parsed]:
        """Raise SessionFailedError if this call cannot succeed, and RunStoppedError if none can.

        A caller that is able to send less says `divisible`, and then gets TooLargeError
        at the first cut-off reply in place of retries.
        """
        call = _Call(messages, response_model, max_output, divisible)
        if relay := self.server.relay:
            return relay(Request(messages, response_model, max_output), lambda: self._ask(call))
        return self._ask(call)

    def body_of(self, request: Request[Any]) -> dict[str, Any]:
        """As a first try would send it, after all that the calls so far have taught."""
        fields = self._dialect.request(
            request.messages, request.response_model, request.max_output, again=False
        )
        return {"model": self.server.model, **fields}

    def _ask(self, call: _Call[Parsed]) -> Reply[Parsed]:
        earlier_stop = self._last_stop
        with self._slots:
            while True:
                time.sleep(max(0.0, self._quiet_until - time.monotonic()))
                # A stop ends the calls that were waiting; a later call may find it mended.
                if self._last_stop is not earlier_stop:
                    raise RunStoppedError(str(self._last_stop))
                dialect = self._dialect
                try:
                    parsed = self._try(call, dialect)
                    return Reply(parsed, call.prompt_tokens, call.completion_tokens)
                except Fault as fault:
                    self._recover(call, dialect, fault)

    def _try(self, call: _Call[Parsed], dialect: Dialect) -> Parsed:
        with self.budget.holding(
            estimate_call(call.messages, call.response_model, call.max_output)
        ):
            completion = self._send(call, dialect)
            self.budget.spend(completion.prompt_tokens + completion.completion_tokens)
        call.prompt_tokens += completion.prompt_tokens
        call.completion_tokens += completion.completion_tokens
        call.answered = True
        if completion.ran_out_reasoning:
            self._dialect = replace(self._dialect, reasons=True)
        return completion.parse(call.response_model)

    def _send(self, call: _Call[Parsed], dialect: Dialect) -> Completion:
        from yester.models.client import post

        request = dialect.request(
            call.messages, call.response_model, call.max_output, again=call.answered
        )
        if not call.is_limited:
            del request[dialect.limit_name]
        body = post(self.server, "chat", request)
        return Completion.read(body, text_of(request["messages"]))

    def _recover(self, call: _Call[Parsed], dialect: Dialect, fault: Fault) -> None:
        """Return if the call is worth another try."""
        if self._adapts(dialect, fault, call.max_output):
            return
        if (
            fault.kind == "overflow"
            and call.is_limited
            and dialect.is_limit_blamed(fault.complaint, call.max_output)
        ):
            # vLLM counts the limit against the context. With none, it allows what room is left,
            # which is less than the limit was.
            call.is_limited = False
            return
        if fault.kind in ("chatter", "shape"):
            with self._lock:
                self._dialect = replace(self._dialect, ignores_schema=True)
        call.faults[fault.kind] += 1
        tries = call.faults[fault.kind]
        pause = fault.pause(tries)
        if pause is None or (fault.rule.then == "divide" and call.divisible):
            self._give_up(call, fault, tries)
        # Every thread waits, since the others would meet the same limit.
        self._quiet_until = max(self._quiet_until, time.monotonic() + pause)

    def _give_up(self, call: _Call[Parsed], fault: Fault, tries: int) -> NoReturn:
        error = fault.error(self.server, tries)
        if isinstance(error, TooLargeError):
            error.kind = fault.kind
            error.prompt_tokens = call.prompt_tokens
            error.completion_tokens = call.completion_tokens
        if isinstance(error, RunStoppedError):
            self._last_stop = error
        raise error from None

    def _adapts(self, used: Dialect, fault: Fault, max_output: int) -> bool:
        if fault.kind == "cut_off":
            return self._dialect.reasons and not used.reasons
        if fault.kind not in ("rejected", "server_error"):
            return False
        adapted = used.after(fault.complaint, max_output)
        with self._lock:
            # Another thread may have learnt more in the meantime.
            if self._dialect == used:
                self._dialect = adapted
        return adapted != used
