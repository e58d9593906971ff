"""Reading a memory's rows, their sources and its health, with no search."""

from __future__ import annotations

from datetime import datetime
from typing import TYPE_CHECKING, get_args

from yester.api.base import Base, Moment
from yester.errors import InputError
from yester.records.results import Event, Fact, Source
from yester.records.rows import Status
from yester.store.rows import read_events, read_facts
from yester.upkeep.status import (
    Activity,
    SpaceStatus,
    last_consolidated,
    read_activity,
    read_status,
)

if TYPE_CHECKING:
    from yester.upkeep.doctor import Finding


class Browsing(Base):
    def timeline(
        self,
        *,
        since: Moment | None = None,
        until: Moment | None = None,
        about: str | None = None,
        subject: str | None = None,
        status: Status | None = None,
        limit: int | None = None,
        offset: int = 0,
        newest_first: bool = False,
    ) -> list[Event]:
        """Events, earliest first. `about` keeps those told with all of its words."""
        first, last = self._days(since).first, self._days(until).last
        if first and last and first > last:
            raise InputError(f"The period starts on {first}, after its end on {last}.")
        if status not in (None, *get_args(Status)):
            raise InputError(f"A status is one of {', '.join(get_args(Status))}.")
        _check_page(limit, offset)
        with self._space.reading() as connection:
            return read_events(
                connection,
                since=first,
                until=last,
                about=about,
                subject=subject,
                status=status,
                limit=limit,
                offset=offset,
                newest_first=newest_first,
            )

    def facts(
        self,
        *,
        about: str | None = None,
        as_of: Moment | None = None,
        limit: int | None = None,
        offset: int = 0,
    ) -> list[Fact]:
        """Every value, each attribute's newest first; or only those that held on `as_of`."""
        day = self._days(as_of).last
        _check_page(limit, offset)
        with self._space.reading() as connection:
            return read_facts(connection, about=about, as_of=day, limit=limit, offset=offset)

    def source(self, id: str, *, around: int = 2) -> Source:
        """The conversation in which an event, a fact or a turn was said, `around` turns each
        way.
        """
        from yester.query.recall.sources import read_source

        _check_page(around, 0)
        with self._space.reading() as connection:
            return read_source(connection, id, around)

    def status(self) -> SpaceStatus:
        return read_status(self._space)

    @property
    def last_consolidated(self) -> datetime | None:
        return last_consolidated(self._space)

    def activity(self, *, limit: int = 50) -> Activity:
        """The latest runs, the sessions that need a look, and rejected rows."""
        _check_page(limit, 0)
        return read_activity(self._space, limit)

    def doctor(self) -> list[Finding]:
        """Signs of silent decay, each with its remedy. None means healthy."""
        from yester.upkeep.doctor import examine

        return examine(self._space, self._embedder, self._settings)


def _check_page(limit: int | None, offset: int) -> None:
    if not (0 <= (limit or 0) < 2**31 and 0 <= offset < 2**31):
        raise InputError(f"A count or an offset is from 0 to {2**31 - 1}.")
