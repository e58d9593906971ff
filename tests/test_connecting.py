"""Chat and embeddings reach their server in one way."""

import pytest
from pydantic import BaseModel
from scripted import Response, ScriptedServer, completion, proxy_variables, vectors

from yester.errors import RunStoppedError
from yester.models import ModelServer
from yester.models.chat import Chat
from yester.models.embedding import ServerEmbedder
from yester.models.loopback import is_loopback


class Nothing(BaseModel):
    pass


@pytest.fixture(params=["chat", "embeddings"])
def call(request, scripted):
    if request.param == "chat":
        scripted.say(completion("{}"))
        return lambda server: Chat(server).complete([{"role": "user", "content": "Hi"}], Nothing)
    scripted.say(vectors)
    return lambda server: ServerEmbedder(server).embed(["Hi"])


@pytest.mark.parametrize(("key", "sent"), [(None, None), ("own-key", "Bearer own-key")])
def test_only_the_servers_own_key_is_sent(scripted, call, monkeypatch, key, sent):
    for name in ("OPENAI_API_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID"):
        monkeypatch.setenv(name, "elsewhere")
    names = ("X-Gateway", "Authorization", "User-Agent")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "\n".join(f"{name}: elsewhere" for name in names))
    call(scripted.model(api_key=key))
    assert scripted.requests[0].headers.get("authorization") == sent
    assert "elsewhere" not in str(scripted.requests[0].headers)


def test_a_redirect_is_not_followed(scripted, call):
    with ScriptedServer() as other:
        scripted.say(Response(status=307, headers={"location": other.url}))
        with pytest.raises(RunStoppedError, match="redirect"):
            call(scripted.model(api_key="own-key"))
        assert not other.requests


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "127.1"])
def test_loopback_is_never_proxied(scripted, call, monkeypatch, host):
    with ScriptedServer() as proxy:
        for name, value in proxy_variables(proxy).items():
            monkeypatch.setenv(name, value)
        call(ModelServer(model="m", base_url=scripted.url.replace("127.0.0.1", host)))
    assert (len(scripted.requests), proxy.requests) == (1, [])


@pytest.mark.parametrize(
    "host", ["127.8.9.1", "::1", "::ffff:127.0.0.1", "0.0.0.0", "LocalHost.", "llm.localhost"]
)
def test_every_spelling_of_this_machine_is_known(host):
    assert is_loopback(host)


@pytest.mark.parametrize("host", ["192.0.2.1", "localhost.example", "127.0.0.1.example", ""])
def test_other_hosts_are_not(host):
    assert not is_loopback(host)
