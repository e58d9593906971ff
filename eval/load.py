"""Clients recall over HTTP while another process consolidates into the same space."""

import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle
from pathlib import Path
from statistics import median, quantiles

import httpx2

from yester import Memory
from yester.eval.processes import YESTER, serving, timed
from yester.eval.workload import Workload, write_files
from yester.models.sieve import may_ask_for_a_sum

_FIRST_SESSIONS = 50
# A session whose rows are in, but that is not marked so, or the reverse, was seen half written.
_HALF_WRITTEN = """
    SELECT count(*) FROM sessions
    WHERE (state = 'done') <> (id IN (SELECT session_id FROM receipts))
        OR turns <> (SELECT count(*) FROM turns WHERE session_id = sessions.id)
"""


def measure_load(file: Path, clients: int, sessions: int, seconds: float) -> dict[str, float]:
    """Goes on for `seconds`, and at least until the consolidation has ended."""
    load = Workload.of(file, _FIRST_SESSIONS + sessions)
    with tempfile.TemporaryDirectory() as scratch:
        home = Path(scratch)
        timed(
            [
                *YESTER,
                "consolidate",
                str(write_files(home / "old", load.sessions[:_FIRST_SESSIONS])),
            ],
            home,
        )
        new = write_files(home / "new", load.sessions[_FIRST_SESSIONS:])
        with serving(home) as client, ThreadPoolExecutor(clients + 1) as pool:
            for text in load.about_time[-3:]:
                _recall(client, text)
            writer = pool.submit(timed, [*YESTER, "consolidate", str(new)], home)
            deadline = time.monotonic() + seconds

            def goes_on() -> bool:
                return time.monotonic() < deadline or not writer.done()

            def keep_recalling(start: int) -> list[tuple[float, bool, str]]:
                texts = cycle(load.questions[start:] + load.questions[:start])
                return [_recall(client, next(texts)) for _ in iter(goes_on, False)]

            asking = [pool.submit(keep_recalling, 5 * number) for number in range(clients)]
            half_written, memory = 0, Memory(home, space="default", model="builtin")
            while goes_on():
                half_written += memory.sql(_HALF_WRITTEN).rows[0][0]
                time.sleep(2)
            waits, successes, asked = zip(
                *(each for future in asking for each in future.result()), strict=True
            )
            stored = sum(client.get("/v1/spaces/default/status").json()["sessions"].values())
    sums = {text for text in load.questions if may_ask_for_a_sum(text, None)}
    plain = [wait for wait, text in zip(waits, asked, strict=True) if text not in sums] or waits
    return {
        "requests": len(waits),
        "errors": successes.count(False),
        "half-written sessions seen": half_written,
        "sessions stored at the end": stored,
        "median, s": round(median(waits), 3),
        "99th percentile, s": round(quantiles(waits, n=100)[-1], 3),
        "99th percentile but for questions of order or elapsed time, s": round(
            quantiles(plain, n=100)[-1], 3
        ),
        "slowest, s": round(max(waits), 3),
        "consolidation, s": round(writer.result().seconds, 1),
    }


def _recall(client: httpx2.Client, question: str) -> tuple[float, bool, str]:
    started = time.perf_counter()
    response = client.post("/v1/spaces/default/recall", json={"question": question})
    return time.perf_counter() - started, response.is_success, question
