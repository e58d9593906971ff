"""The nightly flow. Prefect is told names, counts and causes, and never any text or key."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from prefect import flow, get_run_logger, task
from prefect.artifacts import create_markdown_artifact
from prefect.cache_policies import NO_CACHE
from prefect.client.schemas.objects import State

from yester import Memory
from yester.errors import InputError, YesterError, cause_of
from yester.flows.lifeline import hold_lifeline
from yester.flows.spreading import spread_over
from yester.ingest.extracting import Attempt
from yester.ingest.jobs import Spread
from yester.records.report import Report
from yester.settings import load_settings

T = TypeVar("T")

RETRIES = 1
RETRY_SECONDS = 5


class BatchFailedError(YesterError):
    """Some of a batch's sessions failed, and the others are in."""


class BatchStoppedError(BatchFailedError):
    """No session can succeed, so another try is of no use."""


@flow(name="yester-consolidate", persist_result=False)
def consolidate(
    home: str | None = None, space: str | None = None, paths: list[str] | None = None
) -> dict[str, Report]:
    """Consolidate `paths` into `space`; with no paths, the sources in yester.toml."""
    hold_lifeline()
    settings = load_settings(home, space=space)
    sources = {settings.space: list(map(Path, paths))} if paths else settings.sources
    sources = {name: some for name, some in sources.items() if space in (None, name)}
    if not sources:
        raise InputError(
            f"Give paths, or list them under [sources] in {settings.home / 'yester.toml'}."
        )
    with spread_over(settings.dask_scheduler) as spread:
        reports = {name: _consolidate(home, name, some, spread) for name, some in sources.items()}
    sections = [
        f"## {name}\n\n    " + "\n    ".join(report.lines()) for name, report in reports.items()
    ]
    create_markdown_artifact(
        "\n\n".join(sections), key="yester-report", description="Consolidation"
    )
    if failed := [name for name, report in reports.items() if not report.ok]:
        raise YesterError(
            f"Not everything went into: {', '.join(failed)}. The artifact has the causes."
        )
    return reports


def _consolidate(home: str | None, space: str, paths: list[Path], spread: Spread) -> Report:
    """A fault in one space, or one missing source, holds up no other."""
    try:
        memory = Memory(home, space=space)
        run = memory.start_run("flow")
        _stage(f"{space}: read", lambda: run.take_in_each(paths))
        if not memory.exists:
            return run.tally.finished()
        _guarded(lambda: run.extract(spread=spread, supervise=partial(_supervise, space)))
        report = _stage(f"{space}: tidy", lambda: memory.finish_run(run))
    except YesterError as error:
        report = Report(stopped=str(error))
    get_run_logger().info("%s: %s", space, " ".join(report.lines()))
    return report


def _supervise(space: str, name: str, attempt: Attempt) -> None:
    # The task shows as failed, the run's report has the causes, and the next batch goes on.
    with suppress(BatchFailedError):
        _batch(f"{space}: {name}", attempt)


def _is_worth_retrying(_task: object, _run: object, state: State[Any]) -> bool:
    return not isinstance(state.data, BatchStoppedError)


@task(
    name="extract",
    task_run_name="{name}",
    retries=RETRIES,
    retry_delay_seconds=RETRY_SECONDS,
    retry_condition_fn=_is_worth_retrying,
    cache_policy=NO_CACHE,
    persist_result=False,
)
def _batch(name: str, attempt: Attempt) -> None:
    report = _guarded(attempt)
    summary = " ".join(report.lines())
    if not report.ok:
        raise (BatchStoppedError if report.stopped else BatchFailedError)(summary)
    get_run_logger().info("%s", summary)


@task(name="stage", task_run_name="{name}", cache_policy=NO_CACHE, persist_result=False)
def _stage(name: str, work: Callable[[], T]) -> T:
    return _guarded(work)


def _guarded(work: Callable[[], T]) -> T:
    """Prefect stores an exception's text, and that of each exception behind it."""
    try:
        return work()
    except Exception as error:  # noqa: BLE001
        cause = cause_of(error)
    raise YesterError(cause)
