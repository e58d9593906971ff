"""Name sessions and turns by what they are, so that reading them twice stores them once."""

from collections import Counter
from dataclasses import dataclass, replace
from datetime import UTC

from yester.ingest.redaction import redact
from yester.records.digests import digest
from yester.records.transcript import Message, Session

LIVE = "live"
"""The format of messages that a running agent adds."""


@dataclass(frozen=True, slots=True)
class Identified:
    """A redacted session, with its messages under their ids in the order said."""

    id: str
    format: str
    own_id: str
    messages: dict[str, Message]


def identify(session: Session) -> Identified:
    """Ids are hashes of redacted text, so a secret cannot be guessed from one."""
    messages = [_storable(message) for message in session.messages]
    opening = _content(messages[0])
    repeats: Counter[str] = Counter()
    named = {}
    for message in messages:
        key = _key(message, session.format, opening)
        named[digest(key, repeats[key])] = message
        repeats[key] += 1
    # A running agent sends its session piece by piece, so only the name that it gives can count.
    is_named_live = session.format == LIVE and session.own_id
    id_ = digest(session.format, session.own_id, "" if is_named_live else opening)
    return Identified(id_, session.format, _clean(session.own_id) or id_, named)


def _key(message: Message, format_: str, opening: str) -> str:
    if message.own_id:
        # A log may rewrite a message under its id. The new words must not be lost.
        return digest(format_, message.own_id, message.text)
    return _content(message) if message.said_at else digest(opening, _content(message))


def _content(message: Message) -> str:
    moment = message.said_at
    if moment and moment.tzinfo:
        moment = moment.astimezone(UTC)
    return digest(message.role, message.name, moment, message.text)


def _storable(message: Message) -> Message:
    return replace(message, text=_clean(message.text), name=message.name and _clean(message.name))


def _clean(text: str) -> str:
    # JSON can spell half a surrogate pair, which no store can hold.
    return redact(text.encode(errors="replace").decode())
