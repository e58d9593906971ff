"""The HTTP API. A route's arguments are read off its method, so the two cannot drift apart."""

import inspect
from collections.abc import Callable
from typing import Annotated, Any, get_type_hints

from fastapi import APIRouter, Query, Request, Security
from fastapi.security import HTTPBearer
from pydantic import BaseModel, ConfigDict, create_model

from yester.api import Memory
from yester.records.results import Event
from yester.records.rows import Status
from yester.resources import Moment
from yester.upkeep.status import DamagedSpace, SpaceStatus, survey

Open = Callable[[str], Memory]

_POSTED = (
    "ask",
    "order",
    "between",
    "ago",
    "when",
    "during",
    "count",
    "latest",
    "duration",
    "value",
    "recall",
    "forget",
)
_FETCHED = ("facts", "source", "status", "activity")
LARGEST_PAGE = 10_000


class Failure(BaseModel):
    error: str


class Page(BaseModel):
    events: list[Event]
    next_offset: int | None


def api_routes(open_space: Open, list_spaces: Callable[[], list[str]]) -> APIRouter:
    router = APIRouter(
        # The gate has checked the token already. This tells OpenAPI about it.
        dependencies=[Security(HTTPBearer(auto_error=False))],
        responses={"4XX": {"model": Failure}, "5XX": {"model": Failure}},
    )
    for name in (*_POSTED, *_FETCHED):
        _add(router, open_space, name, name, "POST" if name in _POSTED else "GET")
    _add(router, open_space, "add", "sessions", "POST")

    @router.get("/v1/spaces/{space}/timeline")
    def timeline(
        space: str,
        since: str | None = None,
        until: str | None = None,
        about: str | None = None,
        subject: str | None = None,
        status: Status | None = None,
        limit: Annotated[int, Query(ge=1, le=LARGEST_PAGE)] = 200,
        offset: int = 0,
        newest_first: bool = False,
    ) -> Page:
        """A page of events, earliest first."""
        events = open_space(space).timeline(
            since=since,
            until=until,
            about=about,
            subject=subject,
            status=status,
            limit=limit + 1,
            offset=offset,
            newest_first=newest_first,
        )
        return Page(events=events[:limit], next_offset=offset + limit if events[limit:] else None)

    @router.get("/v1/spaces")
    def spaces(request: Request) -> list[str]:
        """The spaces that the token opens."""
        return [name for name in list_spaces() if request.scope["only"] in (None, name)]

    @router.get("/v1/status")
    def statuses(request: Request) -> list[SpaceStatus | DamagedSpace]:
        """The status of each space that the token opens, or why it cannot be opened."""
        return survey(spaces(request), lambda name: open_space(name).status())

    @router.get("/v1/health")
    async def health() -> dict[str, str]:
        return {"status": "ok"}

    return router


def _add(router: APIRouter, open_space: Open, name: str, path: str, verb: str) -> None:
    method = getattr(Memory, name)
    hints = get_type_hints(method)
    fields: dict[str, Any] = {
        each.name: (_as_json(hints[each.name]), ... if each.default is each.empty else each.default)
        for each in list(inspect.signature(method).parameters.values())[1:]
    }
    model = create_model(
        f"{name.capitalize()}Request", __config__=ConfigDict(extra="forbid"), **fields
    )

    def route(space: str, arguments: BaseModel | None = None) -> object:
        return method(open_space(space), **dict(arguments or {}))

    parameters = [inspect.Parameter("space", inspect.Parameter.KEYWORD_ONLY, annotation=str)]
    if fields:
        given = model if verb == "POST" else Annotated[model, Query()]
        parameters.append(
            inspect.Parameter("arguments", inspect.Parameter.KEYWORD_ONLY, annotation=given)
        )
    route.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    router.add_api_route(
        f"/v1/spaces/{{space}}/{path}",
        route,
        methods=[verb],
        name=name,
        description=inspect.getdoc(method),
        response_model=hints["return"],
    )


def _as_json(hint: object) -> object:
    return str | None if hint == Moment | None else hint
