"""Runs that put conversations into a space, and then bring its files and notes into line."""

import os
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime

from yester.errors import InputError, YesterError
from yester.formats import read_messages
from yester.formats.labels import read_metadata, read_project
from yester.ingest.extracting import reply_cache
from yester.ingest.extraction.choosing import extractor_for
from yester.ingest.identity import LIVE, identify
from yester.ingest.run import Run
from yester.ingest.sources import Batch, Paths, read_batches
from yester.models.runtime import unload_models
from yester.records.report import OnProgress, Report, no_progress
from yester.records.transcript import Session
from yester.resources import Moment, Resources
from yester.store import Space
from yester.upkeep.scrubbing import is_due, settle


def consolidate(
    resources: Resources,
    paths: str | os.PathLike[str] | Paths,
    again: bool,
    batch: bool,
    dry_run: bool,
    max_tokens: int | None,
    on_progress: OnProgress,
) -> Report:
    run = start_run(resources, "consolidate", max_tokens=max_tokens, on_progress=on_progress)
    given = [paths] if isinstance(paths, str | os.PathLike) else paths
    batches = read_batches(resources.space, given, run.tally)
    if dry_run:
        return run.estimate(batches, again=again)
    run.take_in(batches)
    if run.tally.found_transcripts and not resources.space.exists:
        return run.tally.finished()
    run.extract(again=again, batch=batch)
    return finish_run(run)


def add(
    resources: Resources,
    messages: Sequence[object],
    said_at: Moment | None,
    session_id: str | None,
    project: str | None,
    metadata: Mapping[str, object] | None,
) -> Report:
    said = read_messages(messages, said_at or datetime.now(UTC))
    if not said:
        raise InputError("The messages hold nothing that a user or an assistant said.")
    session = Session(
        LIVE,
        session_id or "",
        said,
        project=read_project(project),
        metadata=read_metadata(metadata),
    )
    run, index = start_run(resources, "add"), resources.space.index
    writes = index.writes
    report = run.add(Batch([identify(session)]), is_warm=resources.has_extracted.is_set())
    if report.done or report.empty:
        resources.has_extracted.set()
    if is_due(resources.space):
        return _settled(run, report)
    # Looking at the image would slow every small add, so only those do that write the index.
    is_due_a_look = index.writes > writes
    return with_image(run.space, report, keeps_models=True) if is_due_a_look else report


def rebuild(resources: Resources, on_progress: OnProgress) -> Report:
    run = start_run(resources, "rebuild", on_progress=on_progress)
    run.rebuild()
    return finish_run(run)


def start_run(
    resources: Resources,
    command: str,
    max_tokens: int | None = None,
    on_progress: OnProgress = no_progress,
) -> Run:
    # A cluster's workers share no disk with this process.
    is_spread = command == "flow" and resources.settings.dask_scheduler
    cache = None if is_spread else reply_cache(resources.space).folder
    extractor = extractor_for(
        resources.server,
        resources.settings.model_folder,
        cache,
        max_tokens,
        resources.space.verifier,
    )
    return Run(
        command, resources.space, resources.settings, resources.embedder, extractor, on_progress
    )


def finish_run(run: Run) -> Report:
    return _settled(run, run.finish())


def _settled(run: Run, report: Report) -> Report:
    report.warnings += filter(None, settle(run.space, run.embedder).values())
    return with_image(run.space, report)


def with_image(space: Space, report: Report, *, keeps_models: bool = False) -> Report:
    """What is stored is safe without one, so a fault here fails no run."""
    from yester.query.search import imaging

    try:
        if imaging.is_behind(space):
            if not keeps_models:
                # A large space takes as much memory as they do, and the run is done with them.
                unload_models()
            imaging.renew_image(space)
    except (YesterError, OSError, MemoryError) as error:
        report.warnings.append(f"New processes will be slow to open the space. {error}")
    return report
