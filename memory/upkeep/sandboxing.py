"""Runs a query in a process that can be ended.

DuckDB's own limits of memory and time miss what a single call of a function takes, and what a
result takes in Python.
"""

import atexit
import os
import pickle
import sys
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from subprocess import DEVNULL, PIPE
from typing import Any

import psutil

from yester.errors import InputError, YesterError
from yester.upkeep import sandbox

# The rest of the 2 GB is for this process, and for what the query takes between two looks.
_MOST_BYTES = 1_650_000_000
_MOST_IDLE_BYTES = 300_000_000
_POLL_SECONDS = 0.005
_GRACE_SECONDS = 5

_idle: dict[int, list[psutil.Popen]] = defaultdict(list)
"""A start takes far longer than most queries, so a process is kept. A fork must start its own."""


def select_in_sandbox(sql: str, tables: dict[str, Any], zone: str) -> sandbox.Result:
    process, is_kept = _take(), False
    with ThreadPoolExecutor(1) as pool:
        try:
            exchange = pool.submit(_exchange, process, (sql, tables, zone))
            deadline = time.monotonic() + sandbox.SECONDS + _GRACE_SECONDS
            while not wait([exchange], _POLL_SECONDS).done:
                if process.memory_info().rss > _MOST_BYTES:
                    raise InputError(sandbox.TOO_LARGE)
                if time.monotonic() > deadline:
                    raise InputError(f"The query is over the limit of {sandbox.SECONDS} seconds.")
            answer = exchange.result()
            is_kept = not _idle[os.getpid()] and process.memory_info().rss < _MOST_IDLE_BYTES
        except (EOFError, OSError, pickle.UnpicklingError, psutil.NoSuchProcess):
            raise YesterError("The query's process died, perhaps out of memory.") from None
        finally:
            if is_kept:
                _idle[os.getpid()].append(process)
            else:
                _end(process)
    if isinstance(answer, Exception):
        raise answer
    return answer


def _take() -> psutil.Popen:
    with suppress(IndexError):
        while (process := _idle[os.getpid()].pop()).poll() is not None:
            _end(process)
        return process
    command = [sys.executable, "-P", "-m", sandbox.__name__]
    return psutil.Popen(command, stdin=PIPE, stdout=PIPE, stderr=DEVNULL)


def _exchange(process: psutil.Popen, request: object) -> sandbox.Result | Exception:
    pickle.dump(request, process.stdin)
    process.stdin.flush()
    answer: sandbox.Result | Exception = pickle.load(process.stdout)
    return answer


def _end(process: psutil.Popen) -> None:
    # Leaving the block closes its pipes and waits for it.
    with suppress(psutil.NoSuchProcess, BrokenPipeError), process:
        process.kill()


@atexit.register
def _end_idle() -> None:
    for process in _idle.pop(os.getpid(), ()):
        _end(process)
