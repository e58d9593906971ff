"""Gemini CLI's sessions: one JSON object, or a header line followed by messages and updates."""

from datetime import datetime

from yester.errors import InputError
from yester.formats.fields import Fields, fields_of, label_at, list_at, object_at
from yester.formats.speech import OPENINGS, message, spoken, timed
from yester.formats.times import read_time
from yester.records.transcript import Message, Session

FORMAT = "gemini-cli"
_FILE_CONTENT = "--- Content from referenced files ---"


def is_header(fields: Fields) -> bool:
    return "sessionId" in fields and ("startTime" in fields or "projectHash" in fields)


class GeminiLog:
    def __init__(self) -> None:
        self.earlier: list[Session] = []
        self.own_id = ""
        self.start: datetime | None = None
        self.is_subagent = False
        self.said: dict[str, Message | None] = {}

    def add(self, fields: Fields) -> None:
        if "$rewindTo" in fields:
            self._rewind(label_at(fields, "$rewindTo"))
        elif "$set" in fields:
            self._update(object_at(fields, "$set"))
        elif is_header(fields):
            self._open(fields)
        else:
            self._add_message(fields)

    def sessions(self) -> list[Session]:
        return [*self.earlier, self._session()]

    def _session(self) -> Session:
        said = [] if self.is_subagent else self.said.values()
        return Session(FORMAT, self.own_id, timed(said, self.start))

    def _open(self, header: Fields) -> None:
        own_id = label_at(header, "sessionId") or ""
        if self.said and own_id != self.own_id:
            self.earlier.append(self._session())
            self.said = {}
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
        self.said[own_id or f"message {len(self.said)}"] = _said(fields, own_id)

    def _rewind(self, target: str | None) -> None:
        """The target goes too."""
        while target in self.said:
            self.said.popitem()


def _said(fields: Fields, own_id: str | None) -> Message | None:
    kind, time = fields.get("type"), fields.get("timestamp")
    if kind == "gemini":
        return message("assistant", spoken(fields.get("content")), time, own_id)
    if kind != "user":
        return None
    text = spoken(fields.get("displayContent") or fields.get("content"), OPENINGS[FORMAT])
    typed, attached, _ = text.partition(_FILE_CONTENT)
    return message("user", typed.rstrip() if attached else text, time, own_id)
