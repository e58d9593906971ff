"""A capability for pydantic-ai."""

from asyncio import to_thread
from collections.abc import Awaitable, Callable
from copy import copy
from typing import Any, Self, Unpack

from pydantic_ai import AgentRunResult, FunctionToolset, ModelRequest, RunContext, UserPromptPart
from pydantic_ai.capabilities import AbstractCapability

from yester.adapters.link import Exchange, Link, Options
from yester.adapters.tools import tools
from yester.api import Memory


class Yester(AbstractCapability[Any]):
    """`Agent(model, capabilities=[Yester(memory)])`. A conversation is a session."""

    def __init__(self, memory: Memory, **options: Unpack[Options]) -> None:
        self._link = Link(memory, **options)
        self._exchange = Exchange([], [])

    async def for_run(self, ctx: RunContext[Any]) -> Self:
        own = copy(self)
        prompt = [ModelRequest([UserPromptPart(ctx.prompt)])] if ctx.prompt is not None else []
        own._exchange = Exchange.opened_by([*ctx.messages, *prompt])
        return own

    def get_toolset(self) -> FunctionToolset[Any]:
        return FunctionToolset(tools(lambda: self._link))

    def get_instructions(self) -> Callable[[], Awaitable[str]]:
        async def recalled() -> str:
            return await to_thread(self._link.context, self._exchange)

        return recalled

    async def after_run(
        self, ctx: RunContext[Any], *, result: AgentRunResult[Any]
    ) -> AgentRunResult[Any]:
        self._exchange.add_replies(result.new_messages())
        await to_thread(self._link.remember, self._exchange, ctx.conversation_id)
        return result
