"""Codex CLI's rollouts, which tell each message twice: as an event, and as the model saw it."""

import json
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime

from yester.formats.fields import Fields, label_at, object_at
from yester.formats.labels import project_of
from yester.formats.speech import OPENINGS, message, spoken, text_blocks, timed
from yester.formats.times import read_time
from yester.formats.work import work_in
from yester.records.transcript import Message, Role, Session

FORMAT = "codex"
_ENVELOPES = ("session_meta", "response_item", "event_msg", "turn_context", "compacted")
_EVENTS: dict[str | None, Role] = {"user_message": "user", "agent_message": "assistant"}
_ITEMS: dict[str | None, Role] = {"user": "user", "assistant": "assistant"}
_SEEN_BY_MODEL = "message"
_EVERY_STREAM = ("event", "item_completed", _SEEN_BY_MODEL)
"""No later line is another telling of what these have told."""
_IDE_OPENING, _IDE_REQUEST = "# Context from my IDE setup", "## My request for Codex:"


def is_line(fields: Fields) -> bool:
    return (fields.get("type") in _ENVELOPES and "payload" in fields) or _is_bare_header(fields)


def _is_bare_header(fields: Fields) -> bool:
    """The oldest files have no envelopes."""
    return {"id", "timestamp"} <= fields.keys() <= {"id", "timestamp", "instructions", "git"}


@dataclass(slots=True)
class _Told:
    said: Message
    streams: set[str]
    """The kinds of line that told it."""


class CodexLog:
    def __init__(self) -> None:
        self.own_id = self.origin = ""
        self.start: datetime | None = None
        self.project: str | None = None
        self.is_subagent = self.is_paginated = self.has_events = False
        self.told: list[_Told] = []
        self.branch: str | None = None
        self.commands: dict[str | None, str] = {}

    def add(self, fields: Fields) -> None:
        payload = object_at(fields, "payload") if "payload" in fields else fields
        kind, time = label_at(payload, "type"), fields.get("timestamp")
        if fields.get("type") == "session_meta" or _is_bare_header(fields):
            self._open(payload)
        elif kind in _EVENTS:
            self._tell(_EVENTS[kind], payload.get("message"), time, "event")
        elif kind == "item_completed":
            if (item := object_at(payload, "item")).get("type") == "UserMessage":
                self._tell("user", item.get("content"), time, kind)
        elif kind == _SEEN_BY_MODEL and (role := _ITEMS.get(label_at(payload, "role"))):
            self._tell(role, _own_content(payload), time, kind)
        elif kind == "thread_rolled_back" and isinstance(turns := payload.get("num_turns"), int):
            self._roll_back(turns)
        elif kind in ("function_call", "function_call_output"):
            self._follow_call(payload, time)

    def sessions(self) -> list[Session]:
        said = [] if self.is_subagent else self._named(self._not_injected())
        return [Session(FORMAT, self.own_id, timed(said, self.start), project=self.project)]

    def _open(self, meta: Fields) -> None:
        """An older fork starts with its own header, then copies its parent's log, header and all.

        A file with a `history_base` copies nothing, so it shares no turn with another.
        """
        self.origin = label_at(meta, "forked_from_id", "id") or self.origin
        if base := object_at(meta, "history_base"):
            parts = (meta.get("id"), base.get("end_ordinal_exclusive"), meta.get("timestamp"))
            self.origin = "/".join(map(str, parts))
        if not self.own_id:
            self.is_paginated = meta.get("history_mode") == "paginated"
            self.own_id = label_at(meta, "id") or ""
            self.is_subagent = (
                isinstance(source := meta.get("source"), dict) and "subagent" in source
            )
            self.project = project_of(meta.get("cwd"))
            self.branch = label_at(object_at(meta, "git"), "branch")
            self.start = read_time(meta.get("timestamp"))

    def _tell(self, role: Role, content: object, time: object, stream: str) -> None:
        text = _request(spoken(content, OPENINGS[FORMAT])) if role == "user" else spoken(content)
        if not (said := message(role, text, time)):
            return
        self.has_events |= stream != _SEEN_BY_MODEL and role == "user"
        last = self.told[-1] if self.told else None
        if last and stream not in last.streams and _same(last.said, said):
            last.streams.add(stream)
        else:
            self.told.append(_Told(said, {stream}))

    def _follow_call(self, payload: Fields, time: object) -> None:
        id_ = label_at(payload, "call_id")
        match _decoded(payload.get("arguments")):
            case {"command": str(command)} | {"cmd": str(command)}:
                self.commands[id_] = command
            case {"command": list(words)}:
                self.commands[id_] = " ".join(map(str, words))
            case None if self.told and id_ in self.commands:
                output = _decoded(payload.get("output"))
                text = output.get("output") if isinstance(output, dict) else payload.get("output")
                shown = "\n".join(text_blocks(text))
                work = work_in(self.commands.pop(id_), shown, time, self.branch)
                self.told += (_Told(each, set(_EVERY_STREAM)) for each in work)

    def _roll_back(self, turns: int) -> None:
        while turns > 0 and self.told:
            told = self.told.pop()
            turns -= _is_typed(told) if self.has_events else told.said.role == "user"

    def _not_injected(self) -> list[_Told]:
        """What a person types is always an event too, though the last may be yet to come."""
        typed = [at for at, told in enumerate(self.told) if _is_typed(told)]
        unsure = len(self.told) if self.is_paginated else max(typed, default=0)
        return [
            told
            for at, told in enumerate(self.told)
            if told.said.role == "assistant" or _is_typed(told) or not typed or at > unsure
        ]

    def _named(self, tellings: list[_Told]) -> list[Message]:
        """Ids that a fork's copies share, since the copies get new times."""
        repeats = Counter[tuple[Role, str]]()
        named = []
        for said in (told.said for told in tellings):
            repeats[said.role, said.text] += 1
            own_id = f"{self.origin}/{said.role}/{repeats[said.role, said.text]}"
            named.append(replace(said, own_id=own_id) if self.origin and not said.work else said)
        return named


def _decoded(value: object) -> object:
    """A call's arguments, and in older logs its output, are JSON inside a string."""
    if isinstance(value, str):
        with suppress(ValueError, RecursionError):
            return json.loads(value)
    return None


def _is_typed(told: _Told) -> bool:
    return told.said.role == "user" and told.streams != {_SEEN_BY_MODEL}


def _own_content(payload: Fields) -> object:
    """Newer logs say where each block of a user's message came from."""
    content = payload.get("content")
    kinds = object_at(payload, "internal_chat_message_metadata_passthrough").get(
        "content_item_kinds"
    )
    if payload.get("role") != "user" or not (isinstance(content, list) and isinstance(kinds, list)):
        return content
    others = {at for at, kind in enumerate(kinds) if not str(kind).startswith("user.")}
    return [block for at, block in enumerate(content) if at not in others]


def _same(one: Message, other: Message) -> bool:
    """A reply's event may lack markup that the model wrote."""
    return one.role == other.role and (one.role == "assistant" or one.text == other.text)


def _request(text: str) -> str:
    return (text.partition(_IDE_REQUEST)[2] if text.startswith(_IDE_OPENING) else text).strip()
