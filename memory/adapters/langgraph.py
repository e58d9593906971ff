"""Middleware for LangGraph's agents, which `langchain.agents.create_agent` builds."""

from asyncio import to_thread
from collections.abc import Awaitable, Callable
from datetime import UTC, datetime
from typing import Annotated, Any, NotRequired, TypedDict, Unpack, cast

from langchain.agents.middleware import AgentMiddleware, AgentState, ModelRequest, ModelResponse
from langchain.agents.middleware.types import PrivateStateAttr
from langchain_core.messages import AnyMessage, SystemMessage
from langchain_core.tools import tool
from langgraph.config import get_config
from langgraph.runtime import Runtime, get_runtime

from yester.adapters.link import Exchange, Link, Options, answered
from yester.adapters.tools import tools
from yester.api import Memory


class _Start(TypedDict):
    """Kept in the state, so that a run can be interrupted, and resumed by another process."""

    began: datetime
    heard: list[AnyMessage]
    last_id: str | None


class _State(AgentState[Any]):
    yester_start: NotRequired[Annotated[_Start | None, PrivateStateAttr]]


class Yester(AgentMiddleware[_State, Any, Any]):
    """`create_agent(model, middleware=[Yester(memory)])`. A thread is a session."""

    state_schema = _State

    def __init__(
        self, memory: Memory | Callable[[Runtime[Any]], Memory], **options: Unpack[Options]
    ) -> None:
        """In place of a memory, a function may choose one by each run's `runtime.context`."""
        self._memory, self._options = memory, options
        self.tools = [tool(each) for each in tools(self._link)]

    def before_agent(self, state: _State, runtime: Runtime[Any]) -> dict[str, Any]:
        messages = state["messages"]
        start = _Start(
            began=datetime.now(UTC),
            heard=messages[answered(messages) :],
            last_id=messages[-1].id if messages else None,
        )
        return {"yester_start": start}

    async def abefore_agent(self, state: _State, runtime: Runtime[Any]) -> dict[str, Any]:
        return self.before_agent(state, runtime)

    def wrap_model_call(
        self, request: ModelRequest[Any], handler: Callable[[ModelRequest[Any]], ModelResponse[Any]]
    ) -> ModelResponse[Any]:
        return handler(self._informed(request))

    async def awrap_model_call(
        self,
        request: ModelRequest[Any],
        handler: Callable[[ModelRequest[Any]], Awaitable[ModelResponse[Any]]],
    ) -> ModelResponse[Any]:
        return await handler(await to_thread(self._informed, request))

    def after_agent(self, state: _State, runtime: Runtime[Any]) -> dict[str, Any]:
        thread = get_config().get("configurable", {}).get("thread_id")
        self._link().remember(_exchange(state), None if thread is None else str(thread))
        return {"yester_start": None}

    async def aafter_agent(self, state: _State, runtime: Runtime[Any]) -> dict[str, Any]:
        return await to_thread(self.after_agent, state, runtime)

    def _link(self) -> Link:
        memory = self._memory(get_runtime()) if callable(self._memory) else self._memory
        return Link(memory, **self._options)

    def _informed(self, request: ModelRequest[Any]) -> ModelRequest[Any]:
        """Only the request gets the context, so no checkpoint keeps it."""
        if not (context := self._link().context(_exchange(cast(_State, request.state)))):
            return request
        system = request.system_message or SystemMessage("")
        content = (
            f"{system.content}\n\n{context}".lstrip()
            if isinstance(system.content, str)
            else [*system.content, {"type": "text", "text": context}]
        )
        return request.override(system_message=system.model_copy(update={"content": content}))


def _exchange(state: _State) -> Exchange:
    """Other middleware may have redacted the user's messages since, or summarised them away."""
    if not (start := state.get("yester_start")):
        return Exchange([], [])
    current = {each.id: each for each in state["messages"]}
    cut = list(current).index(start["last_id"]) + 1 if start["last_id"] in current else 0
    heard = {each.id: current.get(each.id, each) for each in start["heard"]}
    before = [each for each in state["messages"][:cut] if each.id not in heard]
    exchange = Exchange.of(before, heard.values())
    exchange.began = start["began"]
    exchange.add_replies(state["messages"][cut:])
    return exchange
