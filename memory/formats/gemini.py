"""Gemini CLI's sessions: one JSON object, or a header line followed by messages and updates."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime
from itertools import takewhile

from yester.errors import InputError
from yester.formats.fields import Fields, fields_of, label_at, list_at, object_at
from yester.formats.marks import GEMINI_SHELL
from yester.formats.speech import OPENINGS, message, spoken, timed
from yester.formats.times import read_time
from yester.formats.work import work_in
from yester.records.transcript import Message, Role, Session

FORMAT = "gemini-cli"
_FILE_CONTENT = "--- Content from referenced files ---"
_AFTER_SUMMARY = "Got it. Thanks for the additional context!"


def is_header(fields: Fields) -> bool:
    return "sessionId" in fields and ("startTime" in fields or "projectHash" in fields)


class GeminiLog:
    def __init__(self) -> None:
        self.earlier: list[Session] = []
        self.own_id = ""
        self.start: datetime | None = None
        self.is_subagent = False
        self.said: dict[str, Message | None] = {}
        self.originals: dict[str, str] = {}
        """By the id of a message that was only logged again."""
        self.work: dict[str, list[Message]] = {}
        """By the id of the message whose tools did it."""

    def add(self, fields: Fields) -> None:
        if "$rewindTo" in fields:
            self._rewind(label_at(fields, "$rewindTo"))
        elif "$set" in fields:
            self._update(object_at(fields, "$set"))
        elif "$patch" in fields:
            self._patch(object_at(fields, "$patch"))
        elif is_header(fields):
            self._open(fields)
        else:
            self._add_message(fields)

    def sessions(self) -> list[Session]:
        return [*self.earlier, self._session()]

    def _session(self) -> Session:
        once = (
            each
            for id_, said in self.said.items()
            if id_ not in self.originals
            for each in (said, *self.work.get(id_, ()))
        )
        logged = timed([] if self.is_subagent else once, self.start)
        said = tuple(each for each in logged if not _is_stock(each))
        return Session(FORMAT, self.own_id, said, logged[0] if said else None)

    def _open(self, header: Fields) -> None:
        own_id = label_at(header, "sessionId") or ""
        if self.said and own_id != self.own_id:
            self.earlier.append(self._session())
            self.said, self.originals, self.work = {}, {}, {}
        self.own_id, self.is_subagent = own_id, header.get("kind") == "subagent"
        self.start = read_time(header.get("startTime"))
        self._update(header)

    def _update(self, fields: Fields) -> None:
        faults = []
        for number, value in enumerate(list_at(fields, "messages") if "messages" in fields else []):
            try:
                self._add_message(fields_of(value, "it"))
            except InputError as error:
                faults.append(f"message {number + 1}: {error}")
        if faults:
            raise InputError(faults[0])

    def _add_message(self, fields: Fields) -> None:
        """A repeated id replaces the earlier message, in its place."""
        own_id = label_at(fields, "id")
        key = own_id or f"message {len(self.said)}"
        self.said[key], self.work[key] = _said(fields, own_id), list(_work(fields))

    def _rewind(self, target: str | None) -> None:
        """The target goes too."""
        while target in self.said:
            id_, _ = self.said.popitem()
            if (original := self.originals.pop(id_, None)) in self.said:
                self.said[original] = None

    def _patch(self, patch: Fields) -> None:
        """Compression logs the turns that it keeps again, then removes all the earlier ones.

        Those were said all the same, so it is the copies that go.
        """
        named = map(str, list_at(patch, "removeIds") if patch.get("removeIds") else [])
        removed = dict.fromkeys(id_ for id_ in named if id_ in self.said)
        ids_of: dict[tuple[Role, str], list[str]] = defaultdict(list)
        for id_ in removed:
            if said := self.said[id_]:
                ids_of[said.role, said.text].append(self.originals.get(id_, id_))
        for id_ in takewhile(lambda id_: ids_of and id_ not in removed, reversed(self.said)):
            if (said := self.said[id_]) and (earlier := ids_of.get((said.role, said.text))):
                self.originals[id_] = earlier.pop()


def _is_stock(said: Message) -> bool:
    """What the program writes in the name of the user, or of the model."""
    return (
        said.text.startswith(GEMINI_SHELL) if said.role == "user" else said.text == _AFTER_SUMMARY
    )


def _work(fields: Fields) -> Iterator[Message]:
    calls = fields.get("toolCalls")
    for call in calls if isinstance(calls, list) else ():
        match call:
            case {
                "args": {"command": str(command)},
                "result": [{"functionResponse": {"response": {"output": str(output)}}}, *_],
            }:
                yield from work_in(command, output, call.get("timestamp"))


def _said(fields: Fields, own_id: str | None) -> Message | None:
    kind, time = fields.get("type"), fields.get("timestamp")
    if kind == "gemini":
        return message("assistant", spoken(fields.get("content")), time, own_id)
    if kind != "user":
        return None
    text = spoken(fields.get("displayContent") or fields.get("content"), OPENINGS[FORMAT])
    typed, attached, _ = text.partition(_FILE_CONTENT)
    return message("user", typed.rstrip() if attached else text, time, own_id)
