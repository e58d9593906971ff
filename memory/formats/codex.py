"""Codex CLI's rollouts, which tell each message twice: as an event, and as the model saw it."""

from collections import Counter
from dataclasses import dataclass, replace
from datetime import datetime

from yester.formats.fields import Fields, label_at, object_at
from yester.formats.speech import OPENINGS, message, spoken, timed
from yester.formats.times import read_time
from yester.records.transcript import Message, Role, Session

FORMAT = "codex"
_ENVELOPES = ("session_meta", "response_item", "event_msg", "turn_context", "compacted")
_EVENTS: dict[str | None, Role] = {"user_message": "user", "agent_message": "assistant"}
_ITEMS: dict[str | None, Role] = {"user": "user", "assistant": "assistant"}
_IDE_OPENING, _IDE_REQUEST = "# Context from my IDE setup", "## My request for Codex:"


def is_line(fields: Fields) -> bool:
    return (fields.get("type") in _ENVELOPES and "payload" in fields) or _is_bare_header(fields)


def _is_bare_header(fields: Fields) -> bool:
    """The oldest files have no envelopes."""
    return {"id", "timestamp"} <= fields.keys() <= {"id", "timestamp", "instructions", "git"}


@dataclass(slots=True)
class _Told:
    said: Message
    as_event: bool
    twice: bool = False


class CodexLog:
    def __init__(self) -> None:
        self.own_id = self.origin = ""
        self.start: datetime | None = None
        self.is_subagent = self.has_events = False
        self.told: list[_Told] = []

    def add(self, fields: Fields) -> None:
        payload = object_at(fields, "payload") if "payload" in fields else fields
        kind, time = label_at(payload, "type"), fields.get("timestamp")
        if fields.get("type") == "session_meta" or _is_bare_header(fields):
            self._open(payload)
        elif kind in _EVENTS:
            self._tell(_EVENTS[kind], payload.get("message"), time, as_event=True)
        elif kind == "message" and (role := _ITEMS.get(label_at(payload, "role"))):
            self._tell(role, payload.get("content"), time, as_event=False)
        elif kind == "thread_rolled_back" and isinstance(turns := payload.get("num_turns"), int):
            self._roll_back(turns)

    def sessions(self) -> list[Session]:
        said = [] if self.is_subagent else self._named(self._not_injected())
        return [Session(FORMAT, self.own_id, timed(said, self.start))]

    def _open(self, meta: Fields) -> None:
        """A fork starts with its own header, then copies its parent's log, header and all."""
        self.origin = label_at(meta, "forked_from_id", "id") or self.origin
        if not self.own_id:
            self.own_id = label_at(meta, "id") or ""
            self.is_subagent = (
                isinstance(source := meta.get("source"), dict) and "subagent" in source
            )
            self.start = read_time(meta.get("timestamp"))

    def _tell(self, role: Role, content: object, time: object, *, as_event: bool) -> None:
        text = _request(spoken(content, OPENINGS[FORMAT])) if role == "user" else spoken(content)
        if not (said := message(role, text, time)):
            return
        self.has_events |= as_event and role == "user"
        last = self.told[-1] if self.told else None
        if last and not last.twice and last.as_event != as_event and _same(last.said, said):
            last.twice = True
        else:
            self.told.append(_Told(said, as_event))

    def _roll_back(self, turns: int) -> None:
        while turns > 0 and self.told:
            told = self.told.pop()
            turns -= _is_typed(told) if self.has_events else told.said.role == "user"

    def _not_injected(self) -> list[_Told]:
        """What a person types is always an event too, though the last may be yet to come."""
        typed = [at for at, told in enumerate(self.told) if _is_typed(told)]
        return [
            told
            for at, told in enumerate(self.told)
            if told.said.role == "assistant" or _is_typed(told) or not typed or at > typed[-1]
        ]

    def _named(self, tellings: list[_Told]) -> list[Message]:
        """Ids that a fork's copies share, since the copies get new times."""
        repeats = Counter[tuple[Role, str]]()
        named = []
        for said in (told.said for told in tellings):
            repeats[said.role, said.text] += 1
            own_id = f"{self.origin}/{said.role}/{repeats[said.role, said.text]}"
            named.append(replace(said, own_id=own_id) if self.origin else said)
        return named


def _is_typed(told: _Told) -> bool:
    return told.said.role == "user" and (told.as_event or told.twice)


def _same(one: Message, other: Message) -> bool:
    """A reply's event may lack markup that the model wrote."""
    return one.role == other.role and (one.role == "assistant" or one.text == other.text)


def _request(text: str) -> str:
    return (text.partition(_IDE_REQUEST)[2] if text.startswith(_IDE_OPENING) else text).strip()
