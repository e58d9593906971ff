"""Commands that put conversations into a space."""

import tempfile
from importlib.resources import as_file, files
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import yester
from yester.cli import comparisons, views
from yester.cli.app import CALENDAR, MODEL, PLACE, GivenSettings, Json, command
from yester.cli.outputs import refuse_unwritable
from yester.cli.reading import without_model
from yester.cli.terminal import progress, say, show
from yester.errors import InputError

if TYPE_CHECKING:
    from yester.records.report import Report

DEMO_NOW = "2025-04-07"
DEMO_QUESTIONS = (
    "Which happened first, adopting the dog or moving to Tartu?",
    "How many days passed between Maren's graduation and the studio opening?",
    "When did I renew the insurance?",
    "Where do I live now?",
    "When did I go to Lisbon?",
)


@command()
def demo(_: GivenSettings, as_json: Json = False) -> None:
    """Consolidate a few weeks of example chats, and ask about them. Keeps nothing."""
    example = files("yester.examples") / "chats.jsonl"
    with tempfile.TemporaryDirectory() as home, as_file(example) as path, progress() as on_progress:
        memory = yester.Memory(
            home, space="demo", timezone="Europe/Tallinn", date_order="DMY", model="builtin"
        )
        report = memory.consolidate([path], on_progress=on_progress)
        timeline = memory.timeline()
        answers = {question: memory.ask(question, now=DEMO_NOW) for question in DEMO_QUESTIONS}
    lines = [*report.lines(), "", *views.events(timeline)]
    for question, answer in answers.items():
        lines += ["", f"> {question}", *views.answer(answer)]
    show({"report": report, "timeline": timeline, "answers": answers}, as_json, lambda _: lines)


@command(*PLACE, *CALENDAR, *MODEL)
def consolidate(
    settings: GivenSettings,
    paths: Annotated[
        list[Path] | None,
        typer.Argument(
            help="Files, folders or zips. [default: the space's sources in yester.toml]"
        ),
    ] = None,
    again: Annotated[
        bool, typer.Option("--again", help="Also redo what other extractors read.")
    ] = False,
    batch: Annotated[
        bool, typer.Option("--batch", help="Use the Batch API: half the price, and up to a day.")
    ] = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Only estimate calls and tokens.")
    ] = False,
    max_tokens: Annotated[
        int | None, typer.Option(min=0, help="Stop at this cap; the rest waits.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Read transcripts into a space. Safe to repeat."""
    memory = yester.Memory(**settings)
    if not (paths or memory.sources or memory.exists):
        raise InputError("Give the transcripts to read: yester consolidate PATH...")
    with progress() as on_progress:
        report = memory.consolidate(
            paths or memory.sources,
            again=again,
            batch=batch,
            dry_run=dry_run,
            max_tokens=max_tokens,
            on_progress=on_progress,
        )
    finish(report, as_json)


@command(*PLACE, *CALENDAR)
def rebuild(settings: GivenSettings, as_json: Json = False) -> None:
    """Remake events, facts and the index, with no model call."""
    with progress() as on_progress:
        report = without_model(settings).rebuild(on_progress=on_progress)
    finish(report, as_json)


@command(*PLACE, "timezone", "base_url")
def diff(
    settings: GivenSettings,
    arguments: Annotated[
        list[str],
        typer.Argument(
            metavar="A B... PATH...",
            help="Extractors (builtin, MODEL or MODEL@URL), then transcripts.",
        ),
    ],
    runs: Annotated[
        int, typer.Option(min=1, max=20, help="Repeat each model, to see its noise.")
    ] = 1,
    sample: Annotated[
        int | None, typer.Option(min=1, help="Draw this many sessions from the space.")
    ] = None,
    html: Annotated[Path | None, typer.Option(help="Write a self-contained report here.")] = None,
    fail_above: Annotated[
        float | None,
        typer.Option(
            min=0, max=1, metavar="RATE", help="Exit 1 above this invention rate, or with no rows."
        ),
    ] = None,
    fail_missed_above: Annotated[
        float | None,
        typer.Option(min=0, max=1, metavar="RATE", help="Exit 1 above this miss rate."),
    ] = None,
    as_json: Json = False,
) -> None:
    """Compare extractors on transcripts, and find invented and missed rows. Changes no space."""
    split = next(
        (at for at, each in enumerate(arguments) if at > 1 and _is_path(each)), len(arguments)
    )
    if html:
        refuse_unwritable(html, inputs=map(Path, arguments[split:]))
    with progress() as on_progress:
        result = without_model(settings).diff(
            arguments[:split], arguments[split:], runs=runs, sample=sample, on_progress=on_progress
        )
    show(result, as_json, comparisons.lines_of)
    if html:
        html.touch(0o600)
        html.write_text(result.html(), encoding="utf-8", errors="replace")
    gates = {}
    if fail_above is not None:
        gates[f"Above the limit of {fail_above:.1%}"] = result.above(fail_above)
        gates["No rows, where others found some"] = result.silent
    if fail_missed_above is not None:
        gates[f"Missed over {fail_missed_above:.1%}"] = result.missing_above(fail_missed_above)
    if (
        faults := [f"{why}: {', '.join(who)}." for why, who in gates.items() if who]
    ) and not as_json:
        say("", *faults)
    if faults or any(summary.failed for summary in result.extractors):
        raise typer.Exit(1)


def finish(report: "Report", as_json: bool) -> None:
    show(report, as_json, lambda each: each.lines())
    if not report.ok:
        raise typer.Exit(1)


def _is_path(argument: str) -> bool:
    return (
        argument.endswith((".json", ".jsonl", ".zip"))
        or argument[:1] in "./~"
        or Path(argument).exists()
    )
