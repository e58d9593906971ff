"""Sets up a comparison: the extractors by their names, and the sessions to run them on."""

import os
from collections.abc import Sequence

from yester.diff import sampling
from yester.diff.comparing import compare
from yester.diff.results import Diff
from yester.errors import InputError, YesterError
from yester.ingest.extraction.choosing import extractor_for
from yester.ingest.extraction.interface import Extractor
from yester.ingest.jobs import Worker
from yester.records.report import OnProgress
from yester.resources import BUILTIN, Resources
from yester.settings import Settings
from yester.store.calendars import calendar_of
from yester.store.space import locale_of


def diff(
    resources: Resources,
    extractors: Sequence[str],
    paths: Sequence[str | os.PathLike[str]],
    runs: int,
    sample: int | None,
    on_progress: OnProgress,
) -> Diff:
    if len(extractors) < 2 or runs < 1 or bool(paths) == bool(sample):
        raise InputError("Name two extractors or more, then either transcripts or --sample N.")
    names = [
        name if name not in extractors[:at] else f"{name} #{at + 1}"
        for at, name in enumerate(extractors)
    ]
    named = {
        name: _extractor(resources.settings, given)
        for name, given in zip(names, extractors, strict=True)
    }
    zone, date_order = calendar_of(resources.space, resources.settings)
    jobs = (
        sampling.from_space(resources.space, sample) if sample else sampling.from_files(paths, zone)
    )
    if not jobs:
        raise YesterError("No session was found to compare on.")
    return compare(
        named,
        jobs,
        runs,
        Worker(None, resources.embedder, resources.space.verifier, locale_of(zone, date_order)),
        on_progress,
    )


def _extractor(settings: Settings, name: str) -> Extractor:
    # No reply is cached: a repeat must be a new draw, and `forget` could not reach the copy.
    return extractor_for(None if name == BUILTIN else settings.server(name), settings.model_folder)
