"""A first start: where agents keep their logs, and the lines that connect them to yester."""

import json
import os
import shlex
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import tomlkit

from yester.settings import Settings


class _Agent(NamedTuple):
    name: str
    variable: str | None
    """It moves the agent's own folder."""
    folder: str
    logs: str
    pattern: str
    adds_server: str


_AGENTS = (
    _Agent(
        "Claude Code",
        "CLAUDE_CONFIG_DIR",
        "~/.claude",
        "projects",
        "*/*.jsonl",
        "claude mcp add --scope user yester -- {python}",
    ),
    _Agent(
        "Codex CLI",
        "CODEX_HOME",
        "~/.codex",
        "sessions",
        "**/rollout-*",
        "codex mcp add yester -- {python}",
    ),
    _Agent(
        "Gemini CLI",
        None,
        "~/.gemini",
        "tmp",
        "*/chats/session-*",
        "gemini mcp add --scope user yester {python} --",
    ),
)


class Logs(NamedTuple):
    agent: _Agent
    folder: Path
    files: int
    size: int


def usual_places() -> dict[Path, _Agent]:
    return {
        Path(os.environ.get(a.variable or "") or a.folder).expanduser().absolute() / a.logs: a
        for a in _AGENTS
    }


def find_logs() -> Iterator[Logs]:
    """By their names and sizes. No file is opened before the user has agreed."""
    for folder, agent in usual_places().items():
        if sizes := [path.stat().st_size for path in folder.glob(agent.pattern) if path.is_file()]:
            yield Logs(agent, folder, len(sizes), sum(sizes))


def add_sources(settings: Settings, folders: Sequence[Path]) -> Path:
    """Whatever else yester.toml holds stays as it is, comments too."""
    path, listed = settings.home / "yester.toml", settings.sources.get(settings.space, [])
    if new := [str(folder) for folder in folders if folder not in listed]:
        document = tomlkit.parse(path.read_text("utf-8-sig") if path.exists() else "")
        sources = document.setdefault("sources", tomlkit.table())
        if not isinstance(given := sources.get(settings.space, []), list):
            given = [given]
        given.extend(new)
        sources[settings.space] = given
        settings.home.mkdir(mode=0o700, parents=True, exist_ok=True)
        target = path.resolve()
        draft = target.with_name(f".{target.name}.draft")
        draft.touch(target.stat().st_mode if target.exists() else 0o600)
        draft.write_text(tomlkit.dumps(document), encoding="utf-8")
        draft.replace(target)
    return path


def next_steps(settings: Settings, found: Sequence[Logs]) -> Iterator[str]:
    """An agent starts these with its own path and environment, so each names all that it needs."""
    # Without -P, a module in the agent's folder could stand in for one of ours.
    python, module = shlex.quote(sys.executable), "-P -m yester"
    program = f"{python} {module}"
    home = f"--home={settings.home}"
    place = shlex.join([home, *[f"--space={settings.space}"] * (settings.space != "default")])
    brief = f"{program} brief --project . {place}"
    hook = {"SessionStart": [{"hooks": [{"type": "command", "command": brief}]}]}
    yield "\nTo give your agent the memory's tools:"
    for logs in found:
        yield f"  {logs.agent.adds_server.format(python=python)} {module} mcp {place}"
    yield "\nTo load the project's brief when a session starts, add to Claude Code's settings.json:"
    yield f'  "hooks": {json.dumps(hook)}'
    yield "or, for any other agent, to its AGENTS.md or GEMINI.md:"
    yield f"  At the start of a session, run `{brief}`."
    yield "\nTo read new sessions every night, keep this running:"
    yield f"  {program} schedule {shlex.quote(home)}"
