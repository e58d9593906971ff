"""Ends the processes that `yester schedule` starts when it ends, even if it is killed.

As a program, it is the `prefect` command on such a lifeline.
"""

import os
import runpy
import threading
import time
from contextlib import suppress

import psutil

_SCHEDULE = "_YESTER_SCHEDULE_PID"
_POLL_SECONDS = 0.2


def offer_lifeline() -> None:
    os.environ[_SCHEDULE] = str(os.getpid())


def hold_lifeline() -> None:
    """Does nothing in a process that no schedule started."""
    if pid := os.environ.get(_SCHEDULE):
        threading.Thread(target=_end_after, args=(int(pid),), daemon=True).start()


def _end_after(pid: int) -> None:
    with suppress(psutil.NoSuchProcess):
        schedule = psutil.Process(pid)
        while schedule.is_running() and schedule.status() != psutil.STATUS_ZOMBIE:
            time.sleep(_POLL_SECONDS)
    # At once, to be gone before the next start. Prefect's database and ours both bear a kill.
    os._exit(1)


if __name__ == "__main__":
    hold_lifeline()
    runpy.run_module("prefect", run_name="__main__", alter_sys=True)
