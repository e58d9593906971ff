"""Times every feature on every interface, with mem0 beside it."""

import asyncio
import io
import json
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from statistics import mean, median
from typing import Any, TypeVar

from mcp import Client, StdioServerParameters

from yester import Memory
from yester.errors import YesterError
from yester.eval.processes import YESTER, Finished, environment, serving, timed
from yester.eval.workload import Workload, exchanges, write_files
from yester.models.embedding import LocalEmbedder
from yester.records.report import OnProgress, Progress

T = TypeVar("T")
Figures = Iterator[tuple[str, float]]

NOW = "2024-01-01"
REPEATS = 3
LARGEST_FOR_MEM0 = 1000
_COLD_QUESTIONS = 7
_NEW_SESSIONS = 2 * REPEATS
_LIVE_SESSIONS = 30
_SPARE_SESSIONS = _LIVE_SESSIONS + _NEW_SESSIONS


def measure_speed(
    file: Path, sizes: Sequence[int], mem0_python: Path | None, on_progress: OnProgress
) -> dict[str, dict[int, float]]:
    """For each measure, its figure at each number of sessions."""
    load = Workload.of(file, max(sizes) + _SPARE_SESSIONS)
    figures: dict[str, dict[int, float]] = {}
    for done, size in enumerate(sizes):
        on_progress(Progress("timing", done, len(sizes)))
        with tempfile.TemporaryDirectory() as scratch:
            home = Path(scratch)
            parts = [
                part(home, load, size)
                for part in (_ingest, _library, _commands, _servers, _live, _changes)
            ]
            if mem0_python and size <= LARGEST_FOR_MEM0:
                parts.append(_mem0(home, load, size, mem0_python))
            for name, value in (figure for part in parts for figure in part):
                figures.setdefault(name, {})[size] = round(value, 3)
    return figures


def _median_ms(call: Callable[[T], object], items: Iterable[T]) -> float:
    return 1000 * median(_seconds(call, items))


def _seconds(call: Callable[[T], object], items: Iterable[T]) -> list[float]:
    seconds = []
    for item in items:
        started = time.perf_counter()
        call(item)
        seconds.append(time.perf_counter() - started)
    return seconds


def _memory(home: Path) -> Memory:
    return Memory(home, space="default", timezone="UTC", model="builtin")


def _kilobytes(folder: Path) -> float:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file()) / 1000


def _ingest(home: Path, load: Workload, size: int) -> Figures:
    folder = write_files(home / "transcripts", load.sessions[:size])
    run = timed([*YESTER, "consolidate", str(folder)], home)
    yield "ingest, command with its start-up, s a session", run.seconds / size
    yield "ingest, peak memory, MiB", run.peak_mib
    yield "disk, kB a session", _kilobytes(home / "spaces") / size
    yield "a night with nothing new, s", timed([*YESTER, "consolidate", str(folder)], home).seconds
    # As for mem0, libraries and models are loaded before the clock starts.
    sample = load.sessions[: min(size, 50)]
    Memory(home / "warm", model="builtin").consolidate(
        write_files(home / "other", load.sessions[-1:])
    )
    fresh = Memory(home / "fresh", model="builtin")
    yield (
        "ingest of 50 into a new space, Python, s a session",
        _median_ms(fresh.consolidate, [write_files(home / "sample", sample)]) / 1000 / len(sample),
    )
    said = [
        m["content"] for line in sample for m in json.loads(line)["messages"] if m["role"] == "user"
    ]
    yield (
        "embedding the user turns alone, s a session",
        _median_ms(LocalEmbedder().embed, [said]) / 1000 / len(sample),
    )


def _library(home: Path, load: Workload, _: int) -> Figures:
    memory = _memory(home)
    yield (
        "first recall, which loads the space, Python, ms",
        _median_ms(memory.recall, load.questions[:1]),
    )
    yield "ask, Python, ms", _median_ms(lambda text: memory.ask(text, now=NOW), load.about_time)
    yield (
        "recall, Python, ms",
        _median_ms(lambda text: memory.recall(text, now=NOW), load.questions),
    )
    yield "notes for a message, Python, ms", _median_ms(memory.notes, load.questions)
    events = memory.timeline(limit=100)
    yield "source, Python, ms", _median_ms(memory.source, [event.id for event in events[:20]])
    calls: dict[str, Callable[[], object]] = {
        "timeline of 100": lambda: memory.timeline(limit=100),
        "facts, 100": lambda: memory.facts(limit=100),
        "brief": memory.brief,
        "status": memory.status,
        "doctor": memory.doctor,
        "sql": lambda: memory.sql("SELECT status, count(*) FROM events GROUP BY ALL"),
        "export": lambda: memory.export(io.StringIO()),
    }
    for name, call in calls.items():
        yield f"{name}, Python, ms", _median_ms(lambda each: each(), [call] * REPEATS)


def _commands(home: Path, load: Workload, _: int) -> Figures:
    commands = {
        "--help": ["--help"],
        "timeline of 100": ["timeline", "--limit", "100"],
        "status": ["status"],
        "brief --out": ["brief", "--out", str(home / "brief")],
        "brief --check": ["brief", "--check"],
    }
    for name, texts in (("ask", load.about_time), ("recall", load.questions)):
        runs = [timed([*YESTER, name, text], home).seconds for text in texts[:_COLD_QUESTIONS]]
        yield f"{name}, new process, median, s", median(runs)
        yield f"{name}, new process, slowest, s", max(runs)
    for name, arguments in commands.items():
        yield (
            f"{name}, new process, s",
            median(timed([*YESTER, *arguments], home).seconds for _ in range(REPEATS)),
        )
    (home / "spaces/default/outputs.json").unlink()


def _servers(home: Path, load: Workload, _: int) -> Figures:
    questions = {"ask": load.about_time, "recall": load.questions}
    with serving(home) as client:
        for name, texts in questions.items():

            def post(text: str, route: str = name) -> None:
                client.post(
                    f"/v1/spaces/default/{route}", json={"question": text, "now": NOW}
                ).raise_for_status()

            yield f"{name}, HTTP, ms", _median_ms(post, texts)
    yield from asyncio.run(_over_mcp(home, questions)).items()


async def _over_mcp(home: Path, questions: dict[str, list[str]]) -> dict[str, float]:
    figures = {}
    server = StdioServerParameters(
        command=YESTER[0], args=[*YESTER[1:], "mcp"], env=environment(home)
    )
    async with Client(server) as client:
        for name, texts in questions.items():
            seconds = []
            for text in texts:
                started = time.perf_counter()
                if (await client.call_tool(name, {"question": text, "now": NOW})).is_error:
                    raise YesterError(f"The MCP tool {name} failed.")
                seconds.append(time.perf_counter() - started)
            figures[f"{name}, MCP, ms"] = 1000 * median(seconds)
    return figures


def _live_exchanges(load: Workload) -> list[dict[str, Any]]:
    return exchanges(load.sessions[-_SPARE_SESSIONS:-_NEW_SESSIONS])


def _live(home: Path, load: Workload, _: int) -> Figures:
    """As an agent does on every turn: it adds the last exchange, and recalls for the next."""
    memory = _memory(home)

    def turn(pair: tuple[dict[str, Any], dict[str, Any]]) -> None:
        last, next_ = pair
        memory.add(last["messages"], session_id=last["id"])
        memory.recall(next_["messages"][0]["content"])

    yield from _spread(
        "add an exchange, then recall", _seconds(turn, pairwise(_live_exchanges(load)))
    )


def _spread(name: str, seconds: list[float]) -> Figures:
    """The first, which loads the models, is left out."""
    yield f"{name}, median, ms", 1000 * median(seconds[1:])
    yield f"{name}, mean, ms", 1000 * mean(seconds[1:])
    yield f"{name}, slowest, ms", 1000 * max(seconds[1:])


def _changes(home: Path, load: Workload, _: int) -> Figures:
    memory, spare = _memory(home), load.sessions[-_NEW_SESSIONS:]
    folders = [write_files(home / f"new-{number}", [line]) for number, line in enumerate(spare)]
    yield "one new session, Python, ms", _median_ms(memory.consolidate, folders[:REPEATS])
    runs = (timed([*YESTER, "consolidate", str(folder)], home) for folder in folders[REPEATS:])
    yield "one new session, new process, s", median(run.seconds for run in runs)
    yield (
        "correct, Python, ms",
        _median_ms(lambda event: memory.correct(event.id, date=NOW), memory.timeline(limit=1)),
    )
    yield (
        "forget a session, Python, ms",
        _median_ms(lambda line: memory.forget(session=json.loads(line)["id"]), spare[:1]),
    )


def _mem0(home: Path, load: Workload, size: int, python: Path) -> Figures:
    script = Path(__file__).with_name("mem0_timing.py")

    def run(task: str, lines: Iterable[str]) -> tuple[Finished, list[float]]:
        (file := home / "mem0.jsonl").write_text("\n".join(lines), encoding="utf-8")
        done = timed([str(python), "-P", str(script), str(home / "mem0"), task, str(file)], home)
        return done, json.loads(done.output.splitlines()[-1])

    ingest, seconds = run("ingest", load.sessions[:size])
    yield "mem0: ingest with its start-up, s a session", ingest.seconds / size
    yield "mem0: ingest, s a session", mean(seconds)
    yield "mem0: ingest, peak memory, MiB", ingest.peak_mib
    yield "mem0: disk, kB a session", _kilobytes(home / "mem0") / size
    yield "mem0: search, ms", 1000 * median(run("search", map(json.dumps, load.questions))[1])
    firsts = (run("search", [json.dumps(text)])[0] for text in load.questions[:REPEATS])
    yield "mem0: first search, new process, s", median(each.seconds for each in firsts)
    live = run("live", map(json.dumps, pairwise(_live_exchanges(load))))[1]
    yield from _spread("mem0: add an exchange, then search", live)
