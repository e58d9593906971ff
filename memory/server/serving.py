"""The API, the MCP tools and the page as one application."""

import socket
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from functools import lru_cache
from importlib.resources import files
from urllib.parse import quote

import uvicorn
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException

from yester.api import Memory
from yester.errors import InputError, NotFoundError, YesterError
from yester.server.access import LARGEST_REQUEST, PAGE_PATHS, Gate, error
from yester.server.routes import api_routes
from yester.server.tools import mcp_server
from yester.settings import Settings
from yester.store import space_names

OPEN_SPACES = 16
"""How many spaces are kept in memory. The one used longest ago makes way."""
_PAGE_TYPES = {"html": "text/html", "css": "text/css", "js": "text/javascript"}
_PAGE_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "connect-src 'self'; img-src data:; base-uri 'none'; "
    "form-action 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
}


def create_app(settings: Settings, token: str) -> Gate:
    home, default = settings.home, Memory.of(settings).space

    @lru_cache(OPEN_SPACES)
    def open_space(name: str) -> Memory:
        return Memory.of(settings.model_copy(update={"space": name}))

    tools = mcp_server(lambda name: open_space(default if name is None else name))
    over_http = tools.streamable_http_app(
        stateless_http=True, json_response=True, max_request_body_size=LARGEST_REQUEST
    )

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        async with tools.session_manager.run():
            yield

    # The stock documentation pages would load scripts from the network.
    app = FastAPI(
        title="yester",
        version="1",
        lifespan=lifespan,
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,
    )
    app.include_router(api_routes(open_space, lambda: space_names(home)))
    for path in PAGE_PATHS:
        app.add_route(path, _page_file(path[1:] or "page.html"), include_in_schema=False)
    app.add_route("/mcp", over_http, include_in_schema=False)  # type: ignore[arg-type]
    for kind in (YesterError, HTTPException, RequestValidationError, Exception):
        app.add_exception_handler(kind, _as_json)
    return Gate(app, token)


def run_server(settings: Settings, token: str, port: int, tell: Callable[[str], None]) -> None:
    app = create_app(settings, token)
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except OSError as fault:
        raise YesterError(f"Cannot listen on port {port}: {fault.strerror}. Try --port.") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    # After the #, the token never reaches a log.
    tell(f"http://127.0.0.1:{listener.getsockname()[1]}/#token={quote(token, safe='')}")
    config = uvicorn.Config(
        app, log_level="warning", access_log=False, ws="none", proxy_headers=False
    )
    uvicorn.Server(config).run([listener])


def _page_file(name: str) -> Callable[[Request], Awaitable[Response]]:
    async def send(_: Request) -> Response:
        content = (files("yester.server") / name).read_bytes()
        return Response(
            content, headers=_PAGE_HEADERS, media_type=_PAGE_TYPES[name.rpartition(".")[2]]
        )

    return send


async def _as_json(_: Request, fault: Exception) -> Response:
    match fault:
        case RequestValidationError():
            causes = (
                f"{'.'.join(map(str, each['loc']))}: {each['msg']}" for each in fault.errors()[:10]
            )
            return error(422, "; ".join(causes))
        case HTTPException():
            response = error(fault.status_code, fault.detail)
            response.headers.update(fault.headers or {})
            return response
        case InputError():
            return error(422, str(fault))
        case NotFoundError():
            return error(404, str(fault))
        case YesterError():
            return error(503, str(fault))
    return error(500, f"An unexpected {type(fault).__name__}. The server's log has it.")
