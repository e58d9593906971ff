"""The command for a first start."""

from typing import Annotated

import typer

import yester
from yester.cli import views
from yester.cli.app import CALENDAR, MODEL, PLACE, GivenSettings, command
from yester.cli.terminal import progress, say, table
from yester.errors import NotFoundError


@command(*PLACE, *CALENDAR, *MODEL)
def init(
    settings: GivenSettings,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Read all that is found.")] = False,
) -> None:
    """Find your coding agents' logs, ask, and read them. Changes no other program's settings."""
    from yester.settings import load_settings
    from yester.upkeep.starting import add_sources, find_logs, next_steps, usual_places

    loaded, found = load_settings(**settings), list(find_logs())
    memory = yester.Memory.of(loaded)
    if not found:
        raise NotFoundError(
            f"There are no logs in {', '.join(map(str, usual_places()))}. "
            "Name other transcripts yourself: yester consolidate PATH..."
        )
    rows = [(f.agent.name, f.folder, f"{f.files:,} files, {f.size / 1e6:,.1f} MB") for f in found]
    say("Found:", *(f"  {line}" for line in table(rows)))
    if loaded.model not in (None, "builtin"):
        say(f"What is read goes to {loaded.server(loaded.model or '').base_url}.")
    chosen = [f for f in found if yes or typer.confirm(f"Read the logs of {f.agent.name}?", True)]
    if not chosen:
        say("Nothing was read or written.")
        return
    folders = [logs.folder for logs in chosen]
    say(f"They are listed in {add_sources(loaded, folders)}.")
    with progress() as on_progress:
        report = memory.consolidate(folders, on_progress=on_progress)
    say(*report.lines())
    if memory.exists:
        say("", *views.projects(memory.projects()))
    say(*next_steps(loaded, chosen))
    if not report.ok:
        raise typer.Exit(1)
