"""Sessions and turns: what readers give, and what the record keeps."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

Role = Literal["user", "assistant"]
Work = Literal["commit", "amendment", "pull request", "plan"]


@dataclass(frozen=True, slots=True)
class Message:
    """One thing said, as read. A time with no offset is in the space's zone."""

    role: Role
    text: str
    name: str | None = None
    said_at: datetime | None = None
    own_id: str | None = None
    """The format's id for the message; the same id in a resumed or forked log is the same turn."""
    work: Work | None = None
    """Nobody said it: the reader wrote it from the log's record of this kind of work."""


@dataclass(frozen=True, slots=True)
class Session:
    """One conversation, as read. Messages with no time of their own carry their neighbour's."""

    format: str
    own_id: str
    messages: tuple[Message, ...]
    former_opening: Message | None = None
    """The first message as release 0.1.0 read it, by which it named the session."""
    project: str | None = None
    metadata: str | None = None
    """The caller's own labels, as a JSON object."""
    folder: str | None = None
    """The project that its folder alone would give, which may be a part of a repository."""


@dataclass(frozen=True, slots=True)
class Turn:
    """A stored message. `said_at` is on the speaker's clock, so its `.date()` is the day said."""

    id: str
    session_id: str
    position: int
    role: Role
    name: str | None
    said_at: datetime | None
    text: str
    project: str | None = None
    """Its session's."""
    work: Work | None = None

    @property
    def speaker(self) -> str:
        """Who "I" is in this turn."""
        return self.name or self.role

    @property
    def is_embedded(self) -> bool:
        """People's turns get a vector. An assistant's are found by their words alone."""
        return self.role == "user" or self.name is not None
