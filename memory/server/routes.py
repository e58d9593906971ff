"""The HTTP API. A route's arguments are read off its method, so the two cannot drift apart."""

import inspect
from collections.abc import Callable
from typing import Annotated, Any, get_args, get_type_hints
from urllib.parse import unquote

from fastapi import APIRouter, Depends, Path, Query, Request, Security
from fastapi.security import HTTPBearer
from pydantic import BaseModel, ConfigDict, Field, Json, create_model

from yester.api import Memory
from yester.records.results import Event
from yester.resources import Moment
from yester.server.faults import without_paths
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
    "search",
    "notes",
    "forget",
    "correct",
)
_FETCHED = (
    "facts",
    "note",
    "brief",
    "recap",
    "event_counts",
    "projects",
    "source",
    "status",
    "activity",
)
LARGEST_PAGE = 10_000


class Failure(BaseModel):
    error: str


class Page(BaseModel):
    events: list[Event]
    next_offset: int | None


async def _space_name(space: Annotated[str, Path(description="Any id, percent-encoded.")]) -> str:
    return unquote(space)


SpaceName = Annotated[str, Depends(_space_name)]


def new_router(prefix: str = "") -> APIRouter:
    return APIRouter(
        prefix=prefix,
        # The gate has checked the token already. This tells OpenAPI about it.
        dependencies=[Security(HTTPBearer(auto_error=False))],
        responses={"4XX": {"model": Failure}, "5XX": {"model": Failure}},
    )


def api_routes(open_space: Open, list_spaces: Callable[[], list[str]]) -> APIRouter:
    router = new_router()
    for name in (*_POSTED, *_FETCHED):
        _add(router, open_space, name, name, "POST" if name in _POSTED else "GET")
    _add(router, open_space, "add", "sessions", "POST")

    paged = _arguments("timeline", "GET", limit=(int, Field(200, ge=1, le=LARGEST_PAGE)))

    @router.get("/v1/spaces/{space}/timeline")
    def timeline(name: SpaceName, arguments: Annotated[paged, Query()]) -> Page:  # type: ignore[valid-type]
        """A page of events, earliest first."""
        given: dict[str, Any] = dict(arguments)
        limit, offset = given["limit"], given["offset"]
        events = open_space(name).timeline(**given | {"limit": limit + 1})
        return Page(events=events[:limit], next_offset=offset + limit if events[limit:] else None)

    @router.get("/v1/spaces")
    def spaces(request: Request) -> list[str]:
        """The spaces that the token opens."""
        if only := request.scope["only"]:
            return [only] if open_space(only).exists else []
        return list_spaces()

    @router.get("/v1/status")
    def statuses(request: Request) -> list[SpaceStatus | DamagedSpace]:
        """The status of each space that the token opens, or why it cannot be opened."""
        return without_paths(survey(spaces(request), lambda name: open_space(name).status()))

    @router.get("/v1/health")
    async def health() -> dict[str, str]:
        return {"status": "ok"}

    return router


def _add(router: APIRouter, open_space: Open, name: str, path: str, verb: str) -> None:
    method, model = getattr(Memory, name), _arguments(name, verb)

    def route(space_name: str, arguments: BaseModel | None = None) -> object:
        return without_paths(method(open_space(space_name), **dict(arguments or {})))

    parameters = [
        inspect.Parameter("space_name", inspect.Parameter.KEYWORD_ONLY, annotation=SpaceName)
    ]
    if model.model_fields:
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
        response_model=get_type_hints(method)["return"],
    )


def _arguments(name: str, verb: str, **own: Any) -> type[BaseModel]:
    method = getattr(Memory, name)
    hints = get_type_hints(method)
    fields: dict[str, Any] = {}
    for each in list(inspect.signature(method).parameters.values())[1:]:
        if each.kind is each.VAR_KEYWORD:
            [keywords] = get_args(hints[each.name])
            fields |= {key: (hint, None) for key, hint in get_type_hints(keywords).items()}
        else:
            hint = str | None if hints[each.name] == Moment | None else hints[each.name]
            fields[each.name] = (hint, ... if each.default is each.empty else each.default)
    if verb == "GET" and "where" in fields:
        hint = fields["where"][0]
        fields["where"] = (Annotated[hint, Json], None)
    title = f"{name.title().replace('_', '')}Request"
    return create_model(title, __config__=ConfigDict(extra="forbid"), **fields | own)
