"""The page's static files."""

from importlib.resources import files

from starlette.requests import Request
from starlette.responses import Response

_TYPES = {"html": "text/html", "css": "text/css", "js": "text/javascript"}
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "connect-src 'self'; img-src data:; base-uri 'none'; "
    "form-action 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-cache",
}
FILES = {
    "/" if file.name == "page.html" else f"/page/{file.name}": file
    for file in files(__name__).iterdir()
    if file.name.rpartition(".")[2] in _TYPES
}


async def send_file(request: Request) -> Response:
    file = FILES[request.scope["path"]]
    media_type = _TYPES[file.name.rpartition(".")[2]]
    return Response(file.read_bytes(), headers=_HEADERS, media_type=media_type)
