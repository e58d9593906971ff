"""Failures as clients see them: with their cause, and without the server's paths."""

import logging
import re
from typing import Any, TypeVar

from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse

from yester.errors import InputError, NotFoundError, YesterError
from yester.records.report import Reason, Report
from yester.store.runs import PastRun
from yester.upkeep.models import Forgotten
from yester.upkeep.status import DAMAGE, Activity, DamagedSpace, SpaceStatus, TroubledSession

T = TypeVar("T")

HANDLED = (YesterError, *DAMAGE, HTTPException, RequestValidationError, Exception)
_WORD = r"[^\s/\\'\"`:]+"
_FOLDER = rf"(?:{_WORD}(?: {_WORD}){{0,3}}[/\\]+)"
# LanceDB leaves out a path's first slash. A URL's path follows no space or quote, and so stays.
_FOLDERS = re.compile(
    rf"(?<![^\s'\"`(=])(?:(?:file://|[A-Za-z]:)?[/\\]+|[\w.-]+/{_FOLDER}){_FOLDER}+"
)
_FAULT_FIELDS: dict[type, tuple[str, ...]] = {
    Activity: ("runs", "sessions"),
    DamagedSpace: ("error",),
    Forgotten: ("unreached",),
    PastRun: ("report",),
    Reason: ("source", "cause", "file"),
    Report: ("stopped", "reasons", "warnings"),
    SpaceStatus: ("last_run", "unread"),
    TroubledSession: ("reason",),
}
_log = logging.getLogger("uvicorn.error")


def without_paths(result: T) -> T:
    """A message, or a result that tells of faults, with each path cut to its last name."""
    shown: Any = result
    if isinstance(result, str):
        shown = _FOLDERS.sub("…/", result)
    elif isinstance(result, list):
        shown = list(map(without_paths, result))
    elif isinstance(result, BaseModel) and (names := _FAULT_FIELDS.get(type(result))):
        shown = result.model_copy(update={n: without_paths(getattr(result, n)) for n in names})
    return shown  # type: ignore[no-any-return]


def explained(fault: Exception) -> tuple[int, str]:
    """The status and the message for a client. The whole of a server's fault is logged."""
    if isinstance(fault, InputError | NotFoundError):
        return 422 if isinstance(fault, InputError) else 404, without_paths(str(fault))
    _log.error("%s: %s", type(fault).__name__, fault)
    if isinstance(fault, YesterError):
        return 503, without_paths(str(fault))
    # Another library's message might quote a transcript.
    if isinstance(fault, DAMAGE):
        return 503, f"The space cannot be read ({type(fault).__name__}). Run `yester doctor`."
    return 500, f"An unexpected {type(fault).__name__}. The server's log has it."


def error(status: int, message: str) -> JSONResponse:
    headers = {"WWW-Authenticate": "Bearer"} if status == 401 else None
    return JSONResponse({"error": message.encode(errors="replace").decode()}, status, headers)


async def as_json(_: Request, fault: Exception) -> Response:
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
    return error(*explained(fault))
