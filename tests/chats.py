"""Short ways to write transcripts, and to look into a space."""

import io
import json
import subprocess
import sys
from contextlib import contextmanager

from yester.store import Write
from yester.store.backlog import TABLES

YESTER = [sys.executable, "-m", "yester"]


def session(name, day, *texts):
    """The texts take turns, the user's first. `day` may be a whole time, or None."""
    started = day and (day if "T" in day else f"{day}T12:00:00")
    messages = [{"role": ("user", "assistant")[i % 2], "content": t} for i, t in enumerate(texts)]
    return {"id": name, "started_at": started, "messages": messages}


def write(path, *sessions):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(each) + "\n" for each in sessions), encoding="utf-8")
    return path


def tell(memory, day, *texts):
    return memory.add(session("", day, *texts)["messages"], said_at=f"{day}T12:00:00")


def spans(memory, **filters):
    return [(event.predicate, str(event.span)) for event in memory.timeline(**filters)]


def contents(memory):
    """Everything that two equal spaces have in common, in DuckDB and in LanceDB."""
    found = {"events": memory.timeline(), "facts": memory.facts()}
    for view in ("turns", "sessions", "rejections"):
        found[view] = sorted(map(repr, memory.sql(f"FROM {view}").rows))
    with memory._space.writing(Write.ADDS) as connection:
        memory._space.index.tidy(connection)
    for name in TABLES:
        with memory._space.index.opened(name) as table:
            found[f"index of {name}"] = sorted(map(repr, table.to_arrow().to_pylist()))
    return found


def unpacked(memory):
    """Both stores compress text, so their bytes alone would prove little."""
    out = io.StringIO()
    memory.export(out)
    return f"{out.getvalue()} {contents(memory)}".lower()


def chat(*texts):
    return session("", None, *texts)["messages"]


def stored(memory):
    """Each session's texts, in order."""
    query = "SELECT list(text ORDER BY position) FROM turns GROUP BY session_id"
    return sorted(texts for [texts] in memory.sql(query).rows)


def files_with(folder, word):
    return [p for p in folder.rglob("*") if p.is_file() and word.encode() in p.read_bytes().lower()]


def run(*arguments, **options):
    command = [*YESTER, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=200, **options)


@contextmanager
def running(*arguments, **options):
    with subprocess.Popen([*YESTER, *map(str, arguments)], text=True, **options) as process:
        try:
            yield process
        finally:
            process.terminate()
