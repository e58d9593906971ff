"""What a run asks of its named model, counted as the requests pass."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import Lock

from pydantic import BaseModel, InstanceOf

from yester.models import ModelServer
from yester.models.requests import Parsed, Relay, Reply, ReplyAwaitedError, Request
from yester.settings import Settings

REPLAYED = "replayed"


class Usage(BaseModel):
    calls: int = 0
    awaited: int = 0
    """Calls that have no reply yet. Their characters are counted, and their tokens are not."""
    characters: int = 0
    """Of the messages, system prompts included."""
    schema_characters: int = 0
    tokens: int = 0


class Costs(BaseModel):
    """Of the histories and questions that one run measured."""

    transcript_characters: int = 0
    consolidating: Usage = Usage()
    kept: int = 0
    rejected: int = 0
    questions: list[Usage] = []

    def lines(self) -> Iterator[str]:
        night, size = self.consolidating, max(1, self.transcript_characters)
        if night.calls:
            yield (
                f"Consolidating{' so far' * bool(night.awaited)}: {night.calls:,} requests of "
                f"{night.characters:,} characters, {night.characters / size:.2f} times the "
                f"transcripts' {self.transcript_characters:,}; with their schemas, "
                f"{(night.characters + night.schema_characters) / size:.2f} times."
            )
        if asked := self.questions:
            calls, tokens = [each.calls for each in asked], [each.tokens for each in asked]
            yield (
                f"A question: {sum(calls) / len(asked):.2f} calls and "
                f"{sum(tokens) / len(asked):,.0f} tokens on average; "
                f"at most {max(calls)} and {max(tokens):,}."
            )
        if rows := self.kept + self.rejected:
            share = self.rejected / rows
            yield f"Grounding rejected {self.rejected:,} of {rows:,} rows ({share:.1%})."


class Meter:
    """A relay that counts, and passes each request to the replay or else to the server."""

    def __init__(self, replay: Relay | None) -> None:
        self.replay = replay
        self._usage = Usage()
        self._lock = Lock()

    @contextmanager
    def counting(self, usage: Usage) -> Iterator[Usage]:
        self._usage = usage
        try:
            yield usage
        finally:
            self._usage = Usage()

    def __call__(
        self, request: Request[Parsed], send: Callable[[], Reply[Parsed]]
    ) -> Reply[Parsed]:
        with self._lock:
            self._usage.calls += 1
            self._usage.characters += len(request.text)
            self._usage.schema_characters += len(request.schema)
        try:
            reply = self.replay(request, send) if self.replay else send()
        except ReplyAwaitedError:
            with self._lock:
                self._usage.awaited += 1
            raise
        with self._lock:
            self._usage.tokens += reply.prompt_tokens + reply.completion_tokens
        return reply


class MeteredSettings(Settings):
    """Every Chat that is made for the named model goes through the meter."""

    meter: InstanceOf[Meter]

    def server(self, model: str, base_url: str | None = None) -> ModelServer:
        if model == REPLAYED and self.meter.replay:
            # Never called; the name is reserved for addresses that cannot exist.
            base_url = "http://replay.invalid"
        return super().server(model, base_url).model_copy(update={"relay": self.meter})
