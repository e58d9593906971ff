"""A model's part played from files: its requests are saved, and its replies are read back."""

import json
from codecs import BOM_UTF8
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

from pydantic import BaseModel, JsonValue, ValidationError

from yester.errors import InputError
from yester.models.requests import AWAITED, Parsed, Reply, ReplyAwaitedError, Request, text_of
from yester.models.tokens import estimate_tokens
from yester.records.digests import digest

_HOW_TO_ANSWER = (
    "Tasks come first, then requests. Answer each request by itself, from its input and its task's "
    'instructions alone. Write one line of JSON for each: {"key": KEY, "reply": REPLY}, where '
    "REPLY is an object that fits the task's schema."
)


class _Line(BaseModel):
    key: str
    reply: dict[str, JsonValue]


class Replay:
    """A relay that never sends. Of two replies with one key, the later counts."""

    def __init__(self, paths: Iterable[Path]) -> None:
        self._replies = {line.key: line.reply for path in paths for line in _read_lines(path)}
        self.lacking: dict[str, Request[Any]] = {}
        self.unfit: dict[str, str] = {}
        """For each reply that does not fit its schema, what is wrong with it."""

    def __call__(self, request: Request[Parsed], _: Callable[[], Reply[Parsed]]) -> Reply[Parsed]:
        key = request.key
        if key in self._replies:
            text = json.dumps(self._replies[key], ensure_ascii=False, separators=(",", ":"))
            try:
                parsed = request.response_model.model_validate_json(text)
            except ValidationError as error:
                self.unfit[key] = _problems(error)
            else:
                read = estimate_tokens(request.text + request.schema)
                return Reply(parsed, read, estimate_tokens(text))
        self.lacking[key] = request
        raise ReplyAwaitedError(AWAITED)

    def save_requests(self, path: Path) -> None:
        """Those that lack a reply, by task and then by key, an order that tells nothing."""
        tasks, requests = {}, []
        for key, request in self.lacking.items():
            instructions = text_of([m for m in request.messages if m["role"] == "system"])
            task = f"{request.response_model.__name__}-{digest(instructions, request.schema)[:6]}"
            schema = json.loads(request.schema)
            tasks[task] = {"task": task, "instructions": instructions, "schema": schema}
            given = text_of([m for m in request.messages if m["role"] != "system"])
            note = {"last_reply_was_unfit": self.unfit[key]} if key in self.unfit else {}
            requests.append({"key": key, "task": task, "input": given, **note})
        requests.sort(key=lambda each: (each["task"], each["key"]))
        lines = [{"how_to_answer": _HOW_TO_ANSWER}, *map(tasks.get, sorted(tasks)), *requests]
        path.touch(0o600)
        with path.open("w", encoding="utf-8", errors="replace") as out:
            for line in lines if requests else ():
                out.write(json.dumps(line, ensure_ascii=False) + "\n")


def _read_lines(path: Path) -> Iterator[_Line]:
    for file in sorted(path.glob("*.jsonl")) if path.is_dir() else [path]:
        for number, line in enumerate(file.read_bytes().removeprefix(BOM_UTF8).splitlines(), 1):
            try:
                if line.strip():
                    yield _Line.model_validate_json(line)
            except ValidationError as error:
                raise InputError(
                    f'{file}, line {number}: not {{"key": ..., "reply": {{...}}}} '
                    f"({_problems(error)})."
                ) from None


def _problems(error: ValidationError) -> str:
    return "; ".join(
        f"{'.'.join(map(str, each['loc']))}: {each['msg']} ({each['type']})".removeprefix(": ")
        for each in error.errors()
    )
