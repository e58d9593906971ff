"""The API, the MCP tools and the page as one application."""

from collections.abc import AsyncIterator, Callable, Collection
from contextlib import asynccontextmanager
from urllib.parse import quote

import uvicorn
from fastapi import FastAPI
from mcp.server.transport_security import TransportSecuritySettings

from yester.server import faults, page
from yester.server.access import LARGEST_REQUEST, Gate
from yester.server.listening import Listening
from yester.server.routes import api_routes
from yester.server.spaces import Spaces, space_routes
from yester.server.tools import mcp_server
from yester.settings import Settings


def create_app(settings: Settings, token: str, hosts: Collection[str] = ()) -> Gate:
    spaces = Spaces(settings)
    tools = mcp_server(lambda name: spaces.open(spaces.default if name is None else name))
    over_http = tools.streamable_http_app(
        stateless_http=True,
        json_response=True,
        max_request_body_size=LARGEST_REQUEST,
        # The gate checks Host and Origin, for every route alike.
        transport_security=TransportSecuritySettings(enable_dns_rebinding_protection=False),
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
    app.include_router(api_routes(spaces.open, spaces.names))
    app.include_router(space_routes(spaces))
    for path in page.FILES:
        app.add_route(path, page.send_file, include_in_schema=False)
    app.add_route("/mcp", over_http, include_in_schema=False)  # type: ignore[arg-type]
    for kind in faults.HANDLED:
        app.add_exception_handler(kind, faults.as_json)
    return Gate(app, token, hosts)


def run_server(
    settings: Settings, token: str, listening: Listening, tell: Callable[[str], None]
) -> None:
    app = create_app(settings, token, listening.hosts)
    listener = listening.open()
    url = listening.url(listener.getsockname()[1])
    if listening.hosts:
        # A service's output goes to logs, so it gets no link with the token.
        tell(f"Serving {', '.join(sorted(listening.hosts))} on {url}")
    else:
        space = "" if settings.space == "default" else f"?space={quote(settings.space, safe='')}"
        # After the #, the token is never sent.
        tell(f"Open {url}{space}#token={quote(token, safe='')}")
    config = uvicorn.Config(
        app, log_level="warning", access_log=False, ws="none", proxy_headers=False
    )
    uvicorn.Server(config).run([listener])
