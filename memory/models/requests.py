"""One thing asked of a model, apart from the server that is asked, and its reply."""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Generic, Protocol, TypeVar, runtime_checkable

from pydantic import BaseModel

from yester.errors import SessionFailedError
from yester.models.schema import strict_schema
from yester.records.digests import digest

Messages = Sequence[Mapping[str, str]]
Parsed = TypeVar("Parsed", bound=BaseModel)
Item = TypeVar("Item")
Result = TypeVar("Result")

AWAITED = "The model's reply is not among the replies yet."


@dataclass(frozen=True, slots=True)
class Request(Generic[Parsed]):
    messages: Messages
    response_model: type[Parsed]
    max_output: int

    @property
    def text(self) -> str:
        return text_of(self.messages)

    @property
    def schema(self) -> str:
        schema = strict_schema(self.response_model)
        return json.dumps(schema, ensure_ascii=False, separators=(",", ":"))

    @property
    def key(self) -> str:
        """The same for the same words and schema, in every run and for every server."""
        said = (part for each in self.messages for part in (each["role"], each["content"]))
        return digest(*said, self.schema)


@dataclass(frozen=True, slots=True)
class Reply(Generic[Parsed]):
    """The token counts cover every try."""

    parsed: Parsed
    prompt_tokens: int
    completion_tokens: int


@runtime_checkable
class Relay(Protocol):
    """Stands between a Chat and its server. It may answer by itself, or `send` the request."""

    def __call__(
        self, request: Request[Parsed], send: Callable[[], Reply[Parsed]], /
    ) -> Reply[Parsed]: ...


class ReplyAwaitedError(SessionFailedError):
    """A relay has noted the request, and its reply comes in a later run."""


def ask_each(ask: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """For calls that do not depend on each other: all are noted before a reply is awaited."""
    results, awaited = [], None
    for item in items:
        try:
            results.append(ask(item))
        except ReplyAwaitedError as error:
            awaited = error
    if awaited:
        raise awaited
    return results


def text_of(messages: Messages) -> str:
    return "\n".join(message["content"] for message in messages)
