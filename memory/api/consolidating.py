"""Putting conversations into a memory."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, datetime
from typing import TYPE_CHECKING

from yester.api.base import Base, Moment
from yester.errors import InputError
from yester.records.report import OnProgress, Report, no_progress

if TYPE_CHECKING:
    from yester.ingest.run import Run

Path = str | os.PathLike[str]


class Consolidating(Base):
    def consolidate(
        self,
        paths: Path | Iterable[Path] = (),
        *,
        again: bool = False,
        dry_run: bool = False,
        max_tokens: int | None = None,
        on_progress: OnProgress = no_progress,
    ) -> Report:
        """Store and extract what is new in files, folders or zips, and retry what failed before.

        `again` also extracts anew the stored sessions that another extractor read.
        """
        from yester.ingest.sources import read_batches

        run = self.start_run("consolidate", max_tokens=max_tokens, on_progress=on_progress)
        given = [paths] if isinstance(paths, str | os.PathLike) else paths
        batches = read_batches(self._space, given, run.tally)
        if dry_run:
            return run.estimate(batches, again=again)
        run.take_in(batches)
        if run.tally.found_transcripts and not self._space.exists:
            return run.tally.finished()
        run.extract(again=again)
        return self.finish_run(run)

    def add(
        self,
        messages: Sequence[Mapping[str, object]],
        *,
        said_at: Moment | None = None,
        session_id: str | None = None,
    ) -> Report:
        """Store and extract OpenAI-style messages, said now unless they or `said_at` say when.

        Calls with the same `session_id` continue one conversation. Send the new messages, or the
        whole conversation so far.
        """
        from yester.formats import read_messages
        from yester.ingest.identity import LIVE, identify
        from yester.ingest.sources import Batch
        from yester.records.transcript import Session
        from yester.upkeep.scrubbing import is_due

        said = read_messages(messages, said_at or datetime.now(UTC))
        if not said:
            raise InputError("The messages hold nothing that a user or an assistant said.")
        run = self.start_run("add")
        run.extract(only=run.take_in([Batch([identify(Session(LIVE, session_id or "", said))])]))
        return self.finish_run(run) if is_due(self._space) else run.finish()

    def rebuild(self, *, on_progress: OnProgress = no_progress) -> Report:
        """Remake the events, facts and index from the stored extractions."""
        run = self.start_run("rebuild", on_progress=on_progress)
        run.rebuild()
        return self.finish_run(run)

    def start_run(
        self, command: str, *, max_tokens: int | None = None, on_progress: OnProgress = no_progress
    ) -> Run:
        """For a flow, which calls the run's stages itself and then `finish_run`."""
        from yester.ingest.extracting import reply_cache
        from yester.ingest.extraction.choosing import extractor_for
        from yester.ingest.run import Run

        # A cluster's workers share no disk with this process.
        is_spread = command == "flow" and self._settings.dask_scheduler
        cache = None if is_spread else reply_cache(self._space).folder
        extractor = extractor_for(self._server, cache, max_tokens)
        return Run(command, self._space, self._settings, self._embedder, extractor, on_progress)

    def finish_run(self, run: Run) -> Report:
        from yester.upkeep.scrubbing import settle

        report = run.finish()
        report.warnings += filter(None, settle(self._space, self._embedder).values())
        return report
