"""An OpenAI-compatible server on loopback that answers as a test tells it to.

    def test_it(scripted):
        scripted.say(failure(429), rows(event("I sold the van", "sold the van")))
        Memory(model="m", base_url=scripted.url)

Steps are used in order, and the last one answers every further call. A step is a `Response`,
or a function from the `Request` to one. Requests for verdicts across sessions are kept apart, in
`verdict_requests`, and the step `relate` answers them.
"""

import json
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from yester.models import ModelServer
from yester.prompts import load_prompt

_RELATING = load_prompt("relate_rows").text


@dataclass
class Request:
    path: str
    headers: dict
    body: dict

    @property
    def text(self):
        """The last message, which holds the transcript."""
        return self.body["messages"][-1]["content"]


@dataclass
class Response:
    body: bytes = b""
    status: int = 200
    headers: dict = field(default_factory=dict)
    delay: float = 0
    """Seconds before the reply starts."""
    trickle: float = 0
    """Seconds between its bytes."""


def completion(content, *, finish="stop", refusal=None, usage=None):
    """`usage` is (prompt tokens, completion tokens); without it the server counts nothing."""
    message = {"role": "assistant", "content": content, "refusal": refusal}
    body = {"choices": [{"message": message, "finish_reason": finish}]}
    if usage:
        body["usage"] = {"prompt_tokens": usage[0], "completion_tokens": usage[1]}
    return Response(json.dumps(body).encode())


def failure(status, message="", *, headers=None, **fields):
    body = {"error": {"message": message, **fields}}
    return Response(json.dumps(body).encode(), status, headers or {})


def vectors(request):
    """An embedding server's answer. A vector tells its text's length."""
    data = [{"index": i, "embedding": [1, len(t), 3]} for i, t in enumerate(request.body["input"])]
    return Response(json.dumps({"data": data}).encode())


def rows(*given, **options):
    events = [row for row in given if "predicate" in row]
    facts = [row for row in given if "attribute" in row]
    return completion(json.dumps({"events": events, "facts": facts}), **options)


def event(quote, predicate, time_phrase=None, **others):
    usual = {"turn": 0, "subject": "user", "status": "happened", "revises": False}
    return {"quote": quote, "predicate": predicate, "time_phrase": time_phrase} | usual | others


def fact(quote, attribute, value, **others):
    usual = {"turn": 0, "subject": "user", "time_phrase": None, "kind": "current", "questions": []}
    return {"quote": quote, "attribute": attribute, "value": value} | usual | others


class ScriptedServer(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.requests = []
        self.verdict_requests = []
        self.relate = completion('{"links": []}')
        self.closing = threading.Event()
        self._steps = [rows()]
        self._lock = threading.Lock()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.005,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()

    def say(self, *steps):
        self._steps = list(steps)

    def model(self, name="scripted", **options):
        return ModelServer(model=name, base_url=self.url, **options)

    def answer(self, request):
        with self._lock:
            if request.body.get("messages", [{}])[0].get("content") == _RELATING:
                self.verdict_requests.append(request)
                step = self.relate
            else:
                self.requests.append(request)
                step = self._steps.pop(0) if len(self._steps) > 1 else self._steps[0]
        return step(request) if callable(step) else step


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers.get("content-length", 0))) or "{}")
        headers = {name.lower(): value for name, value in self.headers.items()}
        response = self.server.answer(Request(self.path, headers, body))
        self.server.closing.wait(response.delay)
        # The client may have given up, as some tests mean it to.
        with suppress(ConnectionError):
            self._send(response)

    # So that it can stand in for a proxy, and see all that is sent its way.
    do_GET = do_CONNECT = do_POST

    def _send(self, response):
        self.send_response(response.status)
        usual = {"content-type": "application/json", "content-length": len(response.body)}
        for name, value in (usual | response.headers).items():
            self.send_header(name, str(value))
        self.end_headers()
        step = 1 if response.trickle else len(response.body) or 1
        for start in range(0, len(response.body), step):
            self.wfile.write(response.body[start : start + step])
            self.server.closing.wait(response.trickle)

    def log_message(self, *_):
        pass


def proxy_variables(proxy):
    """An environment that sends everything through `proxy`, with no exception."""
    names = {
        f"{scheme}_proxy": proxy.url.removesuffix("/v1") for scheme in ("http", "https", "all")
    }
    return {case(n): v for n, v in (names | {"no_proxy": ""}).items() for case in (str, str.upper)}


@pytest.fixture
def scripted(monkeypatch):
    """A running server. Pauses between tries are cut to a millisecond."""
    monkeypatch.setattr("yester.models.faults.FIRST_PAUSE", 0.001)
    with ScriptedServer() as server:
        yield server
