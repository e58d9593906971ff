"""On real Prefect servers, which `yester schedule` starts, and a real Dask cluster.

A server is slow to start, so the tests share one unless they kill it.
"""

import json
import os
import re
import signal
import socket
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import httpx2
import psutil
import pytest
from chats import YESTER, contents, files_with, run, session, write
from scripted import ScriptedServer, event, failure, proxy_variables, rows
from scripted_batches import BatchServer

from yester import Memory
from yester.flows.spreading import on_dask
from yester.ingest.writing import state_of

FLOW = (
    "import sys; from yester.ingest import extracting; extracting.BATCH_SESSIONS = 2; "
    "from yester.flows.nightly import consolidate; consolidate(*sys.argv[1:3], sys.argv[3:])"
)
MOVED = session("a", "2024-03-02", "I moved to Zanthorbia yesterday.")


def wait_for(condition, seconds=240):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.5)
    return result


@dataclass
class Schedule:
    home: Path
    process: subprocess.Popen
    environment: dict
    """With the way to its server."""

    def read(self, what, **filters):
        login = tuple(self.environment["PREFECT_API_AUTH_STRING"].split(":", 1))
        url = f"{self.environment['PREFECT_API_URL']}/{what}/filter"
        reply = httpx2.post(url, json=filters, auth=login, trust_env=False, timeout=60)
        return reply.raise_for_status().json()

    def call_flow(self, home, space, path, **variables):
        command = [sys.executable, "-c", FLOW, home, space, path]
        return subprocess.run(command, env=self.environment | variables, timeout=240).returncode

    def tasks(self, space):
        """Each task's state and number of tries, once the server has heard of them all."""

        def ended():
            found = self.read("task_runs", task_runs={"name": {"like_": f"{space}: "}})
            tasks = {t["name"].split(": ")[1]: (t["state_type"], t["run_count"]) for t in found}
            return tasks.get("tidy") == ("COMPLETED", 1) and tasks

        return wait_for(ended)


@contextmanager
def scheduled(home, cron, **variables):
    """`yester schedule` over the folder home/logs, once it says that it is ready."""
    (home / "yester.toml").write_text(f'cron = "{cron}"\n[sources]\nwork = "logs"\n')
    inherited = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(("YESTER_", "OPENAI_", "PREFECT_"))
    }
    environment, log = inherited | {"PREFECT_RUNNER_POLL_FREQUENCY": "1"} | variables, home / "log"
    command = [*YESTER, "schedule", "--home", home]
    with log.open("w") as out, subprocess.Popen(command, stderr=out, env=environment) as process:
        try:
            wait_for(lambda: "Scheduled at" in log.read_text() or process.poll() is not None)
            assert process.poll() is None, log.read_text()
            password = (home / "prefect/password").read_text().strip()
            environment |= {
                "PREFECT_HOME": str(home / "client"),
                "PREFECT_API_URL": re.search(r"http://[\d.:]+\d", log.read_text())[0] + "/api",
                "PREFECT_API_AUTH_STRING": f"yester:{password}",
            }
            yield Schedule(home, process, environment)
        finally:
            process.terminate()


@pytest.fixture(scope="module")
def schedule(tmp_path_factory):
    """No test may send loopback's traffic to the proxy, or leave text with Prefect."""
    home = tmp_path_factory.mktemp("scheduled")
    log = write(home / "logs/a.jsonl", MOVED)
    log.write_text(log.read_text() + "{oops\n")
    # So that the embedder is downloaded before there is a proxy in the way.
    Memory(home, space="warm").add(MOVED["messages"])
    with ScriptedServer() as proxy:
        with scheduled(home, "* * * * *", **proxy_variables(proxy)) as running:
            yield running
        assert proxy.requests == []
    assert "KeyboardInterrupt" not in (home / "log").read_text()
    assert files_with(home / "prefect", "zanthorbia") == []
    with pytest.raises(ConnectionRefusedError):
        port = httpx2.URL(running.environment["PREFECT_API_URL"]).port
        socket.create_connection(("127.0.0.1", port))


def test_each_batch_is_a_task_and_prefect_retries_what_failed(schedule, scripted, home, tmp_path):
    names = ["fine", "also", "flaky", "good", "hopeless", "last"]
    sessions = [session(n, "2024-03-02", f"I sold the {n} van in Zanthorbia.") for n in names]
    calls = dict.fromkeys(names, 0)

    def model(request):
        quote, name = re.search(r"I sold the (\w+) van", request.text).group(0, 1)
        calls[name] += 1
        if name == "hopeless" or (name, calls[name]) == ("flaky", 1):
            return failure(400, request.text)
        return rows(event(quote, f"sold the {name} van"))

    scripted.say(model)
    named = {"YESTER_MODEL": "m", "OPENAI_BASE_URL": scripted.url, "OPENAI_API_KEY": "zanthorbia"}
    assert schedule.call_flow(home, "vans", write(tmp_path / "vans.jsonl", *sessions), **named) == 1
    assert calls == dict.fromkeys(names, 1) | {"flaky": 2, "hopeless": 2}
    left = Memory(space="vans").sql("SELECT name FROM sessions WHERE state <> 'done'")
    assert left.rows == [["hopeless"]]
    tasks = schedule.tasks("vans")
    assert sorted(tasks) == ["batch 1 of 3", "batch 2 of 3", "batch 3 of 3", "read", "tidy"]
    assert [tries for state, tries in tasks.values() if state == "FAILED"] == [2]
    assert "session hopeless: " in json.dumps(schedule.read("task_runs"))

    scripted.say(failure(401))
    scripted.requests.clear()
    assert schedule.call_flow(home, "keyless", tmp_path / "vans.jsonl", **named) == 1
    assert schedule.tasks("keyless")["batch 1 of 3"] == ("FAILED", 1)
    assert len(scripted.requests) <= 2


def test_every_space_sends_its_batch_before_any_waits(schedule, home):
    for name in "ab":
        said = [session(f"s{n}", "2024-03-02", f"Zanthorbia has {n} {name}-roads.") for n in "23"]
        write(home / f"{name}.jsonl", *said)
    (home / "yester.toml").write_text('[sources]\na = "a.jsonl"\nb = "b.jsonl"\n')
    code = "import sys, yester.flows.nightly as flow; flow.consolidate(sys.argv[1], batch=True)"
    with BatchServer() as server:
        named = schedule.environment | {"YESTER_MODEL": "m", "OPENAI_BASE_URL": server.url}
        subprocess.run([sys.executable, "-c", code, home], env=named, timeout=240, check=True)
    assert [name for name, _ in server.calls[:5]] == [*["upload", "create"] * 2, "look"]
    assert [Memory(space=name).status().sessions["empty"] for name in "ab"] == [2, 2]
    assert len(server.requests) == 2 and not server.files


def test_the_flow_spreads_over_dask(schedule, home, tmp_path):
    from distributed import LocalCluster

    sessions = [
        session(f"s{n}", f"2024-03-{n + 10}", f"I sold {n + 2} goats yesterday.") for n in range(8)
    ]
    path, plain = write(tmp_path / "goats.jsonl", *sessions), Memory(space="plain")
    plain.consolidate(path)
    with LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    ) as cluster:
        address = cluster.scheduler_address
        assert schedule.call_flow(home, "spread", path, YESTER_DASK_SCHEDULER=address) == 0
        assert cluster.scheduler.n_tasks >= len(sessions)
    assert contents(Memory(space="spread")) == contents(plain)


def test_a_session_that_kills_its_dask_worker_fails_alone():
    import dask
    from distributed import Client

    with (
        dask.config.set({"distributed.scheduler.allowed-failures": 0}),
        Client(
            n_workers=1, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
        ) as client,
    ):
        [outcome] = on_dask(client, os._exit, [1])
        assert (state_of(outcome), "worker that took it died" in outcome.cause) == ("failed", True)
        assert list(on_dask(client, abs, [-2])) == [2]


def test_the_schedule_fires_behind_a_password(schedule):
    url = schedule.environment["PREFECT_API_URL"]
    assert httpx2.post(f"{url}/flow_runs/filter", trust_env=False).status_code == 401
    wait_for(
        lambda: any(
            each["auto_scheduled"] and each["state_type"] == "FAILED"
            for each in schedule.read("flow_runs")
        )
    )
    assert "line 2: not valid JSON" in json.dumps(schedule.read("artifacts"))
    assert len(Memory(schedule.home, space="work").timeline()) == 1


def kill_and_see_all_end(schedule, how):
    started = psutil.Process(schedule.process.pid).children(recursive=True)
    assert started
    schedule.process.send_signal(how)

    def is_alive(process):
        try:
            return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    try:
        wait_for(lambda: not any(map(is_alive, started)), 60)
    finally:
        for process in filter(is_alive, started):
            process.kill()


def test_a_killed_schedule_leaves_no_process_and_the_next_run_runs(scripted, home):
    write(home / "logs/a.jsonl", MOVED)
    is_asked = threading.Event()
    scripted.say(lambda _: is_asked.set() or (scripted.closing.wait() and rows()), rows())
    named = {"YESTER_MODEL": "m", "OPENAI_BASE_URL": scripted.url}
    with scheduled(home, "0 0 1 1 *", **named) as first:
        wait_for(is_asked.is_set)
        kill_and_see_all_end(first, signal.SIGKILL)
    with scheduled(home, "0 0 1 1 *", **named) as second:

        def states():
            return {each["state_type"] for each in second.read("flow_runs")} - {"SCHEDULED"}

        wait_for(lambda: len(now := states()) > 1 and not now & {"PENDING", "RUNNING"})
        assert states() == {"CRASHED", "COMPLETED"}
        assert Memory(space="work").last_consolidated
        kill_and_see_all_end(second, signal.SIGHUP)


def test_a_port_that_is_taken_is_not_sent_the_password(scripted, home):
    write(home / "yester.toml").write_text('[sources]\nwork = "logs"\n')
    done = run("schedule", "--port", scripted.server_port)
    assert (done.returncode, "cannot have port" in done.stderr) == (1, True)
    assert scripted.requests == []
