"""Clears what a killed schedule left on the Prefect server."""

from uuid import UUID

from prefect.client.orchestration import PrefectClient
from prefect.client.schemas.actions import GlobalConcurrencyLimitUpdate
from prefect.client.schemas.filters import DeploymentFilter, FlowRunFilter, TaskRunFilter
from prefect.states import Crashed

_UNDER_WAY = {"state": {"type": {"any_": ["PENDING", "RUNNING", "CANCELLING"]}}}
_CAUSE = "The schedule was killed during this run."


async def clear_dead_runs(client: PrefectClient, deployment_id: UUID) -> bool:
    """Whether there were any. Runs end with their schedule, so at its start none is alive."""
    ours = DeploymentFilter.model_validate({"id": {"any_": [deployment_id]}})
    tasks = await client.read_task_runs(
        deployment_filter=ours, task_run_filter=TaskRunFilter.model_validate(_UNDER_WAY)
    )
    for task in tasks:
        await client.set_task_run_state(task.id, Crashed(message=_CAUSE), force=True)
    runs = await client.read_flow_runs(
        deployment_filter=ours, flow_run_filter=FlowRunFilter.model_validate(_UNDER_WAY)
    )
    for run in runs:
        await client.set_flow_run_state(run.id, Crashed(message=_CAUSE), force=True)
    # The server keeps a slot in its database, and the lease that would free it only in memory.
    if limit := (await client.read_deployment(deployment_id)).global_concurrency_limit:
        await client.update_global_concurrency_limit(
            limit.name, GlobalConcurrencyLimitUpdate(active_slots=0)
        )
    return bool(runs)
