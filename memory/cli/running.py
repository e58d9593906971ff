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
    batch: Annotated[
        bool, typer.Option("--batch", help="Extract through the Batch API, at half price.")
    ] = False,
) -> None:
    """Consolidate the sources in yester.toml every night."""
    from yester.flows.scheduling import run_schedule
    from yester.settings import load_settings

    run_schedule(load_settings(**settings, cron=cron), port, warn, batch=batch)


@command(*PLACE, *CALENDAR, *MODEL)
def serve(
    settings: GivenSettings,
    host: Annotated[
        str,
        typer.Option(
            metavar="ADDRESS", help="Beyond loopback it needs --allow-host and YESTER_TOKEN."
        ),
    ] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 is any.")] = 8765,
    allow_host: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="A name by which clients call the server. Repeatable."),
    ] = None,
    token_for: Annotated[
        str | None,
        typer.Option(metavar="SPACE", help="Only print a token that opens this space alone."),
    ] = None,
) -> None:
    """Serve the HTTP API, the MCP tools and the timeline page."""
    from yester.server.access import main_token, space_token
    from yester.server.listening import Listening
    from yester.settings import load_settings
    from yester.store.naming import checked_name

    loaded, listening = load_settings(**settings), Listening.checked(host, port, allow_host or ())
    token = main_token(loaded.home)
    if token_for is not None:
        say(space_token(token, checked_name(token_for)))
        return
    from yester.server.serving import run_server

    run_server(loaded, token, listening, lambda line: print(line, flush=True))


@command(*PLACE, *CALENDAR, *MODEL)
def mcp(settings: GivenSettings) -> None:
    """Serve the MCP tools over stdio, favouring the project of the current folder."""
    from yester import Memory
    from yester.server.favouring import favoured_in
    from yester.server.tools import mcp_server
    from yester.settings import load_settings
    from yester.store import Space

    loaded = load_settings(**settings)
    memory, space = Memory.of(loaded), Space(loaded.home, loaded.space)
    mcp_server(lambda _: memory, favoured_in(Path.cwd(), memory, space)).run()
