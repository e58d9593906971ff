"""Keeps the nightly flow on its schedule."""

import asyncio
import os
import signal
from collections.abc import Callable
from contextlib import ExitStack
from datetime import datetime

import tzlocal
from filelock import FileLock, Timeout

from yester import Memory
from yester.errors import InputError, YesterError
from yester.flows.lifeline import offer_lifeline
from yester.flows.server import own_server
from yester.ingest.batching.tickets import NO_MODEL
from yester.records.digests import digest
from yester.resources import Resources
from yester.settings import Settings
from yester.upkeep.cron import last_due


def run_schedule(
    settings: Settings, port: int, tell: Callable[[str], None], *, batch: bool = False
) -> None:
    """Runs until interrupted."""
    if not settings.sources:
        raise InputError(
            f"Nothing to schedule. List the sources in {settings.home / 'yester.toml'}:\n\n"
            '[sources]\ndefault = ["~/.claude/projects"]'
        )
    if batch and not Resources(settings).server:
        raise InputError(NO_MODEL)
    due = last_due(settings.cron, datetime.now(tzlocal.get_localzone()))
    last_runs = [Memory(settings.home, space=name).last_consolidated for name in settings.sources]
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with ExitStack() as stack:
        try:
            stack.enter_context(FileLock(settings.home / "schedule.lock", timeout=0))
        except Timeout:
            raise YesterError(f"A schedule is running already for {settings.home}.") from None
        offer_lifeline()
        if not os.environ.get("PREFECT_API_URL"):
            address = stack.enter_context(own_server(settings.home / "prefect", port))
            tell(
                f"Prefect is at {address}. Log in as yester:PASSWORD, from "
                f"{settings.home / 'prefect/password'}."
            )
        catch_up = any(not last or last < due for last in last_runs)
        asyncio.run(_serve(settings, catch_up, batch, tell))


async def _serve(
    settings: Settings, catch_up: bool, batch: bool, tell: Callable[[str], None]
) -> None:
    # Prefect is imported only now, since it reads the server's address as it loads.
    from prefect import get_client
    from prefect.client.schemas.objects import ConcurrencyLimitConfig, ConcurrencyLimitStrategy
    from prefect.runner import Runner
    from prefect.schedules import Cron
    from prefect.types.entrypoint import EntrypointType

    from yester.flows.nightly import consolidate
    from yester.flows.recovering import clear_dead_runs

    zone = tzlocal.get_localzone_name() or "UTC"
    async with get_client() as client:
        if await client.api_healthcheck():
            raise YesterError("Cannot reach the Prefect server at PREFECT_API_URL.")
        deployment = await consolidate.ato_deployment(
            name=f"nightly-{digest(settings.home)[:6]}",
            schedule=Cron(settings.cron, timezone=zone),
            parameters={"home": str(settings.home), "batch": batch},
            # Runs that piled up while the machine slept are dropped, all but one.
            concurrency_limit=ConcurrencyLimitConfig(
                limit=1, collision_strategy=ConcurrencyLimitStrategy.CANCEL_NEW
            ),
            entrypoint_type=EntrypointType.MODULE_PATH,
        )
        runner = Runner(name="yester")
        deployment_id = await runner.aadd_deployment(deployment)
        catch_up |= await clear_dead_runs(client, deployment_id)
        if catch_up:
            await client.create_flow_run_from_deployment(deployment_id)
    tell(
        f"Scheduled at {settings.cron!r} in "
        f"{zone}.{' A run is due, and starts now.' * catch_up} Ctrl-C stops it."
    )
    await runner.start()
