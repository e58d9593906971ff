import json

import pytest
from chats import session, write
from scripted import Response, failure, vectors

from yester import Memory
from yester.errors import RunStoppedError
from yester.models.embedding import ServerEmbedder

TEXTS = ["x" * length for length in range(1, 71)]


def lengths(scripted, texts):
    """Of each text as the server took it."""
    return [round(v[1] / v[0]) for v in ServerEmbedder(scripted.model()).embed(texts)]


def changed(change):
    def answer(request):
        data = json.loads(vectors(request).body)["data"]
        return Response(json.dumps({"data": change(data)}).encode())

    return answer


@pytest.mark.parametrize(
    "change",
    [
        lambda data: [{key: value for key, value in item.items() if value} for item in data[::-1]],
        lambda data: [{"embedding": item["embedding"]} for item in data],
    ],
    ids=["no index of 0, and out of order", "no index at all"],
)
def test_each_text_gets_its_own_vector(scripted, change):
    scripted.say(changed(change))
    assert lengths(scripted, TEXTS) == list(range(1, 71))


REFUSALS = [
    failure(500, "input (700 tokens) is too large to process. increase the physical batch size"),
    failure(400, type="exceed_context_size_error"),
    failure(400, "batch size is invalid"),
    failure(413),
    failure(422),
    failure(500),
]


@pytest.mark.parametrize("refusal", REFUSALS)
def test_a_batch_or_a_text_that_is_too_large_is_halved(scripted, refusal):
    def small_server(request):
        texts = request.body["input"]
        return refusal if len(texts) > 10 or max(map(len, texts)) > 600 else vectors(request)

    scripted.say(small_server)
    assert lengths(scripted, ["x" * 5000, *TEXTS, "x" * 600]) == [500, *range(1, 71), 600]


@pytest.mark.parametrize("passing", [failure(429), failure(503), failure(200, code=429)])
def test_a_passing_fault_shortens_nothing(scripted, passing):
    scripted.say(passing, passing, vectors)
    assert lengths(scripted, ["x" * 900]) == [900]


@pytest.mark.parametrize(
    ("response", "calls", "cause"),
    [
        (failure(401), 1, "API key"),
        (failure(400, "private"), 2, "rejected"),
        (failure(500), 6, "server error"),
        (Response(b"<html>Welcome</html>"), 2, "usable vector"),
        (changed(lambda data: data[1:]), 2, "usable vector"),
        (changed(lambda data: [{"embedding": [float("nan")]} for _ in data]), 2, "usable vector"),
    ],
)
def test_a_server_that_embeds_nothing_stops_the_run_at_once(scripted, response, calls, cause):
    scripted.say(response)
    with pytest.raises(RunStoppedError, match=cause) as raised:
        lengths(scripted, TEXTS)
    assert len(scripted.requests) == calls
    assert "private" not in str(raised.value)


def test_a_long_turn_goes_in_and_a_text_that_is_refused_fails_alone(scripted, tmp_path):
    def picky(request):
        is_refused = any(len(text) > 600 or "llamas" in text for text in request.body["input"])
        return failure(400) if is_refused else vectors(request)

    scripted.say(picky)
    path = write(
        tmp_path / "farm.jsonl",
        session("refused", "2024-03-01", "I sold the llamas yesterday."),
        session("long", "2024-03-02", "I sold the van yesterday. " + "What a day. " * 200),
    )
    memory = Memory(embedding_model="e", embedding_base_url=scripted.url)
    report = memory.consolidate(path)
    assert (report.done, [reason.source for reason in report.reasons]) == (1, ["session refused"])
    assert "sold the van" in memory.recall("van").text
