"""Claude.ai's export: a list of messages, which is a tree when they name their parents."""

from collections.abc import Iterator

from yester.formats import limits
from yester.formats.fields import Fields, fields_of, label_at, list_at
from yester.formats.marks import mark_pasted
from yester.formats.speech import message, spoken, timed
from yester.formats.times import read_time
from yester.formats.trees import branch
from yester.records.transcript import Message, Role, Session

_ROLES: dict[str | None, Role] = {"human": "user", "assistant": "assistant"}
_PIECE = limits.MESSAGE_CHARACTERS - 100
"""The most of an attachment that fits in one message, with its mark."""


def is_conversation(fields: Fields) -> bool:
    return "chat_messages" in fields


def read_conversation(fields: Fields) -> Session:
    messages = [fields_of(each, "a message") for each in list_at(fields, "chat_messages")]
    current = _current(messages, label_at(fields, "current_leaf_message_uuid"))
    said = (each for fields in current for each in (*_attached(fields), _said(fields)))
    start = read_time(fields.get("created_at"))
    former = next(iter(timed(map(_said, current), start)), None)
    return Session("claude-ai", label_at(fields, "uuid") or "", timed(said, start), former)


def _current(messages: list[Fields], leaf: str | None) -> list[Fields]:
    """A message follows the one before it, unless it names another or the first one's root."""
    nodes = {label_at(each, "uuid") or f"message {at}": each for at, each in enumerate(messages)}
    root = label_at(messages[0], "parent_message_uuid") if messages else None
    parents: dict[str, str | None] = {}
    previous = None
    for key, each in nodes.items():
        named = label_at(each, "parent_message_uuid")
        parents[key] = named if named and (named in nodes or named == root) else previous
        previous = key
    return [nodes[key] for key in branch(parents, leaf)]


def _said(fields: Fields) -> Message | None:
    if not (role := _ROLES.get(label_at(fields, "sender"))):
        return None
    text = spoken(fields.get("content")) or spoken(fields.get("text"))
    return message(role, text, fields.get("created_at"), label_at(fields, "uuid"))


def _attached(fields: Fields) -> Iterator[Message | None]:
    """Long pastes and the text of files, each as a turn of its own."""
    if label_at(fields, "sender") != "human" or not fields.get("attachments"):
        return
    uuid = label_at(fields, "uuid")
    for number, each in enumerate(list_at(fields, "attachments")):
        text = spoken(fields_of(each, "an attachment").get("extracted_content"))
        for at in range(0, len(text), _PIECE):
            own_id = uuid and f"{uuid}/{number}/{at}"
            yield message(
                "user", mark_pasted(text[at : at + _PIECE]), fields.get("created_at"), own_id
            )
