"""Many users, and what a server behind a proxy admits."""

import json
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import quote

import httpx2
import pytest
from chats import running, session, tell, write
from starlette.testclient import TestClient
from typer.testing import CliRunner

from yester import InputError, Memory
from yester.cli.app import app
from yester.server.access import space_token
from yester.server.faults import without_paths
from yester.server.serving import create_app
from yester.settings import load_settings

TOKEN = "a-token-of-enough-characters"
HOST = "memory.example.com"
VAN = {
    "messages": [{"role": "user", "content": "I sold the van yesterday."}],
    "said_at": "2024-03-09T23:30:00Z",
}
TOOLS = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}


def bearer(token):
    return {"Authorization": f"Bearer {token}"}


def path_of(name):
    return f"/v1/spaces/{quote(name, safe='')}"


@pytest.fixture
def client():
    """In this process, with no socket."""
    service = create_app(load_settings(timezone="UTC"), TOKEN, {HOST})
    with TestClient(service, f"https://{HOST}", headers=bearer(TOKEN)) as client:
        yield client


def days_in(client, name):
    events = client.get(f"{path_of(name)}/timeline").json()["events"]
    return [event["span"]["best"] for event in events]


def test_any_user_id_is_a_space_that_only_its_token_opens(client):
    names = ["auth0|64f1", "Ada@example.com", "ada@example.com", "a/b", "a%2Fb", "a", "../ü ?#"]
    for day, name in enumerate(names, 2):
        said = VAN | {"said_at": f"2024-03-0{day}"}
        assert client.post(f"{path_of(name)}/sessions", json=said).json()["done"] == 1
    assert client.get("/v1/spaces").json() == sorted(names)
    for day, name in enumerate(names, 1):
        assert days_in(client, name) == [f"2024-03-0{day}"]
        own = bearer(space_token(TOKEN, name))
        opened = [n for n in names if client.get(f"{path_of(n)}/status", headers=own).is_success]
        assert opened == client.get("/v1/spaces", headers=own).json() == [name]
        assert client.delete(path_of(names[day - 2]), headers=own).status_code == 403
    assert client.get("/v1/spaces/%FF/status").status_code == 422


def test_a_space_keeps_the_zone_that_it_was_given_over_http(client):
    made = client.put(path_of("kiri"), json={"timezone": "Pacific/Auckland"}).json()
    assert (made["timezone"], made["date_order"], made["turns"]) == ("Pacific/Auckland", "DMY", 0)
    assert client.post(f"{path_of('kiri')}/recall", json={"question": "van"}).is_success
    for name in ("kiri", "ada"):
        assert client.post(f"{path_of(name)}/sessions", json=VAN).json()["done"] == 1
    assert (days_in(client, "kiri"), days_in(client, "ada")) == (["2024-03-09"], ["2024-03-08"])
    moved = client.put(path_of("kiri"), json={"timezone": "America/Chicago"}).json()
    assert (moved["date_order"], days_in(client, "kiri")) == ("DMY", ["2024-03-08"])


@pytest.mark.parametrize("body", [{"timezone": "Mars/Olympus"}, {"date_order": "YMD"}, {"z": 1}])
def test_a_bad_calendar_is_refused_and_makes_nothing(client, body):
    response = client.put(path_of("kiri"), json=body)
    assert (response.status_code, next(iter(body)) in response.json()["error"]) == (422, True)
    assert client.get("/v1/spaces").json() == []


def test_a_user_is_recalled_for_while_their_first_session_goes_in(client):
    with ThreadPoolExecutor() as pool:
        adding, statuses = pool.submit(client.post, f"{path_of('new')}/sessions", json=VAN), set()
        while not adding.done():
            recalled = client.post(f"{path_of('new')}/recall", json={"question": "the van"})
            statuses.add((recalled.status_code, recalled.json().get("error")))
    assert (adding.result().status_code, statuses) == (200, {(200, None)})


def test_a_user_with_no_memory_has_an_empty_context(client, home):
    context = client.post(f"{path_of('auth0|new')}/recall", json={"question": "the van"}).json()
    assert (context["text"], context["passages"], context["row_ids"]) == ("", [], [])
    assert not (home / "spaces").exists()


def test_reads_are_narrowed_by_project_and_metadata(client):
    ada, web = path_of("ada"), {"channel": "web"}
    client.post(f"{ada}/sessions", json=VAN | {"project": "tern", "metadata": web})
    tell(Memory(space="ada"), "2024-03-10", "I sold the canoe today.")
    for query, body in (({"project": "tern"},) * 2, ({"where": json.dumps(web)}, {"where": web})):
        events = client.get(f"{ada}/timeline", params=query).json()["events"]
        assert [event["project"] for event in events] == ["tern"]
        counts = client.get(f"{ada}/event_counts", params=query).json()
        assert counts == [{"day": "2024-03-08", "events": 1}]
        text = client.post(f"{ada}/recall", json={"question": "What did I sell?"} | body).text
        assert ("van" in text, "canoe" in text) == (True, False)
    assert [each["name"] for each in client.get(f"{ada}/projects").json()] == ["tern"]
    for where in ("channel=web", "[1]"):
        assert "where" in client.get(f"{ada}/facts", params={"where": where}).json()["error"]
    assert "/v1/spaces/{space}/export" in client.get("/openapi.json").json()["paths"]


def test_a_candidates_id_names_it_in_a_typed_operation(client):
    ada = path_of("ada")
    client.post(f"{ada}/sessions", json=VAN)
    unsure = client.post(f"{ada}/ask", json={"question": "When did I sell the boat?"}).json()
    sure = client.post(f"{ada}/when", json={"event": unsure["events"][0]["id"]}).json()
    assert (unsure["status"], sure["value"]["best"]) == ("unknown", "2024-03-08")


def test_search_notes_and_the_brief(client):
    told = ["Ilka and I climbed Snowdon yesterday.", "Ok.", "I visited Ilka in Leeds today."]
    tell(Memory(space="ada", timezone="UTC"), "2024-03-10", *told, "Ok.", "I live in Tartu.")
    ada = path_of("ada")
    found = client.post(f"{ada}/search", json={"question": "Snowdon", "limit": 1}).json()
    assert [each["text"] for each in found] == told[:1]
    assert "Ilka" in [each["name"] for each in client.post(f"{ada}/notes", json={}).json()]
    assert "Leeds" in client.get(f"{ada}/note", params={"topic": "Ilka"}).json()["text"]
    assert "Tartu" in client.get(f"{ada}/brief").json()["text"]


def test_a_space_is_corrected_exported_and_deleted(client, home, tmp_path):
    ada = path_of("auth0|ada")
    client.post(f"{ada}/sessions", json=VAN)
    before = client.get(f"{ada}/generation").json()
    [event] = client.get(f"{ada}/timeline").json()["events"]
    corrected = client.post(f"{ada}/correct", json={"id": event["id"], "date": "2024-02-01"})
    assert corrected.json()["span"]["best"] == "2024-02-01"
    assert client.get(f"{ada}/generation").json() != before
    (tmp_path / "ada.jsonl").write_bytes(client.get(f"{ada}/export").content)
    assert client.delete(ada).json()["turns"] == 1
    assert list((home / "spaces").iterdir()) == []
    assert [client.delete(ada).status_code, client.get(f"{ada}/export").status_code] == [404, 404]
    Memory(space="copy").import_(tmp_path / "ada.jsonl")
    assert days_in(client, "copy") == ["2024-02-01"]


@pytest.mark.parametrize("damaged", ["record.duckdb", "index/*/turns.lance/_versions/*"])
def test_a_damaged_space_is_an_error_that_shows_no_path(client, home, tmp_path, damaged):
    client.post(f"{path_of('ada')}/sessions", json=VAN)
    for path in (home / "spaces/ada").glob(damaged):
        path.write_text("damaged")
    response = client.post(f"{path_of('ada')}/recall", json={"question": "the van"})
    assert response.status_code == 503
    others = [client.get("/v1/status"), client.get(f"{path_of('ada')}/export")]
    assert [each.text for each in (response, *others) if tmp_path.name in each.text] == []


@pytest.mark.parametrize("damaged", ["record.duckdb", "index/*/turns.lance/_versions/*"])
def test_a_damaged_space_can_be_deleted_and_made_again(client, home, damaged):
    client.post(f"{path_of('ada')}/sessions", json=VAN)
    for path in (home / "spaces/ada").glob(damaged):
        path.write_text("damaged")
    assert client.delete(path_of("ada")).status_code == 200
    assert not (home / "spaces/ada").exists()
    assert client.get(f"{path_of('ada')}/status").status_code == 404
    said = {"messages": [{"role": "user", "content": "Hello."}]}
    assert client.post(f"{path_of('ada')}/sessions", json=said).json()["turns"] == 1


def test_a_bad_file_is_named_without_its_folder(client, tmp_path):
    log = write(tmp_path / "my logs/a.jsonl", session("s", "2024-03-10", "Hello."))
    log.write_text(f"{log.read_text()}{{bad\n")
    Memory(space="ada").consolidate(log)
    for route in (f"{path_of('ada')}/status", f"{path_of('ada')}/activity", "/v1/status"):
        text = client.get(route).text
        assert ("a.jsonl" in text, "logs" in text, tmp_path.name in text) == (True, False, False)


@pytest.mark.parametrize(
    ("message", "shown"),
    [
        ("Cannot read /srv/Ann Lee/m/a.onnx: denied.", "Cannot read …/a.onnx: denied."),
        ('IO Error: "/srv/a/b" or /srv/c', 'IO Error: "…/b" or …/c'),
        ("[Errno 13] 'C:\\\\Users\\\\ann\\\\x'", "[Errno 13] '…/x'"),
        ("corrupt file srv/my home/a/b.manifest", "corrupt file …/b.manifest"),
        ("No file:///srv/a/b.lance", "No …/b.lance"),
        ("http://127.0.0.1:1/v1/chat is down", "http://127.0.0.1:1/v1/chat is down"),
        ("'04/03/2024' is not in Europe/Berlin", "'04/03/2024' is not in Europe/Berlin"),
    ],
)
def test_paths_are_cut_to_their_last_name(message, shown):
    assert without_paths(message) == shown


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({}, 200),
        ({"Host": f"{HOST.upper()}:8443", "Origin": f"https://{HOST}:8443"}, 200),
        ({"Host": "127.0.0.1:8765", "Origin": f"https://{HOST}"}, 200),
        ({"Host": "other.example.com"}, 421),
        ({"Host": f"{HOST}.other.example"}, 421),
        ({"Host": "other.example.com", "X-Forwarded-Host": HOST}, 421),
        ({"Origin": "https://other.example.com"}, 403),
        ({"Origin": "null"}, 403),
        ({"Authorization": ""}, 401),
    ],
)
def test_only_the_named_hosts_are_served(client, headers, status):
    tools = client.post("/mcp", json=TOOLS, headers=headers | {"Accept": "application/json"})
    assert [client.get("/v1/health", headers=headers).status_code, tools.status_code] == [
        status
    ] * 2


@pytest.mark.parametrize(
    ("arguments", "token", "cause"),
    [
        ("--host 0.0.0.0", TOKEN, "--allow-host"),
        ("--host ::", TOKEN, "--allow-host"),
        (f"--host 0.0.0.0 --allow-host {HOST}", "", "YESTER_TOKEN"),
        (f"--host 0.0.0.0 --allow-host {HOST}", "secret", "YESTER_TOKEN"),
        (f"--allow-host {HOST}", "secret", "YESTER_TOKEN"),
        ("--host 0.0.0.0 --allow-host *", TOKEN, "wildcard"),
        (f"--host 0.0.0.0 --allow-host https://{HOST}", TOKEN, "no scheme"),
        (f"--host {HOST} --allow-host {HOST}", TOKEN, "address of this machine"),
        ("--host=", TOKEN, "address of this machine"),
    ],
)
def test_nothing_listens_without_a_token_and_named_hosts(monkeypatch, arguments, token, cause):
    monkeypatch.setattr(socket, "create_server", lambda *_, **__: pytest.fail("It listened."))
    monkeypatch.setenv("YESTER_TOKEN", token)
    with pytest.raises(InputError, match=cause):
        CliRunner().invoke(app, ["serve", *arguments.split()], catch_exceptions=False)


def test_a_service_answers_to_its_name_and_does_not_print_its_token(monkeypatch):
    monkeypatch.setenv("YESTER_TOKEN", TOKEN)
    arguments = ("serve", "--host", "localhost", "--port", 0, "--allow-host", HOST)
    with running(*arguments, stdout=subprocess.PIPE) as server:
        line = server.stdout.readline()
        assert (TOKEN in line, line.split()[-1].startswith("http://127.0.0.1:")) == (False, True)
        headers = bearer(TOKEN) | {"Host": HOST}
        reply = httpx2.get(
            f"{line.split()[-1]}v1/health", headers=headers, trust_env=False, timeout=60
        )
    assert json.loads(reply.text) == {"status": "ok"}
