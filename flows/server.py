"""A Prefect server of yester's own, on loopback, for as long as it is needed."""

import os
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from http.client import HTTPConnection
from pathlib import Path

from yester.errors import YesterError
from yester.upkeep.private import kept_secret

START_SECONDS = 180
STOP_SECONDS = 20


@contextmanager
def own_server(folder: Path, port: int) -> Iterator[str]:
    """Points this process and its children at the server, and gives its address."""
    port = _free_port(port)
    address, login = f"http://127.0.0.1:{port}", f"yester:{kept_secret(folder / 'password')}"
    os.environ.update(
        PREFECT_HOME=str(folder),
        PREFECT_API_URL=f"{address}/api",
        PREFECT_API_AUTH_STRING=login,
        PREFECT_SERVER_API_AUTH_STRING=login,
        PREFECT_SERVER_CORS_ALLOWED_ORIGINS=address,
    )
    command = [
        sys.executable,
        "-m",
        "yester.flows.lifeline",
        "server",
        "start",
        "--host",
        "127.0.0.1",
        "--port",
        str(port),
    ]
    with (folder / "server.log").open("w") as log:
        # In a session of its own, so that it outlives Ctrl-C until the schedule has been paused.
        server = subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stdout=log, stderr=log, start_new_session=True
        )
    try:
        _wait_for(server, port, folder)
        yield address
    finally:
        server.send_signal(signal.SIGTERM)
        try:
            server.wait(STOP_SECONDS)
        except subprocess.TimeoutExpired:
            server.kill()
            server.wait()


def _wait_for(server: subprocess.Popen[bytes], port: int, folder: Path) -> None:
    deadline = time.monotonic() + START_SECONDS
    while server.poll() is None and time.monotonic() < deadline:
        connection = HTTPConnection("127.0.0.1", port, timeout=5)
        try:
            connection.request("GET", "/api/health")
            if connection.getresponse().status == 200:
                return
        except OSError:
            pass
        finally:
            connection.close()
        time.sleep(0.2)
    raise YesterError(f"The Prefect server did not start. See {folder / 'server.log'}.")


def _free_port(wanted: int) -> int:
    """Another program on the port would pass for the server, and be sent the password."""
    try:
        with socket.create_server(("127.0.0.1", wanted)) as probe:
            return int(probe.getsockname()[1])
    except OSError as error:
        raise YesterError(f"Prefect cannot have port {wanted}: {error.strerror}.") from None
