"""The native format, and the OpenAI-style message lists that it is made of."""

from collections.abc import Iterable, Mapping
from datetime import date

from yester.errors import InputError
from yester.formats.fields import Fields, fields_of, first_at, label_at, list_at
from yester.formats.frameworks import plain_messages
from yester.formats.labels import read_metadata, read_project
from yester.formats.speech import message, spoken, timed
from yester.formats.times import read_time
from yester.records.transcript import Message, Role, Session

ROLES: dict[str, Role | None] = {
    **dict.fromkeys(("user", "human"), "user"),
    **dict.fromkeys(("assistant", "ai", "model"), "assistant"),
    **dict.fromkeys(("system", "developer", "tool", "function")),
}
_TIME_KEYS = ("timestamp", "created_at", "said_at")
_CALL_KEYS = ("tool_calls", "function_call", "refusal", "audio")


def read_messages(
    messages: Iterable[object], said_at: date | str | None = None
) -> tuple[Message, ...]:
    """What the user and the assistant said. `said_at` dates messages that have no `timestamp`."""
    if isinstance(messages, str | bytes | Mapping) or not isinstance(messages, Iterable):
        raise InputError('messages must be a list such as [{"role": "user", "content": "Hi"}]')
    start = read_time(said_at)
    numbered = enumerate(plain_messages(messages), 1)
    return timed((_numbered(number, each) for number, each in numbered), start)


def _numbered(number: int, value: object) -> Message | None:
    try:
        return _read_message(dict(value) if isinstance(value, Mapping) else value)
    except InputError as error:
        raise InputError(f"message {number}: {error}") from None


def _read_message(value: object) -> Message | None:
    fields = _lower_keys(fields_of(value, "it"))
    if _is_other_item(fields):
        return None
    if (label := (label_at(fields, "role") or "").lower()) not in ROLES:
        raise InputError("`role` must be user, assistant, system, developer or tool")
    if (role := ROLES[label]) is None:
        return None
    if not any(key in fields for key in ("content", *_CALL_KEYS)):
        raise InputError("it has no `content`")
    text = spoken(fields.get("content"))
    return message(role, text, first_at(fields, *_TIME_KEYS), name=label_at(fields, "name"))


def _is_other_item(fields: Fields) -> bool:
    """The Responses API lists calls, reasoning and ever new kinds of item among the messages."""
    if {"role", "content"} <= fields.keys():
        return False
    kind = (label_at(fields, "type") or "message").lower()
    return kind != "message" and kind not in ROLES


def _lower_keys(fields: Fields) -> Fields:
    return {str(key).strip().lower(): value for key, value in fields.items()}


def is_session(fields: Fields) -> bool:
    return "messages" in _lower_keys(fields)


def is_message(value: object) -> bool:
    return isinstance(value, dict) and {"role", "content"} <= _lower_keys(value).keys()


def read_session(fields: Fields) -> Session:
    fields = _lower_keys(fields)
    start = read_time(first_at(fields, "started_at", *_TIME_KEYS))
    messages = read_messages(list_at(fields, "messages"), start)
    # Other programs' files have fields of these names in other shapes, which are not ours.
    project, metadata = fields.get("project"), fields.get("metadata")
    return Session(
        "native",
        label_at(fields, "id", "session_id") or "",
        messages,
        project=read_project(project.strip() or None) if isinstance(project, str) else None,
        metadata=read_metadata(metadata) if isinstance(metadata, dict) else None,
    )


def read_list(messages: list[Fields]) -> Session:
    """A bare list has no id, so its first turn alone identifies it, under any file name."""
    return Session("openai", "", read_messages(messages))


class MessageLog:
    """A file whose records are the messages of one conversation."""

    def __init__(self) -> None:
        self.messages: list[Message | None] = []

    def add(self, fields: Fields) -> None:
        self.messages.append(_read_message(fields))

    def sessions(self) -> list[Session]:
        return [Session("openai", "", timed(self.messages, None))]
