"""`add` takes each agent library's messages as they are."""

import asyncio
import json
from datetime import UTC, datetime

import agent_runs
import agents
import pydantic_ai
import pytest
from agent_runs import MODEL, calls, says, weather
from chats import stored
from langchain_core import messages as langchain
from langchain_core.load import dumpd

from yester import InputError
from yester.formats import read_messages

model = agent_runs.model

VAN, BOAT = "I sold the van yesterday.", "I bought a boat today."
EXCHANGE = [("user", None, VAN), ("assistant", None, "Noted.")]
PICTURE = {"type": "image", "base64": "", "mime_type": "image/png"}
LANGCHAIN = [
    langchain.SystemMessage("Be brief."),
    langchain.HumanMessage(BOAT, additional_kwargs={"lc_source": "summarization"}),
    langchain.HumanMessage([{"type": "text", "text": VAN}, PICTURE]),
    langchain.AIMessage("", tool_calls=[{"name": "weather", "args": {}, "id": "1"}]),
    langchain.ToolMessage(weather(), tool_call_id="1"),
    langchain.RemoveMessage(id="1"),
    langchain.AIMessage([{"type": "reasoning", "reasoning": "Hm."}, "Noted."], name="planner"),
]


def read(messages):
    return [(each.role, each.name, each.text) for each in read_messages(messages)]


@pytest.mark.parametrize(
    "messages",
    [
        LANGCHAIN,
        [each.model_dump() for each in LANGCHAIN],
        langchain.messages_to_dict(LANGCHAIN),
        dumpd(LANGCHAIN),
        [langchain.HumanMessageChunk(VAN), langchain.AIMessageChunk("Noted.")],
        [langchain.ChatMessage(VAN, role="user"), ("ai", "Noted.")],
    ],
    ids=["objects", "model_dump", "messages_to_dict", "dumpd", "chunks", "roles"],
)
def test_langchain(messages):
    assert read(messages) == EXCHANGE


def test_the_agents_sdk(model):
    model.say(calls("weather"), says("Noted."))
    agent = agents.Agent("a", tools=[agents.function_tool(weather)])
    result = asyncio.run(agents.Runner.run(agent, VAN))
    assert read(result.to_input_list()) == EXCHANGE
    assert read(result.new_items) == read(result.raw_responses[-1].output) == EXCHANGE[1:]


@pytest.mark.parametrize("as_json", [False, True])
def test_pydantic_ai_where_a_tool_and_the_user_both_write_prompts(model, as_json):
    def post():
        return pydantic_ai.ToolReturn("Read.", content=weather())

    model.say(calls("post"), calls("final_result", response=1))
    agent, history = pydantic_ai.Agent(MODEL, tools=[post], output_type=int), []
    for prompt in (VAN, [pydantic_ai.TextContent(BOAT), pydantic_ai.CachePoint()], "Bye."):
        result = asyncio.run(agent.run(prompt, message_history=history))
        history = result.all_messages()
    messages = json.loads(result.all_messages_json()) if as_json else history
    assert read(messages) == [("user", None, text) for text in (VAN, BOAT, "Bye.")]


def test_pydantic_ais_messages_keep_their_time_and_are_stored_once(memory):
    then = datetime(2024, 5, 28, 12, tzinfo=UTC)
    parts = [pydantic_ai.ThinkingPart("Hm."), pydantic_ai.TextPart("Noted.")]
    history = [
        pydantic_ai.ModelRequest([pydantic_ai.UserPromptPart(VAN, timestamp=then)]),
        pydantic_ai.ModelResponse(parts, timestamp=then),
    ]
    for _ in range(2):
        memory.add(history, session_id="1")
    assert stored(memory) == [[VAN, "Noted."]]
    assert str(memory.timeline()[0].span) == "2024-05-27"
    assert VAN in memory.recall("And then?", recent=history).text


@pytest.mark.parametrize("bad", [object(), 7, ("narrator", "Hi"), {"type": "human"}])
def test_what_is_no_message_is_refused_by_its_number(bad):
    with pytest.raises(InputError, match="message 2"):
        read_messages([langchain.HumanMessage(VAN), bad])
