"""Messages of LangChain, the OpenAI Agents SDK and pydantic-ai, as OpenAI-style ones.

Each is known by its fields, as an object or as the dict that it is saved as, so that none of
those libraries is imported.
"""

from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, pairwise
from typing import Any

from yester.formats.fields import Fields

_LANGCHAIN_ROLES = {
    **dict.fromkeys(("human", "HumanMessageChunk"), "user"),
    **dict.fromkeys(("ai", "AIMessageChunk"), "assistant"),
    **dict.fromkeys(("system", "SystemMessageChunk", "remove"), "system"),
    **dict.fromkeys(("tool", "ToolMessageChunk", "function", "FunctionMessageChunk"), "tool"),
}
_TOOL_RESULTS = ("tool-return", "retry-prompt")


def plain_messages(messages: Iterable[object]) -> Iterator[object]:
    """One for each, so that an error can give its number. What is not known stays as it is."""
    for previous, message in pairwise(chain([None], messages)):
        yield _plain(message, previous)


def _plain(message: object, previous: object) -> object:
    # The Agents SDK wraps an item of the Responses API.
    message = _field(message, "raw_item") or message
    if isinstance(message, tuple) and len(message) == 2:
        return {"role": message[0], "content": message[1]}
    if _field(message, "role") is None:
        if _field(message, "kind") in ("request", "response"):
            return _from_pydantic_ai(message, previous)
        # LangChain's two ways to save a message put its fields one level down.
        body = _field(message, "data") or _field(message, "kwargs") or message
        kind = _field(body, "type")
        if isinstance(kind, str) and kind in _LANGCHAIN_ROLES and _has(body, "content"):
            return _from_langchain(body, _LANGCHAIN_ROLES[kind])
    dump = getattr(message, "model_dump", None)
    return dump(warnings=False) if callable(dump) else message


def _from_langchain(message: object, role: str) -> Fields:
    # Middleware marks what it writes in the user's name, such as a summary of the history.
    if _has(_field(message, "additional_kwargs"), "lc_source"):
        return {"role": "system"}
    # An agent signs its replies, and a turn with a name is taken for a person's.
    name = _field(message, "name") if role == "user" else None
    return {"role": role, "content": _field(message, "content"), "name": name}


def _from_pydantic_ai(message: object, previous: object) -> Fields:
    parts = _listed(_field(message, "parts"))
    if _field(message, "kind") == "response":
        texts = [_words(part) for part in _of_kind(parts, "text", "speech")]
        return {"role": "assistant", "content": texts, "timestamp": _field(message, "timestamp")}
    prompts, results = _of_kind(parts, "user-prompt", "speech"), _of_kind(parts, *_TOOL_RESULTS)
    if results:
        # A tool's extra content is a "user prompt" too. The user's own starts a run, and is last.
        starts_run = previous and _field(previous, "run_id") != _field(message, "run_id")
        prompts = prompts[-1:] if starts_run else []
    if not prompts:
        return {"role": "tool" if results else "system"}
    texts = [text for part in prompts for text in prompt_texts(_words(part))]
    return {"role": "user", "content": texts, "timestamp": _field(prompts[0], "timestamp")}


def prompt_texts(prompt: object) -> list[str]:
    """The words of a pydantic-ai prompt, which may also hold files and marks."""
    texts = (
        _field(each, "content") if _field(each, "kind") == "text-content" else each
        for each in _listed(prompt)
    )
    return [text for text in texts if isinstance(text, str)]


def _words(part: object) -> object:
    return _field(part, "transcript") or _field(part, "content")


def _of_kind(parts: list[object], *kinds: str) -> list[object]:
    return [part for part in parts if _field(part, "part_kind") in kinds]


def _listed(value: object) -> list[object]:
    return list(value) if isinstance(value, list | tuple) else [value]


def _has(value: object, name: str) -> bool:
    return _field(value, name) is not None


def _field(value: object, name: str) -> Any:
    return value.get(name) if isinstance(value, Mapping) else getattr(value, name, None)
