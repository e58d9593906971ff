"""A capability for pydantic-ai."""

from asyncio import to_thread
from collections.abc import Awaitable, Callable
from copy import copy
from dataclasses import replace
from typing import Any, Self, Unpack

from pydantic_ai import (
    AgentRunResult,
    FunctionToolset,
    InstructionPart,
    ModelRequest,
    ModelResponse,
    RunContext,
    UserPromptPart,
)
from pydantic_ai.capabilities import AbstractCapability
from pydantic_ai.models import ModelRequestContext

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

    async def wrap_model_request(
        self,
        ctx: RunContext[Any],
        *,
        request_context: ModelRequestContext,
        handler: Callable[[ModelRequestContext], Awaitable[ModelResponse]],
    ) -> ModelResponse:
        """Only the request gets the context, so no saved history keeps it from `forget`."""
        if not (context := await to_thread(self._link.context, self._exchange)):
            return await handler(request_context)
        given = request_context.model_request_parameters
        parts = [*(given.instruction_parts or ()), InstructionPart(context, dynamic=True)]
        request_context.model_request_parameters = replace(given, instruction_parts=parts)
        try:
            return await handler(request_context)
        finally:
            # pydantic-ai notes in the history the instructions that it sent.
            for each in ctx.messages:
                if isinstance(each, ModelRequest) and context in (sent := each.instructions or ""):
                    each.instructions = sent.replace(context, "").strip() or None

    async def after_run(
        self, ctx: RunContext[Any], *, result: AgentRunResult[Any]
    ) -> AgentRunResult[Any]:
        self._exchange.add_replies(result.new_messages())
        await to_thread(self._link.remember, self._exchange, ctx.conversation_id)
        return result
