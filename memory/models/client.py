"""The one way to a server, for chat and embeddings: the openai client, held to one key."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from email.utils import parsedate_to_datetime
from functools import lru_cache
from typing import Any, Literal
from urllib.parse import urlsplit

import httpx2
import openai

from yester.models.faults import Fault, fault_within, http_fault
from yester.models.loopback import is_loopback
from yester.models.server import ModelServer

MAX_REPLY_BYTES = 8_000_000
_CONNECT_SECONDS = 10
_HEADERS = {
    "accept": "application/json",
    "accept-encoding": "gzip",
    "content-type": "application/json",
    "user-agent": f"OpenAI/Python {openai.__version__}",
}
# The library reads this one back from the request, to know that the body is wanted unparsed.
_RAW_RESPONSE = "x-stainless-raw-response"

Endpoint = Literal["chat", "embeddings"]


@lru_cache(16)
def _connect(server: ModelServer) -> openai.OpenAI:
    """A client that follows no redirect, makes no retry and sends nothing from the environment."""

    def set_headers(request: httpx2.Request) -> None:
        given_type = request.headers.get("content-type", "")
        # The library adds keys, ids and whole headers that it finds in OPENAI_* variables.
        for name in set(request.headers) - {"content-length", _RAW_RESPONSE}:
            del request.headers[name]
        request.headers.update({"host": request.url.netloc.decode(), **_HEADERS})
        if given_type.startswith("multipart/") and request.url.path.endswith("/files"):
            request.headers["content-type"] = given_type
        if server.api_key:
            request.headers["authorization"] = f"Bearer {server.api_key.get_secret_value()}"

    is_local = is_loopback(urlsplit(server.base_url).hostname or "")
    limits = openai.DEFAULT_CONNECTION_LIMITS
    return openai.OpenAI(
        base_url=server.base_url,
        api_key="set by the hook",
        max_retries=0,
        timeout=httpx2.Timeout(server.timeout, connect=min(server.timeout, _CONNECT_SECONDS)),
        http_client=openai.DefaultHttpxClient(
            follow_redirects=False,
            event_hooks={"request": [set_headers]},
            # A client that is given its transport takes no proxy from the environment.
            transport=httpx2.HTTPTransport(limits=limits) if is_local else None,
        ),
    )


@contextmanager
def connected(server: ModelServer) -> Iterator[openai.OpenAI]:
    """The client, whose errors become Faults."""
    try:
        yield _connect(server)
    except openai.APIStatusError as error:
        raise http_fault(error.status_code, error.response.text, _wait(error.response)) from None
    except openai.APIConnectionError as error:
        raise _network_fault(error.__cause__, server.timeout) from None
    except (httpx2.RequestError, TimeoutError) as error:
        raise _network_fault(error, server.timeout) from None


def post(server: ModelServer, endpoint: Endpoint, request: dict[str, Any]) -> bytes:
    """The body of one reply. Raises Fault."""
    client = _connect(server).with_streaming_response
    resource = client.chat.completions if endpoint == "chat" else client.embeddings
    body, deadline = bytearray(), time.monotonic() + server.timeout
    with connected(server), resource.create(model=server.model, **request) as response:
        for chunk in response.iter_bytes():
            body += chunk
            if len(body) > MAX_REPLY_BYTES:
                raise Fault("oversized", f"over {MAX_REPLY_BYTES:,} bytes")
            # The client's own time-out starts afresh with every byte of a trickle.
            if time.monotonic() > deadline:
                raise TimeoutError
    if fault := fault_within(bytes(body), _wait(response.http_response)):
        raise fault
    return bytes(body)


def _network_fault(cause: BaseException | None, timeout: float) -> Fault:
    if isinstance(cause, httpx2.ConnectError | httpx2.ConnectTimeout | httpx2.ProxyError):
        return Fault("unreachable", "TLS failed" if "SSL" in str(cause) else "")
    if isinstance(cause, httpx2.TimeoutException | TimeoutError):
        return Fault("timeout", f"no whole reply in {timeout:g} s")
    return Fault("dropped")


def _wait(response: httpx2.Response) -> float | None:
    """The header holds either seconds or a date."""
    retry_after = response.headers.get("retry-after", "")
    with suppress(ValueError):
        return max(0.0, float(retry_after))
    with suppress(ValueError, OverflowError):
        return max(0.0, parsedate_to_datetime(retry_after).timestamp() - time.time())
    return None
