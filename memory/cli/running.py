"""Commands that keep running, or that ready a machine for it."""

from pathlib import Path
from typing import Annotated

import typer

from yester.cli.app import CALENDAR, MODEL, PLACE, GivenSettings, command
from yester.cli.terminal import say, warn


@command()
def download(
    _: GivenSettings,
    folder: Annotated[Path, typer.Argument(help="For YESTER_MODEL_FOLDER, on another machine.")],
) -> None:
    """Put the local models' files in a folder, for a machine with no network."""
    from yester.models.hub import EMBEDDER, ENCODER

    for model in (EMBEDDER, ENCODER):
        model.copy_to(folder)
    say(f"Set YESTER_MODEL_FOLDER to a copy of {folder}.")


@command("home")
def schedule(
    settings: GivenSettings,
    cron: Annotated[str | None, typer.Option(help="In local time. [default: 0 3 * * *]")] = None,
    port: Annotated[
        int, typer.Option(min=0, max=65535, help="Of its own Prefect server; 0 is any.")
    ] = 0,
) -> None:
    """Consolidate the sources in yester.toml every night."""
    from yester.flows.scheduling import run_schedule
    from yester.settings import load_settings

    run_schedule(load_settings(**settings, cron=cron), port, warn)


@command(*PLACE, *CALENDAR, *MODEL)
def serve(
    settings: GivenSettings,
    port: Annotated[int, typer.Option(min=0, max=65535, help="On loopback; 0 is any.")] = 8765,
    token_for: Annotated[
        str | None,
        typer.Option(metavar="SPACE", help="Only print a token that opens this space alone."),
    ] = None,
) -> None:
    """Serve the HTTP API, the MCP tools and the timeline page."""
    from yester.server.access import main_token, space_token
    from yester.settings import load_settings

    loaded = load_settings(**settings)
    token = main_token(loaded.home)
    if token_for:
        say(space_token(token, token_for))
        return
    from yester.server.serving import run_server

    run_server(loaded, token, port, lambda link: print(f"Open {link}", flush=True))


@command(*PLACE, *CALENDAR, *MODEL)
def mcp(settings: GivenSettings) -> None:
    """Serve the MCP tools over stdio."""
    from yester import Memory
    from yester.server.tools import mcp_server

    memory = Memory(**settings)
    mcp_server(lambda _: memory).run()
