import asyncio
import os
import stat
import subprocess
from contextlib import contextmanager

import httpx2
import pytest
from chats import YESTER, running, session, tell, write
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client

from yester import Memory
from yester.server.access import space_token

SECRETS = {"ada": "Zanthorbia", "ben": "Quillmarsh"}
MARKUP = "<img src=x onerror=alert(1)>"
BODIES = {
    "ask": {"question": "Where do I live now?"},
    "order": {"events": ["moved", "sold the van"]},
    "between": {"one": "moved", "other": "sold the van"},
    "ago": {"event": "moved"},
    "when": {"event": "moved"},
    "during": {"period": "2024"},
    "count": {"about": "moved"},
    "latest": {"about": "moved"},
    "duration": {"event": "moved", "ongoing": True},
    "value": {"about": "home"},
    "recall": {"question": "moved"},
    "search": {"question": "moved"},
    "forget": {"all": True, "dry_run": True},
}


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    home = tmp_path_factory.mktemp("served")
    for space, secret in SECRETS.items():
        memory = Memory(home, space=space, timezone="UTC", model="builtin")
        tell(memory, "2024-03-02", f"😀😀 I moved to {secret} yesterday. {MARKUP}", "Lovely.")
        tell(memory, "2024-03-09", "I sold the van today. I'm flying to Oslo on April 3.")
    clean = {k: v for k, v in os.environ.items() if not k.startswith(("YESTER_", "OPENAI_"))}
    with running("serve", "--port", 0, "--home", home, stdout=subprocess.PIPE, env=clean) as server:
        link = server.stdout.readline().split()[-1]
        yield home, *link.split("/#token=")


@contextmanager
def client_of(served, space=None):
    _, address, token = served
    headers = {"Authorization": f"Bearer {space_token(token, space) if space else token}"}
    with httpx2.Client(base_url=address, headers=headers, timeout=120, trust_env=False) as client:
        yield client


def every_route(client, space, row_id):
    for route, body in BODIES.items():
        yield client.post(f"/v1/spaces/{space}/{route}", json=body)
    for route in ("timeline", "facts", "recap?since=2024", f"source?id={row_id}"):
        yield client.get(f"/v1/spaces/{space}/{route}")


def first_id(served, space):
    return Memory(served[0], space=space).timeline()[0].id


def test_every_route_shows_its_own_space_and_no_other(served):
    with client_of(served, "ada") as client:
        for response in every_route(client, "ada", first_id(served, "ada")):
            assert (response.status_code, "Zanthorbia" in response.text) == (200, True), (
                response.url
            )
            assert "Quillmarsh" not in response.text
        for space in ("ben", "ada/../ben", "ada%2F..%2Fben"):
            for response in every_route(client, space, first_id(served, "ben")):
                assert response.status_code in (403, 404)
        for route in ("status", "activity", "sessions", "mcp"):
            assert client.post(f"/v1/spaces/ben/{route}").status_code == 403
        assert client.get(f"/v1/spaces/ada/source?id={first_id(served, 'ben')}").status_code == 404
        assert client.get("/v1/spaces").json() == ["ada"]


@pytest.mark.parametrize("path", ["/v1/health", "/v1/spaces/ada/status", "/mcp", "/openapi.json"])
def test_the_token_host_and_origin_are_checked_everywhere(served, path):
    forged = "62656e." + space_token(served[2], "ada").partition(".")[2]
    refused = [
        ({"Authorization": ""}, 401),
        ({"Authorization": f"Bearer {forged}"}, 401),
        ({"Host": "rebound.example"}, 421),
        ({"Origin": "http://localhost:1"}, 403),
    ]
    with client_of(served) as client:
        for headers, status in refused:
            response = client.get(path, headers=headers)
            assert (response.status_code, list(response.json())) == (status, ["error"])
    assert stat.S_IMODE((served[0] / "server/token").stat().st_mode) == 0o600


def test_errors_are_json_and_make_nothing(served):
    with client_of(served) as client:
        for response in every_route(client, "absent", "x"):
            if response.url.path.endswith(("/recall", "/search")):
                continue
            assert (response.status_code, "no space 'absent'" in response.json()["error"]) == (
                404,
                True,
            )
        assert not (served[0] / "spaces/absent").exists()
        assert client.get("/v1/spaces/a%0Ab/status").status_code == 422
        assert "question" in client.post("/v1/spaces/ada/ask", json={}).json()["error"]
        chunks = (b"x" * 2**20 for _ in range(9))
        assert client.post("/v1/spaces/ada/ask", content=chunks).status_code == 413
        assert "/v1/spaces/{space}/ask" in client.get("/openapi.json").json()["paths"]


def test_the_timeline_is_paged(served):
    with client_of(served) as client:
        pages = [client.get(f"/v1/spaces/ada/timeline?limit=2&offset={at}").json() for at in (0, 2)]
    assert [(len(page["events"]), page["next_offset"]) for page in pages] == [(2, 2), (1, None)]


def test_what_any_process_writes_shows_at_once(served, tmp_path):
    def when(words):
        return client.post("/v1/spaces/live/ask", json={"question": f"When did I {words}?"}).json()

    with client_of(served) as client:
        added = {
            "messages": [{"role": "user", "content": "I met Ilka today."}],
            "said_at": "2024-01-01",
        }
        assert client.post("/v1/spaces/live/sessions", json=added).json()["done"] == 1
        assert when("meet Ilka")["value"]["best"] == "2024-01-01"
        other = Memory(served[0], space="live")
        other.consolidate(
            write(tmp_path / "a.jsonl", session("s", "2024-02-02", "I sold the van today."))
        )
        assert when("sell the van")["value"]["best"] == "2024-02-02"
        other.forget(text="van")
        assert "van today" not in str(when("sell the van"))
        assert client.post("/v1/spaces/live/forget", json={"all": True}).json()["turns"] == 1
        assert "no space" in when("meet Ilka")["error"]
        assert "live" not in client.get("/v1/spaces").json()


async def every_tool(server, row_id):
    calls = {
        "ask": BODIES["ask"],
        "order": BODIES["order"],
        "recall": BODIES["recall"],
        "recap": {"since": "2024"},
        "timeline": {},
        "notes": {"message": "where did I move?"},
        "source": {"id": row_id},
    }
    async with Client(server) as client:
        assert {tool.name for tool in (await client.list_tools()).tools} >= {*calls, "remember"}
        assert not (await client.call_tool("remember", {"text": "Noted, thanks."})).is_error
        failure = await client.call_tool("source", {"id": "absent"})
        assert (failure.is_error, "no event, fact or turn" in failure.content[0].text) == (
            True,
            True,
        )
        return [str((await client.call_tool(*call)).content) for call in calls.items()]


@pytest.mark.parametrize("way", ["stdio", "/mcp", "/v1/spaces/ben/mcp"])
def test_every_tool_shows_its_own_space_and_no_other(served, way):
    home, address, token = served

    async def call():
        if way == "stdio":
            arguments = [*YESTER[1:], "mcp", "--home", str(home), "--space", "ben"]
            return await every_tool(
                StdioServerParameters(command=YESTER[0], args=arguments, env=dict(os.environ)),
                first_id(served, "ben"),
            )
        headers = {
            "Authorization": f"Bearer {space_token(token, 'ben') if way == '/mcp' else token}"
        }
        async with httpx2.AsyncClient(headers=headers, timeout=120, trust_env=False) as http:
            return await every_tool(
                streamable_http_client(address + way, http_client=http), first_id(served, "ben")
            )

    for text in asyncio.run(call()):
        assert ("Quillmarsh" in text, "Zanthorbia" in text) == (True, False)
