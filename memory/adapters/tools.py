"""The tools that an agent gets. None writes: its words would pass for the user's."""

from collections.abc import Callable
from functools import wraps
from typing import ParamSpec

from yester.adapters.link import Link
from yester.errors import InputError, NotFoundError
from yester.query.fences import fenced, one_line

Arguments = ParamSpec("Arguments")

_PAGE = 30
_NOTHING = "Nothing is remembered yet."


def tools(link: Callable[[], Link]) -> list[Callable[..., str]]:
    """Plain functions, from whose signatures and docstrings each library makes its own tools."""

    def tool(read: Callable[Arguments, str]) -> Callable[Arguments, str]:
        @wraps(read)
        def answer(*args: Arguments.args, **kwargs: Arguments.kwargs) -> str:
            try:
                return _NOTHING if link().memory.is_unused else read(*args, **kwargs)
            except (InputError, NotFoundError) as error:
                # The model can mend its arguments. A fault of the store is the program's to see.
                return f"Error: {error}"

        return answer

    @tool
    def memory_ask(question: str) -> str:
        """Compute an answer about time from the user's earlier conversations.

        It knows when, which came first, how long ago, how many times, and a value on a date.
        Never work out dates yourself. If the answer is unknown, try memory_recall.
        """
        return fenced(link().memory.ask(question, **link().only).text)

    @tool
    def memory_recall(question: str) -> str:
        """Find what was said in the user's earlier conversations, on any subject."""
        return link().memory.recall(question, budget=link().budget, **link().only).text

    @tool
    def memory_timeline(
        since: str | None = None,
        until: str | None = None,
        about: str | None = None,
        offset: int = 0,
    ) -> str:
        """List the user's events and plans, the latest first.

        `since` and `until` are dates, or words such as "last May".
        `about` is words that each event must have.
        """
        events = link().memory.timeline(
            since=since,
            until=until,
            about=about,
            limit=_PAGE + 1,
            offset=offset,
            newest_first=True,
            **link().only,
        )
        lines = [
            one_line(f"{each.span}: {each.subject} {each.predicate} ({each.status}, id {each.id})")
            for each in events[:_PAGE]
        ]
        more = [f"More follow at offset {offset + _PAGE}."] if events[_PAGE:] else []
        return fenced("\n".join([*lines, *more])) if lines else "No events."

    @tool
    def memory_source(id: str) -> str:
        """Read the conversation around an event or a fact, by the id that another tool gave."""
        return link().memory.source(id).text

    return [memory_ask, memory_recall, memory_timeline, memory_source]
