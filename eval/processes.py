"""Other processes, started for a measurement."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import httpx2

from yester.errors import YesterError

YESTER = [sys.executable, "-m", "yester"]


class Finished(NamedTuple):
    seconds: float
    peak_mib: float
    output: str


def environment(home: Path) -> dict[str, str]:
    """None of the user's settings, so that no model is called and no real space is touched."""
    kept = {
        key: value
        for key, value in os.environ.items()
        if not key.startswith(("YESTER_", "OPENAI_"))
    }
    return kept | {"YESTER_HOME": str(home), "YESTER_TIMEZONE": "UTC"}


def timed(command: list[str], home: Path) -> Finished:
    with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as log:
        started = time.perf_counter()
        process = subprocess.Popen(command, env=environment(home), stdout=out, stderr=log)
        _, status, usage = os.wait4(process.pid, 0)
        seconds, process.returncode = time.perf_counter() - started, status
        out.seek(0)
        log.seek(0)
        if status:
            raise YesterError(
                f"{' '.join(command)} failed:\n{out.read()[-1000:]}{log.read()[-2000:]}"
            )
        return Finished(
            seconds, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10), out.read()
        )


@contextmanager
def serving(home: Path) -> Iterator[httpx2.Client]:
    """A client of a new `yester serve`, with its token."""
    with subprocess.Popen(
        [*YESTER, "serve", "--port", "0"], env=environment(home), stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            address, _, token = (
                (server.stdout.readline() if server.stdout else "")
                .removeprefix("Open ")
                .strip()
                .partition("#token=")
            )
            if not token:
                raise YesterError("The server did not start.")
            headers = {"Authorization": f"Bearer {token}"}
            with httpx2.Client(
                base_url=address, headers=headers, timeout=120, trust_env=False
            ) as client:
                yield client
        finally:
            server.terminate()
