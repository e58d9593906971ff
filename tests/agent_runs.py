"""The three agent libraries behind one call, and a scripted model that speaks to them all."""

import json
from itertools import count

import agents
import pydantic_ai
import pytest
from langchain.agents import create_agent
from langgraph.checkpoint.memory import InMemorySaver
from scripted import Response

from yester.adapters import langgraph, openai_agents
from yester.adapters import pydantic_ai as for_pydantic_ai

MODEL, OWN_PROMPT = "openai:gpt-4.1", "Be brief."
_numbers = count()


@pytest.fixture
def model(scripted, monkeypatch):
    """Every library's default client talks to the scripted server, and reports to nobody."""
    for name, value in {
        "OPENAI_BASE_URL": scripted.url,
        "OPENAI_API_KEY": "none",
        "OPENAI_AGENTS_DISABLE_TRACING": "1",
        "LANGSMITH_TRACING": "false",
        "LANGSMITH_TRACING_V2": "false",
        "PYDANTIC_AI_NO_BANNER": "1",
        "PYDANTIC_AI_NO_VERSION_CHECK": "1",
        "DO_NOT_TRACK": "1",
        "no_proxy": "127.0.0.1",
    }.items():
        monkeypatch.setenv(name, value)
    agents.set_tracing_disabled(True)
    scripted.say(says("Noted."))
    return scripted


def says(text):
    return lambda request: _reply(request, text, None)


def calls(name, **arguments):
    return lambda request: _reply(request, None, {"name": name, "arguments": json.dumps(arguments)})


def _reply(request, text, call):
    id_ = f"id{next(_numbers)}"
    body, events = (_response if "input" in request.body else _completion)(id_, text, call)
    if not request.body.get("stream"):
        return Response(json.dumps(body).encode())
    stream = "".join(f"data: {json.dumps(event)}\n\n" for event in events)
    return Response(stream.encode(), headers={"content-type": "text/event-stream"})


def _completion(id_, text, call):
    message = {"role": "assistant", "content": text}
    if call:
        message["tool_calls"] = [{"index": 0, "id": id_, "type": "function", "function": call}]
    choice = {"index": 0, "finish_reason": "tool_calls" if call else "stop"}
    body = {"id": id_, "object": "chat.completion", "created": 1, "model": "gpt-4.1"}
    chunk = body | {"object": "chat.completion.chunk", "choices": [choice | {"delta": message}]}
    return body | {"choices": [choice | {"message": message}]}, [chunk]


def _response(id_, text, call):
    content = [{"type": "output_text", "text": text, "annotations": []}]
    item = {"id": id_, "status": "completed"} | (
        {"type": "function_call", "call_id": id_, **call}
        if call
        else {"type": "message", "role": "assistant", "content": content}
    )
    body = {"id": id_, "object": "response", "created_at": 1, "model": "gpt-4.1", "output": [item]}
    body["status"] = "completed"
    place = {"output_index": 0, "content_index": 0, "item_id": id_}
    events = [
        {"type": "response.created", "response": body | {"output": [], "status": "in_progress"}},
        {"type": "response.output_item.added", "item": item, **place}
        if call
        else {"type": "response.output_text.delta", "delta": text, "logprobs": [], **place},
        {"type": "response.completed", "response": body},
    ]
    return body, [event | {"sequence_number": at} for at, event in enumerate(events)]


def _items(request):
    return request.body.get("messages") or request.body["input"]


def system_prompt(request):
    own = [m["content"] for m in _items(request) if m.get("role") in ("system", "developer")]
    return "\n".join([request.body.get("instructions") or "", *map(str, own)]).strip()


def tool_result(request):
    last = _items(request)[-1]
    return last.get("output") or last["content"]


def weather() -> str:
    """Today's weather."""
    return "I bought a yacht yesterday."


class LangGraph:
    """Like the next two, a chat that sends its whole history with each message."""

    def __init__(self, memory, *, tools=(weather,), middleware=(), **options):
        self.config = {"configurable": {"thread_id": f"thread {next(_numbers)}"}}
        self.agent = create_agent(
            MODEL,
            tools,
            system_prompt=OWN_PROMPT,
            middleware=[langgraph.Yester(memory, **options), *middleware],
            checkpointer=InMemorySaver(),
        )

    async def say(self, text):
        await self.agent.ainvoke({"messages": [("user", text)]}, self.config)

    async def stream(self, text):
        given = {"messages": [("user", text)]}
        async for _ in self.agent.astream(given, self.config, stream_mode="messages"):
            pass

    @property
    def history(self):
        return self.agent.get_state(self.config).values["messages"]


class OpenAIAgents:
    def __init__(self, memory, **options):
        self.yester = openai_agents.Yester(memory, session_id=f"chat {next(_numbers)}", **options)
        own = agents.Agent("a", instructions=OWN_PROMPT, tools=[agents.function_tool(weather)])
        self.agent, self.history = self.yester.equip(own), []

    async def say(self, text):
        result = await self.yester.run(self.agent, self._with(text))
        self.history = result.to_input_list()

    async def stream(self, text):
        async with self.yester.run_streamed(self.agent, self._with(text)) as result:
            async for _ in result.stream_events():
                pass

    def _with(self, text):
        return [*self.history, {"role": "user", "content": text}]


class PydanticAI:
    def __init__(self, memory, *, tools=(weather,), output_type=str, **options):
        self.history = []
        self.agent = pydantic_ai.Agent(
            MODEL,
            instructions=OWN_PROMPT,
            tools=tools,
            output_type=output_type,
            capabilities=[for_pydantic_ai.Yester(memory, **options)],
        )

    async def say(self, text):
        self.history = (await self.agent.run(text, message_history=self.history)).all_messages()

    async def stream(self, text):
        async with self.agent.run_stream(text, message_history=self.history) as result:
            await result.get_output()
        self.history = result.all_messages()
