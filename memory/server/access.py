"""Who may reach what. Every request passes here first, whatever its route."""

import hmac
import os
import re
from collections.abc import Collection
from pathlib import Path
from urllib.parse import quote, unquote, unquote_to_bytes

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from yester.errors import InputError
from yester.server import page
from yester.server.faults import error
from yester.upkeep.private import kept_secret

LARGEST_REQUEST = 8 * 2**20
_LOOPBACK = re.compile(r"127(?:\.\d{1,3}){3}|localhost|\[::1\]")
_PORT = re.compile(r":\d+$")
_IN_A_SPACE = re.compile(r"/v1/spaces/([^/]*)(/.*)?", re.DOTALL)


def main_token(home: Path) -> str:
    token = os.environ.get("YESTER_TOKEN", "").strip() or kept_secret(home / "server" / "token")
    if not re.fullmatch(r"[!-~]+", token):
        raise InputError("YESTER_TOKEN must be printable ASCII with no spaces.")
    return token


def space_token(token: str, space: str) -> str:
    """Derived, so that nothing is stored, and a new main token ends them all."""
    name = space.encode()
    return f"{name.hex()}.{hmac.new(token.encode(), name, 'sha256').hexdigest()}"


class _RefusedError(Exception):
    def __init__(self, status: int, message: str) -> None:
        self.response = error(status, message)


class Gate:
    """Leaves in the scope `only`, the one space that the token opens, and `space`, the one meant.

    The path that it leaves is still percent-encoded, since a space's name may hold a slash.
    """

    def __init__(self, app: ASGIApp, token: str, hosts: Collection[str] = ()) -> None:
        self._app, self._token, self._hosts = app, token, hosts

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await self._app(scope, receive, send)
            return
        try:
            self._admit(scope)
            body = await _read_body(scope, receive)
        except _RefusedError as refusal:
            await refusal.response(scope, receive, send)
            return
        waiting: list[Message] = [{"type": "http.request", "body": body}]

        async def replay() -> Message:
            return waiting.pop() if waiting else await receive()

        await self._app(scope, replay, send)

    def _admit(self, scope: Scope) -> None:
        headers = Headers(scope=scope)
        self._check_site(headers.get("host", "").lower(), headers.get("origin"))
        scope["path"] = _canonical(scope["raw_path"])
        # The page holds no data, and asks for the token itself.
        if scope["path"] in page.FILES:
            return
        only = self._space_opened_by(headers.get("authorization", ""))
        named = _IN_A_SPACE.fullmatch(scope["path"])
        space = unquote(named[1]) if named else only
        if only and space != only:
            raise _RefusedError(403, "This token does not open that space.")
        scope.update(only=only, space=space)
        if named and named[2] == "/mcp":
            scope["path"] = "/mcp"

    def _check_site(self, host: str, origin: str | None) -> None:
        name = _PORT.sub("", host)
        if name not in self._hosts and not _LOOPBACK.fullmatch(name):
            raise _RefusedError(
                421, "The Host header must be a loopback name, or one given to --allow-host."
            )
        # A proxy ends TLS, and may put its own target in Host.
        own = {f"http://{host}", f"https://{host}", *(f"https://{each}" for each in self._hosts)}
        if origin is not None and origin.lower() not in own:
            raise _RefusedError(403, "Requests from other sites are refused.")

    def _space_opened_by(self, authorization: str) -> str | None:
        """None for the main token, which opens all."""
        scheme, _, given = authorization.partition(" ")
        name = re.match(r"(?:[0-9a-f]{2})*", given)
        space = bytes.fromhex(name[0] if name else "").decode(errors="replace")
        for token, only in ((self._token, None), (space_token(self._token, space), space)):
            if (
                scheme.lower() == "bearer"
                and only != ""
                and hmac.compare_digest(given.encode(), token.encode())
            ):
                return only
        raise _RefusedError(401, "Send the token as `Authorization: Bearer TOKEN`.")


def _canonical(raw_path: bytes) -> str:
    try:
        parts = [unquote_to_bytes(part).decode() for part in raw_path.split(b"/")]
    except UnicodeDecodeError:
        raise _RefusedError(422, "The path is not percent-encoded UTF-8.") from None
    return "/".join(quote(part, safe="") for part in parts)


async def _read_body(scope: Scope, receive: Receive) -> bytes:
    stated = Headers(scope=scope).get("content-length", "")
    size, body, more = int(stated) if stated.isdecimal() else 0, bytearray(), True
    while more and max(size, len(body)) <= LARGEST_REQUEST:
        message = await receive()
        body += message.get("body", b"")
        more = message.get("more_body", False)
    if max(size, len(body)) > LARGEST_REQUEST:
        raise _RefusedError(413, f"A request may hold up to {LARGEST_REQUEST // 2**20} MiB.")
    return bytes(body)
