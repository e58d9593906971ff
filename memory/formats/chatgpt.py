"""ChatGPT's export: each conversation is a tree of edits and regenerations."""

import re

from yester.formats.fields import Fields, fields_of, label_at, object_at
from yester.formats.speech import message, spoken, timed
from yester.formats.times import read_time
from yester.formats.trees import branch
from yester.records.transcript import Message, Role, Session

_ROLES: dict[str | None, Role] = {"user": "user", "assistant": "assistant"}
_HIDDEN = ("is_visually_hidden_from_conversation", "is_user_system_message")
# An entity's mark holds the name that the reader sees; other marks are citations and widgets.
_ENTITY = re.compile('\ue200entity\ue202\\["[^"\ue200]*", ?"([^"\ue200]*)"[^\ue200\ue201]*\ue201')
_MARKS = re.compile("\ue200[^\ue200\ue201]*\ue201|[\ue200-\ue2ff]|【\\d[\\d:]*†[^【】]*】")


def is_conversation(fields: Fields) -> bool:
    return "mapping" in fields and not fields.keys().isdisjoint(("current_node", "create_time"))


def read_conversation(fields: Fields) -> Session:
    own_id = label_at(fields, "conversation_id", "id") or ""
    if fields.get("is_do_not_remember"):
        return Session("chatgpt", own_id, ())
    nodes = {key: fields_of(node, "a node") for key, node in object_at(fields, "mapping").items()}
    parents = {key: label_at(node, "parent") for key, node in nodes.items()}
    path = branch(parents, label_at(fields, "current_node"))
    said = (_said(object_at(nodes[key], "message")) for key in path)
    return Session("chatgpt", own_id, timed(said, read_time(fields.get("create_time") or None)))


def _said(fields: Fields) -> Message | None:
    role = _ROLES.get(label_at(object_at(fields, "author"), "role"))
    content, metadata = object_at(fields, "content"), object_at(fields, "metadata")
    if (
        role is None
        or fields.get("recipient") not in (None, "all")
        or content.get("content_type") not in ("text", "multimodal_text")
        or any(metadata.get(flag) for flag in _HIDDEN)
    ):
        return None
    text = _MARKS.sub("", _ENTITY.sub(r"\1", spoken(content.get("parts"))))
    return message(role, text, fields.get("create_time") or None, label_at(fields, "id"))
