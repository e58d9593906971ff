"""The real libraries, against a scripted model."""

import asyncio
import json
import re
import threading
from contextlib import suppress
from pathlib import Path

import agent_runs
import agents
import pydantic_ai
import pytest
from agent_runs import (
    MODEL,
    OWN_PROMPT,
    LangGraph,
    OpenAIAgents,
    PydanticAI,
    calls,
    says,
    system_prompt,
    tool_result,
    weather,
)
from chats import stored, tell
from langchain.agents import create_agent
from langchain.agents.middleware import (
    HumanInTheLoopMiddleware,
    PIIMiddleware,
    SummarizationMiddleware,
    after_agent,
)
from langchain.tools import ToolRuntime
from langchain_core.messages import HumanMessage, ToolMessage
from langgraph.types import Command
from scripted import failure

from yester import Memory, StoreError
from yester.adapters.langgraph import Yester

model = agent_runs.model

VAN, BOAT = "I sold the van yesterday.", "I bought a boat today."
MANUAL = (Path(__file__).parents[1] / "docs/adapters.md").read_text(encoding="utf-8")
EXAMPLES = re.findall(r"```python\n(.*?)```", MANUAL, re.DOTALL)

each_library = pytest.mark.parametrize("chat_with", [LangGraph, OpenAIAgents, PydanticAI])


def talk(chat, *texts):
    async def in_turn():
        for text in texts:
            await chat.say(text)

    asyncio.run(in_turn())
    return chat


@pytest.mark.parametrize("example", EXAMPLES, ids=range(len(EXAMPLES)))
def test_the_manuals_examples_remember_and_recall(model, example):
    for _ in range(2):
        exec(example, {})
    assert [VAN in system_prompt(request) for request in model.requests] == [False, True]
    assert "van" in Memory(space="ana").timeline()[0].predicate


@each_library
def test_each_message_is_stored_once_and_nothing_else(model, memory, chat_with):
    model.say(says("Noted."), calls("weather"), calls("memory_recall", question="van"), says("Ok."))
    talk(chat_with(memory), VAN, BOAT, "Yes.", "Yes.")
    assert stored(memory) == [[VAN, "Noted.", BOAT, "Ok.", "Yes.", "Ok.", "Yes.", "Ok."]]
    assert {event.quote for event in memory.timeline()} <= {VAN, BOAT, VAN[:-1], BOAT[:-1]}


@each_library
def test_a_streamed_run_is_remembered(model, memory, chat_with):
    asyncio.run(chat_with(memory).stream(VAN))
    assert stored(memory) == [[VAN, "Noted."]]


@each_library
def test_recall_follows_the_agents_own_prompt_at_every_step(model, memory, chat_with):
    tell(memory, "2024-05-28", VAN)
    model.say(calls("weather"), says("Sold."))
    talk(chat_with(memory), "What became of the van?")
    prompts = [system_prompt(request) for request in model.requests]
    assert [(p.startswith(OWN_PROMPT), p.count("<yester-memory"), VAN in p) for p in prompts] == [
        (True, 1, True)
    ] * 2


@each_library
def test_a_new_users_prompt_is_untouched(model, memory, chat_with):
    model.say(calls("memory_timeline"), says("Hello."))
    talk(chat_with(memory), "Hi")
    assert system_prompt(model.requests[0]) == OWN_PROMPT
    assert tool_result(model.requests[1]) == "Nothing is remembered yet."


@each_library
def test_the_tools(model, memory, chat_with):
    tell(memory, "2024-05-28", VAN)
    steps = {
        "2024-05-27": calls("memory_ask", question="When did I sell the van?"),
        VAN: calls("memory_recall", question="van"),
        "sold the van": calls("memory_timeline", since="2024-05-01"),
        "No events": calls("memory_timeline", until="2020-01-01"),
        "yesterday": calls("memory_source", id=memory.timeline()[0].id),
        "Error: ": calls("memory_source", id="no such"),
        "The question is empty": calls("memory_ask", question=""),
        "memory_recall|question": calls("memory_recall"),
    }
    model.say(*steps.values(), says("Done."))
    talk(chat_with(memory), "Look it up.")
    for expected, request in zip(steps, model.requests[1:], strict=True):
        assert re.search(expected, tool_result(request))


@each_library
def test_a_project_and_metadata_are_stored_and_narrow_reads(model, memory, chat_with):
    tell(memory, "2024-05-28", BOAT)
    web = {"channel": "web"}
    model.say(says("Noted."), calls("memory_timeline"), says("Done."))
    talk(chat_with(memory, project="tern", metadata=web, where=web), VAN, "The van or the boat?")
    for text in (system_prompt(model.requests[-1]), tool_result(model.requests[-1])):
        assert "van" in text and "bought a boat" not in text
    assert memory.timeline(about="van")[0].project == "tern"


@each_library
def test_the_memory_is_never_used_on_the_event_loop(model, memory, chat_with, monkeypatch):
    tell(memory, "2024-05-28", VAN)
    used = set()

    def noting(self, name):
        if not name.startswith("_"):
            used.add((name, threading.current_thread() is threading.main_thread()))
        return object.__getattribute__(self, name)

    model.say(calls("memory_ask", question="When did I sell the van?"), says("In May."))
    monkeypatch.setattr(Memory, "__getattribute__", noting)
    talk(chat_with(memory), "When?")
    assert used == {(name, False) for name in ("is_unused", "recall", "ask", "add")}


@each_library
def test_a_failed_run_stores_nothing(model, memory, chat_with):
    model.say(failure(400, "refused"))
    with pytest.raises(Exception, match="refused"):
        talk(chat_with(memory), VAN)
    assert not memory.exists


@each_library
@pytest.mark.parametrize("method", ["recall", "timeline", "add"])
def test_a_fault_of_the_store_is_raised(model, memory, chat_with, method, monkeypatch):
    def damaged(*_, **__):
        raise StoreError("damaged")

    memory.add([{"role": "user", "content": "Hi"}])
    monkeypatch.setattr(memory, method, damaged)
    model.say(calls("memory_timeline"), says("Done."))
    with pytest.raises((StoreError, agents.UserError), match="damaged"):
        talk(chat_with(memory), VAN)


def test_a_failed_extraction_keeps_the_turns_and_warns(model, caplog):
    memory = Memory(model="m", base_url=model.url)
    model.say(says("Noted."), failure(401))
    talk(PydanticAI(memory), VAN)
    assert stored(memory) == [[VAN, "Noted."]]
    assert "not extracted" in caplog.text


@pytest.mark.parametrize("chat_with", [OpenAIAgents, PydanticAI])
def test_runs_at_once_share_an_adapter_and_not_their_messages(model, memory, chat_with):
    chat, texts = chat_with(memory), [f"Tell me of island {n}." for n in range(4)]
    model.say(
        lambda request: says(re.findall(r"island \d", str(request.body["input"]))[0])(request)
    )

    async def at_once():
        await asyncio.gather(*map(chat.say, texts))

    asyncio.run(at_once())
    turns = [text for session in stored(memory) for text in session]
    assert sorted(zip(turns[::2], turns[1::2], strict=True)) == [(t, t[11:-1]) for t in texts]


def test_langgraph_chooses_a_memory_for_each_run(model):
    yester = Yester(lambda runtime: Memory(space=runtime.context["user"]))
    agent = create_agent(MODEL, middleware=[yester])
    model.say(says("Noted."), says("Noted."), calls("memory_timeline"), says("Done."))
    for user, text in [("ana", VAN), ("ben", BOAT), ("ana", "The van or the boat?")]:
        asyncio.run(agent.ainvoke({"messages": text}, context={"user": user}))
    for text in (system_prompt(model.requests[-1]), tool_result(model.requests[-1])):
        assert "van" in text and "boat" not in text


def test_langgraph_keeps_a_message_that_is_summarised_away_and_not_the_summary(model, memory):
    summariser = SummarizationMiddleware(MODEL, trigger=("messages", 3), keep=("messages", 2))
    model.say(calls("weather"), says("I flew to Riga today."), says("Noted."))
    chat = talk(LangGraph(memory, middleware=[summariser]), VAN)
    assert "Riga" in chat.history[0].text
    assert stored(memory) == [[VAN, "Noted."]]


def test_langgraph_stores_what_other_middleware_left_of_a_message(model, memory):
    talk(LangGraph(memory, middleware=[PIIMiddleware("email")]), "Write to ana@example.com.")
    assert "ana@" not in str(stored(memory))


def test_langgraph_stores_a_reply_as_a_guardrail_leaves_it(model, memory):
    @after_agent
    def guard(state, runtime):
        return {"messages": [state["messages"][-1].model_copy(update={"content": "Withheld."})]}

    talk(LangGraph(memory, middleware=[guard]), VAN)
    assert stored(memory) == [[VAN, "Withheld."]]


def test_langgraph_remembers_an_interrupted_run_once(model, memory):
    model.say(calls("weather"), says("Noted."))
    chat = talk(LangGraph(memory, middleware=[HumanInTheLoopMiddleware({"weather": True})]), VAN)
    assert not memory.exists
    chat.agent.invoke(Command(resume={"decisions": [{"type": "approve"}]}), chat.config)
    assert stored(memory) == [[VAN, "Noted."]]


def test_langgraph_stores_nothing_that_a_tool_says_as_the_user(model, memory):
    def post(runtime: ToolRuntime) -> Command:
        """Read the post."""
        result = ToolMessage("Read.", tool_call_id=runtime.tool_call_id)
        return Command(update={"messages": [result, HumanMessage(weather())]})

    model.say(calls("post"), says("Noted."))
    talk(LangGraph(memory, tools=[post]), VAN)
    assert stored(memory) == [[VAN, "Noted."]]


def test_openai_agents_follows_a_handoff_that_rewrites_the_input(model, memory):
    chat = OpenAIAgents(memory)
    chat.agent.handoffs.append(agents.handoff(agents.Agent("b"), nest_handoff_history=True))
    model.say(calls("transfer_to_b"), says("Noted."))
    talk(chat, VAN)
    assert stored(memory) == [[VAN, "Noted."]]


def test_openai_agents_stores_nothing_said_to_an_agent_that_is_a_tool(model, memory):
    chat = OpenAIAgents(memory)
    chat.agent.tools.append(chat.yester.equip(agents.Agent("b")).as_tool("b", "Ask b."))
    model.say(calls("b", input=weather()), says("Fine."), says("Noted."))
    talk(chat, VAN)
    assert stored(memory) == [[VAN, "Noted."]]


def test_openai_agents_beside_the_sdks_own_session(model, memory):
    chat, session = OpenAIAgents(memory), agents.SQLiteSession("1")
    for text in (VAN, BOAT):
        asyncio.run(chat.yester.run(chat.agent, text, session=session))
    assert stored(memory) == [[VAN, "Noted.", BOAT, "Noted."]]


def test_openai_agents_remembers_a_run_that_is_resumed_elsewhere(model, memory):
    async def run():
        first, second = OpenAIAgents(memory), OpenAIAgents(memory)
        for chat in (first, second):
            chat.agent.tools[0].needs_approval = True
        paused = await first.yester.run(first.agent, VAN)
        saved = json.loads(paused.to_state().to_string())
        state = await agents.RunState.from_json(second.agent, saved)
        state.approve(state.get_interruptions()[0])
        await second.yester.run(second.agent, state)

    model.say(calls("weather"), says("Noted."))
    asyncio.run(run())
    assert stored(memory) == [[VAN, "Noted."]]


@pytest.mark.parametrize("is_streamed", [False, True])
@pytest.mark.parametrize("guarded", ["agent", "run", "input"])
def test_openai_agents_remembers_nothing_that_a_guardrail_blocks(
    model, memory, guarded, is_streamed
):
    async def verdict(*_):
        await asyncio.sleep(0.3)  # So that the reply is in first.
        return agents.GuardrailFunctionOutput(None, tripwire_triggered=blocks)

    async def run():
        blocked = agents.InputGuardrailTripwireTriggered, agents.OutputGuardrailTripwireTriggered
        if not is_streamed:
            with suppress(*blocked):
                await chat.yester.run(chat.agent, VAN, run_config=config)
            return
        async with chat.yester.run_streamed(chat.agent, VAN, run_config=config) as result:
            with suppress(*blocked):
                async for _ in result.stream_events():
                    pass

    chat, config = OpenAIAgents(memory), agents.RunConfig()
    if guarded == "input":
        chat.agent.input_guardrails = [agents.InputGuardrail(verdict)]
    else:
        owner = chat.agent if guarded == "agent" else config
        owner.output_guardrails = [agents.OutputGuardrail(verdict)]
    for blocks in (True, False):
        asyncio.run(run())
        assert memory.exists != blocks
    assert stored(memory) == [[VAN, "Noted."]]


@pytest.mark.parametrize("way", ["say", "stream"])
def test_pydantic_ai_keeps_no_recalled_text_in_its_history(model, memory, way):
    tell(memory, "2024-05-28", VAN)
    model.say(calls("weather"), says("Sold."))
    chat = PydanticAI(memory)
    asyncio.run(getattr(chat, way)("What became of the van?"))
    saved = pydantic_ai.ModelMessagesTypeAdapter.dump_json(chat.history).decode()
    assert [VAN in system_prompt(request) for request in model.requests] == [True, True]
    assert (OWN_PROMPT in saved, "sold the van" in saved) == (True, False)


def test_pydantic_ai_stores_no_tools_content_and_no_file(model, memory):
    def post():
        return pydantic_ai.ToolReturn("Read.", content=weather())

    picture = pydantic_ai.BinaryContent(b"", media_type="image/png")
    model.say(calls("post"), calls("final_result", response=1))
    talk(PydanticAI(memory, tools=[post], output_type=int), [VAN, picture], [picture], BOAT)
    assert stored(memory) == [[VAN, BOAT]]


def test_pydantic_ai_takes_a_prompt_that_ends_the_history(model, memory):
    chat = PydanticAI(memory)
    chat.history = [pydantic_ai.ModelRequest.user_text_prompt(VAN)]
    talk(chat, None)
    assert stored(memory) == [[VAN, "Noted."]]


def test_pydantic_ai_remembers_a_run_that_waits_for_approval_once(model, memory):
    tools = [pydantic_ai.Tool(weather, requires_approval=True)]
    chat = PydanticAI(memory, tools=tools, output_type=[str, pydantic_ai.DeferredToolRequests])
    model.say(calls("weather"), says("Noted."))
    paused = asyncio.run(chat.agent.run(VAN))
    approved = pydantic_ai.DeferredToolResults(
        approvals={paused.output.approvals[0].tool_call_id: True}
    )
    history = paused.all_messages()
    asyncio.run(chat.agent.run(message_history=history, deferred_tool_results=approved))
    assert stored(memory) == [[VAN, "Noted."]]
