"""Commands that correct, erase and carry off a space's data."""

import sys
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from yester.cli import views
from yester.cli.app import PLACE, GivenSettings, Json, command
from yester.cli.reading import Status, without_model
from yester.cli.terminal import progress, show, table, warn
from yester.cli.writing import finish
from yester.errors import InputError


@command(*PLACE)
def forget(
    settings: GivenSettings,
    session: Annotated[
        str | None, typer.Option(metavar="ID", help="One session, by id or name.")
    ] = None,
    id: Annotated[
        str | None,
        typer.Option("--id", metavar="ID", help="The turns that tell an event or a fact."),
    ] = None,
    project: Annotated[
        str | None, typer.Option(metavar="NAME", help="Every session of a project.")
    ] = None,
    text: Annotated[
        str | None, typer.Option(metavar="WORDS", help="Every turn with these words.")
    ] = None,
    before: Annotated[
        str | None, typer.Option(metavar="DATE", help="All said before this day.")
    ] = None,
    everything: Annotated[bool, typer.Option("--all", help="Everything in the space.")] = False,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask.")] = False,
    as_json: Json = False,
) -> None:
    """Erase text from every file, for good."""
    memory = without_model(settings)
    erase = partial(
        memory.forget,
        session=session,
        id=id,
        project=project,
        text=text,
        before=before,
        all=everything,
    )
    if not yes:
        preview = erase(dry_run=True)
        warn("\n".join([*views.forgotten(preview), *preview.unreached]))
        typer.confirm(
            f"Forget this from the space {memory.space!r}? It cannot be undone",
            abort=True,
            err=True,
        )
    result = erase()
    show(result, as_json, lambda each: ["Forgotten. " + next(views.forgotten(each))])
    for line in result.unreached:
        warn(f"Warning: {line}")


@command(*PLACE)
def correct(
    settings: GivenSettings,
    id: Annotated[str, typer.Argument(help="As `timeline` and `facts` print it.")],
    date: Annotated[str | None, typer.Option(help='A day, or a period such as "May 2024".')] = None,
    status: Annotated[Status | None, typer.Option(help="The event's true status.")] = None,
    retract: Annotated[
        bool, typer.Option("--retract", help="Drop the row; its turn stays.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Change an event's date or status, or retract a row."""
    from yester.records.results import Event

    row = without_model(settings).correct(id, date=date, status=status, retract=retract)
    lines = (
        ["Retracted."]
        if row is None
        else views.events([row])
        if isinstance(row, Event)
        else views.facts([row])
    )
    show(row, as_json, lambda _: lines)


@command(*PLACE)
def export(
    settings: GivenSettings,
    file: Annotated[Path | None, typer.Argument(help="A new file. [default: stdout]")] = None,
) -> None:
    """Write a whole space as JSON Lines."""
    memory = without_model(settings)
    if file is None:
        memory.export(sys.stdout)
        return
    memory.status()
    if file.exists():
        raise InputError(f"{file} exists already.")
    file.touch(0o600)
    with file.open("w", encoding="utf-8") as out:
        memory.export(out)


@command(*PLACE, name="import")
def import_(settings: GivenSettings, file: Path, as_json: Json = False) -> None:
    """Make a new space from an export."""
    with progress() as on_progress:
        report = without_model(settings).import_(file, on_progress=on_progress)
    finish(report, as_json)


@command(*PLACE)
def sql(settings: GivenSettings, query: str, as_json: Json = False) -> None:
    """Run one SELECT over events, facts, receipts, turns, sessions and rejections."""
    show(
        without_model(settings).sql(query),
        as_json,
        lambda result: table([result.columns, *result.rows]),
    )
