import json
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
from pydantic import BaseModel
from scripted import Response, ScriptedServer, completion, failure

from yester.errors import InputError, RunStoppedError, SessionFailedError
from yester.models import ModelServer
from yester.models.chat import Chat


class Colour(BaseModel):
    name: str


ASK = [{"role": "user", "content": "Name a colour."}]
RED = completion('{"name": "red"}', usage=(10, 5))


def ask(scripted, messages=ASK, **options):
    return Chat(scripted.model(**options)).complete(messages, Colour)


def test_a_call_asks_for_the_strict_schema_and_counts_tokens(scripted):
    scripted.say(RED)
    reply = ask(scripted)
    assert (reply.parsed.name, reply.prompt_tokens, reply.completion_tokens) == ("red", 10, 5)
    [request] = scripted.requests
    assert request.path == "/v1/chat/completions"
    assert request.body["messages"] == ASK
    assert request.body["response_format"]["json_schema"]["strict"] is True


@pytest.mark.parametrize(
    "text",
    [
        '```json\n{"name": "red"}\n```',
        '<think>Blue? {"name": "blue"}</think>\n{"name": "red"}',
        '{"name": "red"}' + " \n" * 500,
    ],
)
def test_wrapping_round_the_answer_is_dropped(scripted, text):
    scripted.say(completion(text, finish="length"))
    assert ask(scripted).parsed.name == "red"


@pytest.mark.parametrize(
    ("response", "calls", "cause"),
    [
        (completion("Happy to help!"), 3, "not JSON"),
        (completion('{"name": "re', finish="length"), 3, "cut off"),
        (completion('{"name": "re'), 3, "cut off"),
        (completion('{"colour": "red"}'), 3, "another shape"),
        (completion("[]"), 3, "another shape"),
        (completion(None), 3, "empty reply"),
        (completion(None, refusal="I cannot."), 2, "refused"),
        (completion("", finish="content_filter"), 1, "content filter"),
        (failure(400, code="content_filter"), 1, "content filter"),
        (failure(400, code="context_length_exceeded"), 1, "does not fit"),
        (failure(400, type="exceed_context_size_error"), 1, "does not fit"),
        (failure(400, "This model's maximum context length is 4096"), 1, "does not fit"),
        (failure(400, "no reason"), 1, "rejected the request"),
        (failure(503), 3, "server error"),
        (Response(b"<html>Welcome</html>"), 2, "other than a chat completion"),
        (Response(b'{"choices": []}'), 2, "other than a chat completion"),
        (Response(b'{"choi', headers={"content-length": 99}), 3, "dropped the connection"),
        (Response(b" " * 8_000_001), 1, "too large to read"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_reply_fails_the_session_with_its_cause(scripted, response, calls, cause):
    scripted.say(response)
    with pytest.raises(SessionFailedError, match=cause):
        ask(scripted)
    assert len(scripted.requests) == calls


@pytest.mark.parametrize(
    ("response", "calls", "cause"),
    [
        (failure(401), 1, "refused the API key"),
        (failure(400, "API key not valid"), 1, "refused the API key"),
        (failure(403), 1, "does not allow"),
        (failure(404, "model 'x' not found"), 1, "no model named scripted"),
        (failure(400, "Model Not Exist"), 1, "no model named scripted"),
        (failure(429, type="insufficient_quota"), 1, "quota or credit"),
        (failure(429, code="project_spend_limit_exceeded"), 1, "quota or credit"),
        (failure(402), 1, "quota or credit"),
        (failure(429), 7, "rate limit"),
        (failure(429, headers={"retry-after": 3600}), 1, "rate limit"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_fault_that_every_call_would_meet_stops_the_run(scripted, response, calls, cause):
    scripted.say(response)
    with pytest.raises(RunStoppedError, match=cause):
        ask(scripted)
    assert len(scripted.requests) == calls


def test_calls_that_wait_their_turn_are_not_sent_after_a_bad_key(scripted):
    scripted.say(replace(failure(401), delay=0.1))
    chat = Chat(scripted.model(concurrency=1))
    with ThreadPoolExecutor(4) as pool:
        calls = [pool.submit(chat.complete, ASK, Colour) for _ in range(4)]
    assert all("API key" in str(call.exception()) for call in calls)
    assert len(scripted.requests) == 1
    scripted.say(RED)
    assert chat.complete(ASK, Colour).parsed.name == "red"


def test_a_server_that_is_not_running_stops_the_run():
    with ScriptedServer() as stopped:
        pass
    with pytest.raises(RunStoppedError, match="Cannot reach"):
        ask(stopped)


def test_a_second_try_is_shown_the_schema_and_both_are_counted(scripted):
    scripted.say(completion("Happy to help!", usage=(10, 4)), RED)
    reply = ask(scripted)
    assert (reply.prompt_tokens, reply.completion_tokens) == (20, 9)
    assert ["JSON Schema" in request.text for request in scripted.requests] == [False, True]


def test_a_rate_limit_is_waited_out_for_as_long_as_the_server_asks(scripted):
    scripted.say(RED)
    chat = Chat(scripted.model())
    chat.complete(ASK, Colour)
    scripted.say(failure(429, headers={"retry-after": 0.2}), RED)
    started = time.monotonic()
    assert chat.complete(ASK, Colour).parsed.name == "red"
    assert time.monotonic() - started >= 0.2


@pytest.mark.parametrize("slowness", [{"delay": 30}, {"trickle": 0.02}])
def test_a_slow_reply_times_out(scripted, slowness):
    scripted.say(replace(RED, **slowness))
    with pytest.raises(SessionFailedError, match=r"timed out \(no whole reply in 0.2 s"):
        ask(scripted, timeout=0.2)


@pytest.mark.parametrize(
    ("read", "noticed"), [(900, True), (4096, True), (3100, False), (0, False)]
)
def test_a_silently_shortened_prompt_is_noticed(scripted, read, noticed):
    scripted.say(completion('{"name": "red"}', usage=(read, 5)))
    long = [{"role": "user", "content": "colour " * 3000}]
    if noticed:
        with pytest.raises(SessionFailedError, match="silently shortened"):
            ask(scripted, long)
    else:
        assert ask(scripted, long).parsed.name == "red"


def test_a_reasoning_models_demands_are_learnt_once(scripted):
    def reasoning_model(request):
        if "max_tokens" in request.body:
            return failure(400, "'max_tokens' is not supported. Use 'max_completion_tokens'.")
        if "temperature" in request.body:
            return failure(400, "'temperature' does not support 0 with this model.")
        return RED

    scripted.say(reasoning_model)
    chat = Chat(scripted.model())
    assert [chat.complete(ASK, Colour).parsed.name for _ in range(2)] == ["red", "red"]
    assert len(scripted.requests) == 4
    assert scripted.requests[-1].body["max_completion_tokens"] > 20_000


def test_a_model_that_spends_its_limit_on_reasoning_is_given_more(scripted):
    scripted.say(completion("", finish="length", usage=(10, 2048)), RED)
    assert ask(scripted).parsed.name == "red"
    first, second = (request.body["max_tokens"] for request in scripted.requests)
    assert second > 10 * first


@pytest.mark.parametrize("taken", [{"type": "json_object"}, None])
def test_a_server_without_schemas_gets_the_schema_in_the_prompt(scripted, taken):
    refusal = failure(400, "This response_format type is unavailable now")
    scripted.say(lambda request: RED if request.body.get("response_format") == taken else refusal)
    assert ask(scripted).parsed.name == "red"
    assert '"required":["name"]' in scripted.requests[-1].text


def test_a_server_that_rejects_every_dialect_is_given_up(scripted):
    scripted.say(failure(400, "max_tokens max_completion_tokens temperature response_format"))
    with pytest.raises(SessionFailedError, match="rejected"):
        ask(scripted)
    assert len(scripted.requests) < 15


THINKING = {"type": "thinking", "thinking": [{"type": "text", "text": '{"name": "blue"}'}]}


def test_content_may_be_a_list_of_chunks(scripted):
    halves = [{"type": "text", "text": text} for text in ('{"name": ', '"red"}')]
    scripted.say(completion([THINKING], finish="length"), completion([THINKING, *halves]))
    assert ask(scripted).parsed.name == "red"
    first, second = (request.body["max_tokens"] for request in scripted.requests)
    assert second > 10 * first


def broken_off(**choice):
    message = {"content": '{"name": "blue"}'}
    body = {"choices": [{"message": message, "finish_reason": "error", **choice}]}
    return Response(json.dumps(body).encode())


@pytest.mark.parametrize(
    ("response", "error", "calls", "cause"),
    [
        (failure(200, code=429), RunStoppedError, 7, "rate limit.*429 within HTTP 200"),
        (failure(200, code="rate_limit_exceeded"), RunStoppedError, 7, "rate limit"),
        (failure(200, code="402"), RunStoppedError, 1, "quota"),
        (failure(200, "maximum context length", code=400), SessionFailedError, 1, "does not fit"),
        (failure(200, code=502), SessionFailedError, 3, "server error"),
        (Response(b'\n \n{"error": "busy"}'), SessionFailedError, 3, "server error"),
        (broken_off(error={"code": 429}), RunStoppedError, 7, "rate limit"),
        (broken_off(), SessionFailedError, 3, "server error"),
    ],
)
def test_an_error_within_http_200_counts_as_that_error(scripted, response, error, calls, cause):
    scripted.say(response)
    with pytest.raises(error, match=cause):
        ask(scripted)
    assert len(scripted.requests) == calls


def test_an_answer_that_speaks_of_an_error_is_none(scripted):
    choices = [{"message": {"content": '{"name": "insufficient_quota"}'}, "error": None}]
    scripted.say(Response(json.dumps({"error": None, "choices": choices}).encode()))
    assert ask(scripted).parsed.name == "insufficient_quota"


@pytest.mark.parametrize(
    "complaint",
    [
        "This model's maximum context length is 2000 tokens. However, you requested {total} tokens "
        "({read} in the messages, {limit} in the completion).",
        "'max_tokens' or 'max_completion_tokens' is too large: {limit}. This model's maximum "
        "context length is 2000 tokens and your request has {read} input tokens.",
        "This model's maximum context length is 2000 tokens. However, you requested {limit} output "
        "tokens and your prompt contains at least {read} input tokens.",
    ],
)
def test_a_limit_that_counts_against_the_context_is_left_to_the_server(scripted, complaint):
    def vllm(request):
        read, limit = len(request.text) // 4, request.body.get("max_tokens", 0)
        words = complaint.format(read=read, limit=limit, total=read + limit)
        return failure(400, words, code=400) if read + limit > 2000 else RED

    scripted.say(vllm)
    assert ask(scripted).parsed.name == "red"
    with pytest.raises(SessionFailedError, match="does not fit"):
        ask(scripted, [{"role": "user", "content": "colour " * 3000}])
    assert len(scripted.requests) == 4


@pytest.mark.parametrize(("name", "wasted"), [("claude-haiku", 0), ("unheard-of", 1)])
def test_a_server_that_ignores_the_schema_wastes_one_call_at_most(scripted, name, wasted):
    scripted.say(lambda request: RED if "JSON Schema" in request.text else completion("Red!"))
    chat = Chat(scripted.model(name))
    assert [chat.complete(ASK, Colour).parsed.name for _ in range(3)] == ["red"] * 3
    assert len(scripted.requests) == 3 + wasted


@pytest.mark.parametrize("response", [failure(400, "private"), completion('{"private": 1}')])
def test_an_error_never_repeats_the_servers_words(scripted, response):
    scripted.say(response)
    with pytest.raises(SessionFailedError) as raised:
        ask(scripted)
    assert "private" not in str(raised.value)


def test_calls_run_together_up_to_the_limit(scripted):
    together, flying, seen = threading.Barrier(3, timeout=20), [], []

    def count(request):
        flying.append(request)
        together.wait()
        time.sleep(0.02)
        seen.append(len(flying))
        flying.pop()
        return RED

    scripted.say(count)
    chat = Chat(scripted.model(concurrency=3))
    with ThreadPoolExecutor(9) as pool:
        list(pool.map(lambda _: chat.complete(ASK, Colour), range(9)))
    assert max(seen) == 3


def test_the_token_cap_stops_before_the_call_that_would_pass_it(scripted):
    scripted.say(completion('{"name": "red"}', usage=(100, 400)))
    chat = Chat(scripted.model(), max_tokens=1200)
    with ThreadPoolExecutor(6) as pool:
        calls = [pool.submit(chat.complete, ASK, Colour) for _ in range(6)]
    assert sum("token cap" in str(call.exception()) for call in calls) == 4
    assert (chat.budget.spent, len(scripted.requests)) == (1000, 2)
    with pytest.raises(InputError, match="negative"):
        Chat(scripted.model(), max_tokens=-1)


@pytest.mark.parametrize("url", ["localhost:11434", "ftp://host", "http://me:secret@host/v1", ""])
def test_a_bad_url_is_refused_without_being_repeated(url):
    with pytest.raises(ValueError, match="must") as raised:
        ModelServer(model="m", base_url=url)
    assert "secret" not in str(raised.value)
