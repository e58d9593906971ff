"""Agents and runs of the OpenAI Agents SDK."""

import weakref
from asyncio import to_thread
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from datetime import UTC, datetime
from typing import Any, TypeVar, Unpack

from agents import (
    Agent,
    ItemHelpers,
    ModelBehaviorError,
    RunContextWrapper,
    Runner,
    RunResult,
    RunResultStreaming,
    RunState,
    TResponseInputItem,
    function_tool,
)

from yester.adapters.link import Exchange, Link, Options
from yester.adapters.tools import tools
from yester.api import Memory

Context = TypeVar("Context")
Input = str | list[TResponseInputItem] | RunState[Any]


class Yester:
    """`yester.run(yester.equip(agent), text)`, which takes the arguments of `Runner.run`.

    Hooks cannot do its work: the SDK calls the last of them before its guardrails have spoken.
    """

    def __init__(
        self, memory: Memory, *, session_id: str | None = None, **options: Unpack[Options]
    ) -> None:
        self._link, self._session_id = Link(memory, **options), session_id
        self._openings: dict[int, Exchange] = {}

    def equip(self, agent: Agent[Context]) -> Agent[Context]:
        """A copy of the agent, with the tools and with what is recalled in its instructions."""

        async def instructions(context: RunContextWrapper[Context], _: Agent[Context]) -> str:
            own = await agent.get_system_prompt(context)
            recalled = await to_thread(self._link.context, self._opening(context))
            return "\n\n".join(filter(None, (own, recalled)))

        reads = tools(lambda: self._link)
        added = [function_tool(each, failure_error_function=_for_the_model) for each in reads]
        return agent.clone(instructions=instructions, tools=[*agent.tools, *added])

    async def run(self, agent: Agent[Any], input: Input, **options: Any) -> RunResult:
        began = datetime.now(UTC)
        result = await Runner.run(agent, input, **options)
        await to_thread(self._remember, input, result, began)
        return result

    def run_sync(self, agent: Agent[Any], input: Input, **options: Any) -> RunResult:
        began = datetime.now(UTC)
        result = Runner.run_sync(agent, input, **options)
        self._remember(input, result, began)
        return result

    @asynccontextmanager
    async def run_streamed(
        self, agent: Agent[Any], input: Input, **options: Any
    ) -> AsyncIterator[RunResultStreaming]:
        """The block's end waits for the run, unless that was cancelled, and remembers it."""
        began = datetime.now(UTC)
        result = Runner.run_streamed(agent, input, **options)
        yield result
        if not result.is_complete:
            async for _ in result.stream_events():
                pass
        await to_thread(self._remember, input, result, began)

    def _remember(
        self, given: Input, result: RunResult | RunResultStreaming, began: datetime
    ) -> None:
        """A run that waits for approval has no output yet, and is remembered once it is resumed."""
        is_blocked = any(each.output.tripwire_triggered for each in result.input_guardrail_results)
        if is_blocked or result.final_output is None:
            return
        # A handoff may have rewritten the result's input.
        opening = result.input if isinstance(given, RunState) else given
        exchange = Exchange.opened_by(ItemHelpers.input_to_new_input_list(opening))
        exchange.began = began
        exchange.add_replies(item for each in result.raw_responses for item in each.output)
        self._link.remember(exchange, self._session_id)

    def _opening(self, context: RunContextWrapper[Any]) -> Exchange:
        # Copies of a run's context all share the one count of usage.
        run = id(context.usage)
        if run not in self._openings:
            self._openings[run] = Exchange.opened_by(context.turn_input)
            weakref.finalize(context.usage, self._openings.pop, run)
        return self._openings[run]


def _for_the_model(_: RunContextWrapper[Any], error: Exception) -> str:
    """Only its own bad arguments. By default a damaged store would be told to the model alone."""
    if isinstance(error, ModelBehaviorError):
        return f"Error: {error}"
    raise error
