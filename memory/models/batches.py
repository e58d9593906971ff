"""OpenAI's Batch API, call by call. Each raises Fault, and trusts nothing in a reply."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from typing import Annotated, Any, Final, TypeVar

from pydantic import BaseModel, Field, JsonValue, ValidationError

from yester.models.client import connected
from yester.models.faults import Fault, fault_within, http_fault
from yester.models.server import ModelServer

Shape = TypeVar("Shape", bound=BaseModel)

LOST = "lost"
"""Stands for the status of a batch that the server does not know."""
MOST_REQUESTS = 50_000
MOST_BYTES = 100_000_000
"""Half of what is allowed, since the file is held in memory: no copy of it may be on disk."""
_ENDPOINT: Final = "/v1/chat/completions"
# Should no run come back to delete it, the server does so soon after the batch's day.
_UPLOAD_SECONDS = 2 * 86_400
# These are shown to the user, so they cannot be free text.
Name = Annotated[str, Field(pattern=r"^\w[\w.:-]{0,199}$")]


class _Made(BaseModel):
    id: Name


class _Listed(_Made):
    created_at: float
    filename: str | None = None
    metadata: dict[str, JsonValue] | None = None


class _Page(BaseModel):
    data: list[_Listed]
    has_more: bool = False


class _Error(BaseModel):
    code: str | None = None


class _Errors(BaseModel):
    data: list[_Error] | None = None


class _Counts(BaseModel):
    completed: int = 0
    failed: int = 0


class Batch(_Made):
    status: Name
    output_file_id: Name | None = None
    error_file_id: Name | None = None
    errors: _Errors | None = None
    request_counts: _Counts | None = None

    @property
    def has_ended(self) -> bool:
        return self.status in ("completed", "failed", "expired", "cancelled", LOST)

    @property
    def finished(self) -> int:
        counts = self.request_counts or _Counts()
        return counts.completed + counts.failed

    @property
    def result_files(self) -> list[str]:
        return [id_ for id_ in (self.output_file_id, self.error_file_id) if id_]

    @property
    def error_codes(self) -> list[str]:
        """Never the messages, which may quote a request."""
        errors = (self.errors and self.errors.data) or []
        return sorted({each.code for each in errors if each.code and each.code.isidentifier()})


class _Response(BaseModel):
    status_code: int
    body: JsonValue = None


class Result(BaseModel):
    """One line of a result file. A request that was never taken up has no response."""

    custom_id: str
    response: _Response | None = None

    def body(self) -> bytes:
        """Raises the Fault that an ordinary call would have met."""
        if not self.response:
            raise Fault("dropped")
        body = json.dumps(self.response.body)
        if self.response.status_code != 200:
            raise http_fault(self.response.status_code, body, None)
        if fault := fault_within(body.encode(), None):
            raise fault
        return body.encode()


def line_of(key: str, body: Mapping[str, Any]) -> bytes:
    line = {"custom_id": key, "method": "POST", "url": _ENDPOINT, "body": body}
    return json.dumps(line, ensure_ascii=False).encode() + b"\n"


def upload(server: ModelServer, name: str, lines: Iterable[bytes]) -> str:
    with _calling(server) as client:
        made = client.files.with_raw_response.create(
            file=(f"{name}.jsonl", b"".join(lines)),
            purpose="batch",
            expires_after={"anchor": "created_at", "seconds": _UPLOAD_SECONDS},
        )
    return _read(_Made, made.content).id


def create(server: ModelServer, name: str, file_id: str) -> str:
    with _calling(server) as client:
        made = client.batches.with_raw_response.create(
            input_file_id=file_id,
            endpoint=_ENDPOINT,
            completion_window="24h",
            metadata={"yester": name},
        )
    return _read(_Made, made.content).id


def find_upload(server: ModelServer, name: str, since: float) -> str | None:
    with _calling(server) as client:
        files = _since(partial(client.files.with_raw_response.list, purpose="batch"), since)
        return next((each.id for each in files if each.filename == f"{name}.jsonl"), None)


def find_batch(server: ModelServer, name: str, since: float) -> str | None:
    with _calling(server) as client:
        found = _since(client.batches.with_raw_response.list, since)
        return next((b.id for b in found if (b.metadata or {}).get("yester") == name), None)


def retrieve(server: ModelServer, batch_id: str) -> Batch:
    with _calling(server) as client:
        return _read(Batch, client.batches.with_raw_response.retrieve(batch_id).content)


def cancel(server: ModelServer, batch_id: str) -> None:
    with _calling(server) as client:
        client.batches.with_raw_response.cancel(batch_id)


def results(server: ModelServer, file_id: str) -> list[Result]:
    """A line that cannot be read is left out, so that its request counts as unanswered."""
    found = []
    with _calling(server) as client, client.files.with_streaming_response.content(file_id) as file:
        # Not `iter_lines`, which also breaks at the separators that JSON allows in a string.
        for line in file.read().splitlines():
            try:
                found.append(Result.model_validate_json(line))
            except ValidationError:
                continue
    return found


def delete(server: ModelServer, file_id: str) -> None:
    with _calling(server) as client:
        client.files.with_raw_response.delete(file_id)


@contextmanager
def _calling(server: ModelServer) -> Iterator[Any]:
    try:
        with connected(server) as client:
            yield client
    except Fault as fault:
        # Here a 404 is about a path, a file or a batch, and not about the model.
        raise Fault("no_batch", fault.detail) if fault.kind == "model" else fault from None


def _since(list_page: Callable[..., Any], moment: float) -> Iterator[_Listed]:
    """The lists give the newest first."""
    after: dict[str, str] = {}
    while True:
        page = _read(_Page, list_page(limit=100, **after).content)
        yield from page.data
        last = page.data[-1] if page.has_more and page.data else None
        if not last or last.created_at < moment or after.get("after") == last.id:
            return
        after = {"after": last.id}


def _read(shape: type[Shape], body: bytes) -> Shape:
    try:
        return shape.model_validate_json(body)
    except ValidationError:
        raise Fault("not_a_batch") from None
