"""Run hooks for the OpenAI Agents SDK."""

import weakref
from asyncio import to_thread
from typing import Any, TypeVar, Unpack

from agents import (
    Agent,
    ModelBehaviorError,
    ModelResponse,
    RunContextWrapper,
    RunHooks,
    function_tool,
)

from yester.adapters.link import Exchange, Link, Options
from yester.adapters.tools import tools
from yester.api import Memory

Context = TypeVar("Context")


class Yester(RunHooks[Any]):
    """`Runner.run(yester.equip(agent), text, hooks=yester)`.

    A run's hooks follow it through handoffs, and stay out of agents that are called as tools,
    whose input a model wrote.
    """

    def __init__(
        self, memory: Memory, *, session_id: str | None = None, **options: Unpack[Options]
    ) -> None:
        self._link, self._session_id = Link(memory, **options), session_id
        self._exchanges: dict[int, Exchange] = {}

    def equip(self, agent: Agent[Context]) -> Agent[Context]:
        """A copy of the agent, with the tools and with what is recalled in its instructions."""

        async def instructions(context: RunContextWrapper[Context], _: Agent[Context]) -> str:
            own = await agent.get_system_prompt(context)
            recalled = await to_thread(self._link.context, self._exchange(context))
            return "\n\n".join(filter(None, (own, recalled)))

        reads = tools(lambda: self._link)
        added = [function_tool(each, failure_error_function=_for_the_model) for each in reads]
        return agent.clone(instructions=instructions, tools=[*agent.tools, *added])

    async def on_agent_start(self, context: RunContextWrapper[Any], agent: Agent[Any]) -> None:
        # Before a handoff can rewrite the input.
        self._exchange(context)

    async def on_llm_end(
        self, context: RunContextWrapper[Any], agent: Agent[Any], response: ModelResponse
    ) -> None:
        self._exchange(context).add_replies(response.output)

    async def on_agent_end(
        self, context: RunContextWrapper[Any], agent: Agent[Any], output: Any
    ) -> None:
        await to_thread(self._link.remember, self._exchange(context), self._session_id)

    def _exchange(self, context: RunContextWrapper[Any]) -> Exchange:
        # Hooks get copies of a run's context, which all share the one count of usage.
        run = id(context.usage)
        if run not in self._exchanges:
            self._exchanges[run] = Exchange.opened_by(context.turn_input)
            weakref.finalize(context.usage, self._exchanges.pop, run)
        return self._exchanges[run]


def _for_the_model(_: RunContextWrapper[Any], error: Exception) -> str:
    """Only its own bad arguments. By default a damaged store would be told to the model alone."""
    if isinstance(error, ModelBehaviorError):
        return f"Error: {error}"
    raise error
