"""Where the flow's sessions are worked on: on threads, or on a Dask cluster."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

from yester.errors import InputError
from yester.ingest.jobs import Job, Outcome, Spread, Worker, on_threads


@contextmanager
def spread_over(address: str | None) -> Iterator[Spread]:
    if not address:
        yield on_threads
        return
    try:
        from prefect_dask.task_runners import DaskTaskRunner
    except ImportError:
        raise InputError('A Dask scheduler needs the extra: pip install ".[dask]"') from None
    with DaskTaskRunner(address=address) as runner:
        yield partial(on_dask, runner.client)


def on_dask(client: Any, worker: Worker, jobs: Sequence[Job]) -> Iterator[Outcome]:
    from distributed import KilledWorker

    # Plain functions, so that workers need no way to the Prefect server.
    futures = [client.submit(worker, job, pure=False) for job in jobs]
    for job, future in zip(jobs, futures, strict=True):
        try:
            yield future.result()
        except KilledWorker:
            yield Outcome(job, cause="Each Dask worker that took it died, perhaps out of memory.")
