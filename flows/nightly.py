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
from yester.ingest.run import Run
from yester.records.report import Report
from yester.settings import Settings, load_settings

T = TypeVar("T")

RETRIES = 1
RETRY_SECONDS = 5


class BatchFailedError(YesterError):
    """Some of a batch's sessions failed, and the others are in."""


class BatchStoppedError(BatchFailedError):
    """No session can succeed, so another try is of no use."""


@flow(name="yester-consolidate", persist_result=False)
def consolidate(
    home: str | None = None,
    space: str | None = None,
    paths: list[str] | None = None,
    batch: bool = False,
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
    # A batch's replies come through the cache, which a cluster's workers cannot read.
    scheduler = None if batch else settings.dask_scheduler
    reports = {}
    with spread_over(scheduler) as spread:
        # Every space sends its batch before any waits. A fault in one holds up no other.
        begun = {}
        for name, some in sources.items():
            own = settings.model_copy(update={"space": name, "dask_scheduler": scheduler})
            begun[name] = _begin(own, some, spread, batch)
        for name, finish in begun.items():
            reports[name] = finish()
            get_run_logger().info("%s: %s", name, " ".join(reports[name].lines()))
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


def _begin(
    settings: Settings, paths: list[Path], spread: Spread, batch: bool
) -> Callable[[], Report]:
    """Read the sources and send any batch. Return the rest of the work."""
    space = settings.space
    try:
        memory = Memory.of(settings)
        run = memory.start_run("flow")
        _stage(f"{space}: read", lambda: run.take_in_each(paths))
        if not memory.exists:
            return run.tally.finished
        if batch:
            _stage(f"{space}: submit", run.submit_batch)
    except YesterError as error:
        return partial(Report, stopped=str(error))
    return partial(_finish, memory, run, spread, batch)


def _finish(memory: Memory, run: Run, spread: Spread, batch: bool) -> Report:
    supervise = partial(_supervise, memory.space)
    try:
        _guarded(lambda: run.extract(batch=batch, spread=spread, supervise=supervise))
        return _stage(f"{memory.space}: tidy", lambda: memory.finish_run(run))
    except YesterError as error:
        return Report(stopped=str(error))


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
