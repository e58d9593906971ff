"""The nightly flow. Prefect is told names, counts and causes, and never any text or key."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from prefect import flow, get_run_logger, task
from prefect.artifacts import create_markdown_artifact
from prefect.cache_policies import NO_CACHE

from yester import Memory
from yester.errors import InputError, YesterError
from yester.ingest.jobs import Spread, on_threads
from yester.records.report import Report
from yester.settings import load_settings


@flow(name="yester-consolidate", persist_result=False)
def consolidate(
    home: str | None = None, space: str | None = None, paths: list[str] | None = None
) -> dict[str, Report]:
    """Consolidate `paths` into `space`; with no paths, the sources in yester.toml."""
    settings = load_settings(home, space=space)
    sources = {settings.space: list(map(Path, paths))} if paths else settings.sources
    sources = {name: some for name, some in sources.items() if space in (None, name)}
    if not sources:
        raise InputError(
            f"Give paths, or list them under [sources] in {settings.home / 'yester.toml'}."
        )
    with _spread_over(settings.dask_scheduler) as spread:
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
        _stage("read", lambda: run.take_in_each(paths))
        if not memory.exists:
            return run.tally.finished()
        _stage("extract", lambda: run.extract(spread=spread))
        if run.tally.finished().failed and not run.tally.report.stopped:
            _stage("retry", lambda: run.extract(spread=spread))
        report: Report = _stage("tidy", lambda: memory.finish_run(run))
    except YesterError as error:
        report = Report(stopped=str(error))
    get_run_logger().info("%s: %s", space, " ".join(report.lines()))
    return report


@task(task_run_name="{name}", cache_policy=NO_CACHE, persist_result=False)
def _stage(name: str, work: Callable[[], Any]) -> Any:
    try:
        return work()
    except YesterError as error:
        cause = str(error)
    except Exception as error:  # noqa: BLE001 - its text might quote a transcript
        cause = f"An unexpected {type(error).__name__}. `yester consolidate` shows it whole."
    raise YesterError(cause)


@contextmanager
def _spread_over(address: str | None) -> Iterator[Spread]:
    if not address:
        yield on_threads
        return
    try:
        from prefect_dask.task_runners import DaskTaskRunner
    except ImportError:
        raise InputError('A Dask scheduler needs the extra: pip install ".[dask]"') from None
    with DaskTaskRunner(address=address) as runner:
        # Plain functions, so that workers need no way to the Prefect server.
        client = runner.client
        yield lambda worker, jobs: client.gather(
            [client.submit(worker, job, pure=False) for job in jobs]
        )
