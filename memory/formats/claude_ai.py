"""Claude.ai's export: a list of messages, which is a tree when they name their parents."""

from yester.formats.fields import Fields, fields_of, label_at, list_at
from yester.formats.speech import message, spoken, timed
from yester.formats.times import read_time
from yester.formats.trees import branch
from yester.records.transcript import Message, Role, Session

_ROLES: dict[str | None, Role] = {"human": "user", "assistant": "assistant"}


def is_conversation(fields: Fields) -> bool:
    return "chat_messages" in fields


def read_conversation(fields: Fields) -> Session:
    messages = [fields_of(each, "a message") for each in list_at(fields, "chat_messages")]
    said = map(_said, _current(messages, label_at(fields, "current_leaf_message_uuid")))
    start = read_time(fields.get("created_at"))
    return Session("claude-ai", label_at(fields, "uuid") or "", timed(said, start))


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
