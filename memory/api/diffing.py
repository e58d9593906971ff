"""Comparing extractors."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING

from yester.api.base import BUILTIN, Base
from yester.errors import InputError, YesterError
from yester.records.report import OnProgress, no_progress

if TYPE_CHECKING:
    from yester.diff.results import Diff
    from yester.ingest.extraction.interface import Extractor


class Diffing(Base):
    def diff(
        self,
        extractors: Sequence[str],
        paths: Sequence[str | os.PathLike[str]] = (),
        *,
        runs: int = 1,
        sample: int | None = None,
        on_progress: OnProgress = no_progress,
    ) -> Diff:
        """Run "builtin", "MODEL" or "MODEL@URL" on transcripts, or on a sample of this space."""
        from yester.diff import sampling
        from yester.diff.comparing import compare
        from yester.ingest.jobs import Worker
        from yester.store.calendars import calendar_of

        if len(extractors) < 2 or runs < 1 or bool(paths) == bool(sample):
            raise InputError("Name two extractors or more, then either transcripts or --sample N.")
        names = [
            name if name not in extractors[:at] else f"{name} #{at + 1}"
            for at, name in enumerate(extractors)
        ]
        named = dict(zip(names, map(self._extractor, extractors), strict=True))
        zone, date_order = calendar_of(self._space, self._settings)
        jobs = (
            sampling.from_space(self._space, sample) if sample else sampling.from_files(paths, zone)
        )
        if not jobs:
            raise YesterError("No session was found to compare on.")
        return compare(
            named,
            jobs,
            runs,
            Worker(None, self._embedder, self._space.verifier, date_order),
            on_progress,
        )

    def _extractor(self, name: str) -> Extractor:
        from yester.ingest.extraction.choosing import extractor_for

        # No reply is cached: a repeat must be a new draw, and `forget` could not reach the copy.
        return extractor_for(None if name == BUILTIN else self._settings.server(name))
