"""Sessions as read, redacted and named. `placing` decides which of their turns are new.

An id is a hash of redacted text, so no secret can be guessed from one. It is only a first way to
know a turn again: `wording` knows it under other rules too.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime, time
from zoneinfo import ZoneInfo

from yester.ingest import format1, redaction
from yester.ingest.echoes import redacted_in_turn
from yester.ingest.metadata import without_secrets
from yester.ingest.wording import Wording
from yester.records.digests import digest
from yester.records.transcript import Message, Session, Turn
from yester.records.within import is_same_project
from yester.store.turns import in_zone

LIVE = "live"
"""The format of messages that a running agent adds."""
_LONGEST_COMMONPLACE = 12
"""In bytes: "Hi", "yes please" and "good morning" say nothing of which chat they are from."""


@dataclass(frozen=True, slots=True)
class Identified:
    """A redacted session, with its messages under their ids in the order said."""

    id: str
    format: str
    own_id: str
    messages: dict[str, Message]
    given: Session
    project: str | None
    metadata: str | None
    is_for_labels: bool = False
    """It was read for its project and metadata alone, and adds no turn."""


@dataclass(frozen=True, slots=True, eq=False)
class Said:
    """A redacted message, with all by which it may be known again."""

    id: str
    message: Message
    wording: Wording
    moment: datetime | None
    ids: frozenset[str]

    @property
    def is_timed(self) -> bool:
        return has_clock_time(self.moment)

    @property
    def is_distinct(self) -> bool:
        return is_distinct(self.message)

    def has_words_of(self, turn: Turn) -> bool:
        message = self.message
        return (
            message.role == turn.role
            and (message.name == turn.name or redaction.MARK in f"{message.name}{turn.name}")
            and self.wording.is_stored_as(turn.text)
        )


@dataclass(frozen=True, slots=True)
class Arrival:
    """A session on its way into one space."""

    session: Identified
    name: Wording
    said: list[Said]
    ids: frozenset[str]
    in_format_1: Session | None
    """As release 0.1.0 would have stored it, if that wrote to this space."""

    @property
    def is_live(self) -> bool:
        return self.session.format == LIVE

    @property
    def is_faceless(self) -> bool:
        return _is_faceless(self.session.given)

    def may_be_in(self, project: str | None) -> bool:
        """A log's session may be filed anew. An agent that names two projects has two sessions."""
        own = self.session.project
        if not (self.is_live and own and project) or is_same_project(own, project):
            return True
        # Its name may be about to be scrubbed.
        return redaction.MARK in own and is_same_project(own, redaction.redact(project))


def identify(session: Session, before: str = "") -> Identified:
    """`before` is what its first message answers."""
    # JSON can spell half a surrogate pair, which no store can hold.
    given = _spelled(session, lambda text: text.encode(errors="replace").decode())
    texts = redacted_in_turn((each.text for each in given.messages), before)
    clean = _spelled(given, redaction.redact, texts)
    id_, turn_ids = ids_of(clean)
    if _is_faceless(clean):
        id_ = digest(clean.format, *turn_ids)
    messages = dict(zip(turn_ids, clean.messages, strict=True))
    labels = given.project and redaction.redact(given.project), without_secrets(given.metadata)
    return Identified(id_, clean.format, clean.own_id or id_, messages, given, *labels)


def arrive(session: Identified, zone: ZoneInfo, *, from_format_1: bool = False) -> Arrival:
    """`from_format_1` says that the space holds ids that release 0.1.0 made."""
    given = session.given
    clean = Session(given.format, given.own_id and session.own_id, tuple(session.messages.values()))
    former = _spelled(given, format1.redact) if from_format_1 else None
    forms = {given, clean, former or clean}
    named = [ids_of(each) for each in forms]
    said = [
        Said(
            id_,
            message,
            Wording.of(given.messages[at].text, message.text, (former or clean).messages[at].text),
            in_zone(message.said_at, zone),
            frozenset(turn_ids[at] for _, turn_ids in named),
        )
        for at, (id_, message) in enumerate(session.messages.items())
    ]
    name = Wording.of(given.own_id, clean.own_id, (former or clean).own_id)
    return Arrival(session, name, said, frozenset(id_ for id_, _ in named), former)


def ids_of(session: Session) -> tuple[str, list[str]]:
    """The session's id and its turns', as every format so far has made them."""
    opening = content_of(session.messages[0])
    repeats: Counter[str] = Counter()
    turn_ids = []
    for message in session.messages:
        key = _key(message, session.format, opening)
        turn_ids.append(digest(key, repeats[key]))
        repeats[key] += 1
    # A running agent sends its session piece by piece, so only the name that it gives can count.
    is_named_live = session.format == LIVE and session.own_id
    return digest(session.format, session.own_id, "" if is_named_live else opening), turn_ids


def content_of(message: Message) -> str:
    moment = message.said_at
    if moment and moment.tzinfo:
        moment = moment.astimezone(UTC)
    return digest(message.role, message.name, moment, message.text)


def has_clock_time(moment: datetime | None) -> bool:
    """A bare date is read as midnight, and much can be said twice in a day."""
    return moment is not None and moment.time() != time.min


def is_distinct(said: Message | Turn) -> bool:
    return said.role == "user" and len(said.text.strip().encode()) > _LONGEST_COMMONPLACE


def _is_faceless(session: Session) -> bool:
    """With no name, ids or times of its own, only its whole course tells it from another."""
    messages: Sequence[Message] = session.messages
    return not (session.own_id or messages[0].own_id) and len({m.said_at for m in messages}) == 1


def _key(message: Message, format_: str, opening: str) -> str:
    if message.own_id:
        # A log may rewrite a message under its id. The new words must not be lost.
        return digest(format_, message.own_id, message.text)
    return content_of(message) if message.said_at else digest(opening, content_of(message))


def _spelled(
    session: Session, spell: Callable[[str], str], texts: Iterable[str] | None = None
) -> Session:
    texts = texts or (spell(each.text) for each in session.messages)
    messages = tuple(
        replace(each, text=text, name=each.name and spell(each.name))
        for each, text in zip(session.messages, texts, strict=True)
    )
    return replace(session, own_id=spell(session.own_id), messages=messages)
