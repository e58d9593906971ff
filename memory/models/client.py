"""The openai client, held to one server and one key."""

import time
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import Any
from urllib.parse import urlsplit

import httpx2
import openai

from yester.models.faults import Fault, http_fault
from yester.models.server import ModelServer

MAX_REPLY_BYTES = 8_000_000
_CONNECT_SECONDS = 10
_THIS_MACHINE = ("localhost", "127.0.0.1", "::1", "0.0.0.0")
_PLAIN_HEADERS = ("accept", "accept-encoding", "content-length", "content-type", "user-agent")
# The library reads this one back from the request, to know that the body is wanted unparsed.
_RAW_RESPONSE = "x-stainless-raw-response"


def connect(server: ModelServer) -> openai.OpenAI:
    """A client that follows no redirect, makes no retry and sends nothing from the environment."""

    def set_headers(request: httpx2.Request) -> None:
        # The library adds keys, ids and whole headers that it finds in OPENAI_* variables.
        for name in set(request.headers) - {"host", _RAW_RESPONSE, *_PLAIN_HEADERS}:
            del request.headers[name]
        if server.api_key:
            request.headers["authorization"] = f"Bearer {server.api_key.get_secret_value()}"

    return openai.OpenAI(
        base_url=server.base_url,
        api_key="set by the hook",
        max_retries=0,
        timeout=httpx2.Timeout(server.timeout, connect=min(server.timeout, _CONNECT_SECONDS)),
        http_client=openai.DefaultHttpxClient(
            follow_redirects=False,
            event_hooks={"request": [set_headers]},
            # What is meant for this machine must not travel through a proxy.
            trust_env=urlsplit(server.base_url).hostname not in _THIS_MACHINE,
        ),
    )


def post(client: openai.OpenAI, request: dict[str, Any], timeout: float) -> bytes:
    """The body of one chat completion. Raises Fault."""
    try:
        return _read(client, request, deadline=time.monotonic() + timeout)
    except openai.APIStatusError as error:
        wait = _seconds(error.response.headers.get("retry-after", ""))
        raise http_fault(error.status_code, error.response.text, wait) from None
    except openai.APIConnectionError as error:
        raise _network_fault(error.__cause__, timeout) from None
    except (httpx2.RequestError, TimeoutError) as error:
        raise _network_fault(error, timeout) from None


def _read(client: openai.OpenAI, request: dict[str, Any], deadline: float) -> bytes:
    body = bytearray()
    with client.chat.completions.with_streaming_response.create(**request) as response:
        for chunk in response.iter_bytes():
            body += chunk
            if len(body) > MAX_REPLY_BYTES:
                raise Fault("oversized", f"over {MAX_REPLY_BYTES:,} bytes")
            # The client's own time-out starts afresh with every byte of a trickle.
            if time.monotonic() > deadline:
                raise TimeoutError
    return bytes(body)


def _network_fault(cause: BaseException | None, timeout: float) -> Fault:
    if isinstance(cause, httpx2.ConnectError | httpx2.ConnectTimeout | httpx2.ProxyError):
        return Fault("unreachable", "TLS failed" if "SSL" in str(cause) else "")
    if isinstance(cause, httpx2.TimeoutException | TimeoutError):
        return Fault("timeout", f"no whole reply in {timeout:g} s")
    return Fault("dropped")


def _seconds(retry_after: str) -> float | None:
    """The header holds either seconds or a date."""
    with suppress(ValueError):
        return max(0.0, float(retry_after))
    with suppress(ValueError, OverflowError):
        return max(0.0, parsedate_to_datetime(retry_after).timestamp() - time.time())
    return None
