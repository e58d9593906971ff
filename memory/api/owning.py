"""Forgetting, correcting, exporting and SQL."""

import os
from dataclasses import replace
from pathlib import Path
from typing import IO, get_args

from yester.api.base import Moment
from yester.api.consolidating import Consolidating
from yester.errors import InputError, YesterError
from yester.records.report import OnProgress, Report, no_progress
from yester.records.results import Event, Fact
from yester.records.rows import Status
from yester.upkeep.models import Forgotten, Table


class Owning(Consolidating):
    def forget(
        self,
        *,
        session: str | None = None,
        text: str | None = None,
        before: Moment | None = None,
        all: bool = False,
        dry_run: bool = False,
    ) -> Forgotten:
        """Erase a session, every turn with some words, all said before a day, or everything.

        The text leaves every file that yester keeps, and is not imported again. Replies to
        forgotten turns go too, and with everything goes the space itself.
        """
        from yester.upkeep.forgetting import forget
        from yester.upkeep.selection import Request, chosen_turns, described

        request = Request(session, text, self._days(before).first, all)
        if dry_run:
            with self._space.reading() as connection:
                return described(connection, request, chosen_turns(connection, request))
        try:
            return forget(self._space, self._embedder, request)
        finally:
            self._space.drop_cache()

    def correct(
        self,
        id: str,
        *,
        date: Moment | None = None,
        status: Status | None = None,
        retract: bool = False,
    ) -> Event | Fact | None:
        """Set a row's date or an event's status, and return the row as it now is; or retract it."""
        from yester.ingest.rebuilding import tidy
        from yester.upkeep.correcting import correct
        from yester.upkeep.scrubbing import settle

        if retract == bool(date or status):
            raise InputError("Give a date, a status or both; or else retract the row.")
        if status not in (None, *get_args(Status)):
            raise InputError(f"A status is one of {', '.join(get_args(Status))}.")
        span = self._days(date)
        if date and not span.days:
            raise InputError(
                f"{date!r} has no start or no end. Give a day, or a period such as May 2024."
            )
        self.start_run("correct").mend()
        row = correct(self._space, self._embedder, id, span, status, retract)
        tidy(self._space)
        if faults := " ".join(filter(None, settle(self._space, self._embedder).values())):
            raise YesterError(f"The correction is stored. {faults}")
        return row

    def export(self, out: IO[str]) -> None:
        """Write the whole space as JSON Lines."""
        from yester.upkeep.exporting import export_space

        export_space(self._space, out)

    def import_(
        self, path: str | os.PathLike[str], *, on_progress: OnProgress = no_progress
    ) -> Report:
        """Make this space, which must be new, from an export. No model is called."""
        from yester.upkeep.exporting import import_space
        from yester.upkeep.scrubbing import settle

        self._space.require_new()
        with self._space.staged(self._embedder) as draft:
            import_space(draft, Path(path))
            run = replace(self.start_run("rebuild", on_progress=on_progress), space=draft)
            run.mend()
            report = run.finish()
            settle(draft, self._embedder)
        return report

    def sql(self, query: str) -> Table:
        """Run one SELECT over the views events, facts, receipts, turns, sessions and rejections."""
        from yester.upkeep.querying import run_sql

        return run_sql(self._space, query)
