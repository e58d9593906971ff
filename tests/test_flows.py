"""On a real Prefect server, which `yester schedule` starts, and a real Dask cluster."""

import json
import os
import re
import socket
import subprocess
import sys
import time

import httpx2
import pytest
from chats import contents, files_with, running, session, write

from yester import Memory

FLOW = (
    "import sys; from yester.flows.nightly import consolidate; "
    "consolidate(*sys.argv[1:3], sys.argv[3:])"
)


def wait_for(condition, seconds=240):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(1)
    return result


def test_the_schedule_fires_and_the_flow_spreads_over_dask(home, tmp_path):
    log = write(
        tmp_path / "logs/a.jsonl", session("a", "2024-03-02", "I moved to Zanthorbia yesterday.")
    )
    write(home / "yester.toml").write_text(
        f'cron = "* * * * *"\n[sources]\nwork = {json.dumps(str(log.parent))}\n'
    )
    memory, errors = Memory(space="work"), tmp_path / "stderr"
    with errors.open("w") as stderr, running("schedule", stderr=stderr) as scheduler:
        wait_for(lambda: memory.last_consolidated or scheduler.poll())
        assert len(memory.timeline()) == 1, errors.read_text()
        write(log.with_name("b.jsonl"), session("b", "2024-03-09", "I sold the van today."))
        log.write_text(log.read_text() + "{oops\n")

        api = re.search(r"http://127\.0\.0\.1:\d+", errors.read_text())[0] + "/api"
        password = (home / "prefect/password").read_text().strip()
        _same_rows_on_dask(
            tmp_path, {"PREFECT_API_URL": api, "PREFECT_API_AUTH_STRING": f"yester:{password}"}
        )

        with httpx2.Client(base_url=api, trust_env=False, timeout=60) as client:
            assert client.post("/flow_runs/filter").status_code == 401
            client.auth = ("yester", password)
            wait_for(
                lambda: any(
                    run["auto_scheduled"] and run["state_type"] == "FAILED"
                    for run in client.post("/flow_runs/filter").json()
                )
            )
            assert "line 2: not valid JSON" in client.post("/artifacts/filter").text
        assert len(memory.timeline()) == 2
    assert "KeyboardInterrupt" not in errors.read_text()
    assert files_with(home / "prefect", "zanthorbia") == []
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection(("127.0.0.1", httpx2.URL(api).port))


def _same_rows_on_dask(tmp_path, prefect):
    from distributed import LocalCluster

    sessions = [
        session(f"s{n}", f"2024-03-{n + 10}", f"I sold {n + 2} goats yesterday.") for n in range(8)
    ]
    path, home = write(tmp_path / "goats.jsonl", *sessions), tmp_path / "other"
    plain = Memory(home, space="plain")
    plain.consolidate(path)
    with LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    ) as cluster:
        settings = os.environ | prefect | {"YESTER_DASK_SCHEDULER": cluster.scheduler_address}
        subprocess.run([sys.executable, "-c", FLOW, home, "spread", path], env=settings, check=True)
        assert cluster.scheduler.n_tasks >= len(sessions)
    assert contents(Memory(home, space="spread")) == contents(plain)
