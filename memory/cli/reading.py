"""Commands that read a space."""

import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

import yester
from yester.cli import views
from yester.cli.app import MODEL, PLACE, GivenSettings, Json, Now, Project, command
from yester.cli.terminal import say, show, warn
from yester.errors import NotFoundError

About = Annotated[str | None, typer.Option(metavar="WORDS", help="Only rows with all these words.")]
Limit = Annotated[int | None, typer.Option(min=1, help="At most this many.")]
Out = Annotated[
    Path | None, typer.Option(metavar="DIR", help="Write Markdown files here, and keep them fresh.")
]
Status = Literal["happened", "planned", "denied", "cancelled"]


@command(*PLACE, *MODEL)
def ask(
    settings: GivenSettings,
    question: list[str],
    now: Now = None,
    project: Project = None,
    as_json: Json = False,
) -> None:
    """Answer a question about time, with its receipts."""
    memory = yester.Memory(**settings)
    project = _known(project, settings)
    show(memory.ask(" ".join(question), now=now, project=project), as_json, views.answer)


@command(*PLACE)
def timeline(
    settings: GivenSettings,
    since: Annotated[
        str | None, typer.Option(metavar="DATE", help='A date, or words like "last May".')
    ] = None,
    until: Annotated[
        str | None, typer.Option(metavar="DATE", help="The last day, inclusive.")
    ] = None,
    about: About = None,
    subject: Annotated[
        str | None, typer.Option(help="Only events whose subject has this in it.")
    ] = None,
    status: Annotated[Status | None, typer.Option(help="Only events of this status.")] = None,
    limit: Limit = None,
    project: Project = None,
    csv: Annotated[
        bool, typer.Option("--csv", help="Print CSV that is safe in a spreadsheet.")
    ] = False,
    as_json: Json = False,
) -> None:
    """List events, earliest first."""
    memory = without_model(settings)
    project = _known(project, settings)
    events = memory.timeline(
        since=since,
        until=until,
        about=about,
        subject=subject,
        status=status,
        limit=limit,
        project=project,
    )
    if csv:
        from yester.upkeep.spreadsheets import write_csv

        write_csv(events, sys.stdout)
    else:
        show(events, as_json, views.events, "No event matches.")


@command(*PLACE)
def recap(
    settings: GivenSettings,
    since: Annotated[
        str, typer.Option(metavar="DATE", help='A date, or words like "yesterday".')
    ] = "last week",
    until: Annotated[
        str | None, typer.Option(metavar="DATE", help="The last day, inclusive. [default: today]")
    ] = None,
    now: Now = None,
    project: Project = None,
    as_json: Json = False,
) -> None:
    """Say what was done in a period, by project and day."""
    memory = without_model(settings)
    result = memory.recap(since, until, now=now, project=_known(project, settings))
    show(result, as_json, lambda each: [each.text])


@command(*PLACE)
def facts(
    settings: GivenSettings,
    about: About = None,
    as_of: Annotated[
        str | None, typer.Option(metavar="DATE", help="Only what held on this day.")
    ] = None,
    limit: Limit = None,
    project: Project = None,
    as_json: Json = False,
) -> None:
    """List facts, each with the days in which it held."""
    memory = without_model(settings)
    project = _known(project, settings)
    rows = memory.facts(about=about, as_of=as_of, limit=limit, project=project)
    show(rows, as_json, views.facts, "No fact matches.")


@command(*PLACE)
def recall(
    settings: GivenSettings,
    question: list[str],
    budget: Annotated[int, typer.Option(help="Tokens, of 4 characters each.")] = 2200,
    depth: Annotated[
        Literal["facts", "sources"], typer.Option(help="Rows only, or conversation too.")
    ] = "sources",
    recent: Annotated[
        list[str] | None,
        typer.Option(metavar="TEXT", help="A turn before the question. Repeatable."),
    ] = None,
    now: Now = None,
    project: Project = None,
    as_json: Json = False,
) -> None:
    """Print the evidence for a question, ready for a prompt."""
    memory = without_model(settings)
    project = _known(project, settings)
    context = memory.recall(
        " ".join(question),
        now=now,
        budget=budget,
        depth=depth,
        recent=recent or (),
        project=project,
    )
    show(context, as_json, lambda each: [each.text])


@command(*PLACE)
def source(
    settings: GivenSettings,
    id: str,
    around: Annotated[int, typer.Option(min=0, help="Turns on each side.")] = 2,
    as_json: Json = False,
) -> None:
    """Print the conversation around an event, a fact or a turn."""
    show(without_model(settings).source(id, around=around), as_json, lambda each: [each.text])


@command(*PLACE)
def notes(
    settings: GivenSettings,
    topic: Annotated[str | None, typer.Argument(help="Print this topic's note.")] = None,
    message: Annotated[
        str | None, typer.Option("--for", help="Rank the topics for this message.")
    ] = None,
    section: Annotated[
        str | None, typer.Option(help='Only "now", or a month such as 2024-03.')
    ] = None,
    only_map: Annotated[
        bool, typer.Option("--map", help="Only the sections and their cost.")
    ] = False,
    limit: Limit = None,
    project: Project = None,
    out: Out = None,
    as_json: Json = False,
) -> None:
    """Show the memory by topic."""
    memory = without_model(settings)
    project = _known(project, settings)
    if out:
        show(
            memory.write_notes(out, project=project),
            as_json,
            lambda paths: [f"Wrote {len(paths):,} files to {out}."],
        )
    elif topic and only_map:
        show([memory.note(topic, project=project).map], as_json, views.topics)
    elif topic:
        show(
            memory.note(topic, section=section, project=project), as_json, lambda note: [note.text]
        )
    else:
        show(
            memory.notes(message, limit=limit, project=project),
            as_json,
            views.topics,
            "There is no topic yet.",
        )


@command(*PLACE)
def brief(
    settings: GivenSettings,
    project: Project = None,
    out: Out = None,
    check: Annotated[
        bool, typer.Option("--check", help="Exit 1 if the written brief is unfit.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Make the file that an agent always loads, and its catalogue."""
    memory = without_model(settings)
    project = _known(project, settings)
    if check:
        problems = memory.check_brief(out)
        show(problems, as_json, lambda each: each or ["The brief is fresh and within its budget."])
        raise typer.Exit(bool(problems))
    if out:
        show(
            memory.write_brief(out, project=project),
            as_json,
            lambda paths: [f"Wrote {paths[0]}, and {len(paths) - 1:,} more files."],
        )
    else:
        show(memory.brief(project=project), as_json, lambda each: [each.text])


@command(*PLACE)
def projects(settings: GivenSettings, as_json: Json = False) -> None:
    """List the projects, the one last worked on first."""
    show(without_model(settings).projects(), as_json, views.projects, "No session has a project.")


@command(*PLACE)
def status(settings: GivenSettings, as_json: Json = False) -> None:
    """Show each space's sessions, last run and token use."""
    from yester.upkeep.status import DamagedSpace, survey

    memories = {memory.space: memory for memory in _each_space(settings)}
    rows = survey(memories, lambda name: memories[name].status())
    show(
        rows, as_json, views.statuses, "There is no space yet. `yester consolidate PATH` makes one."
    )
    if any(isinstance(row, DamagedSpace) for row in rows):
        raise typer.Exit(1)


@command(*PLACE)
def doctor(settings: GivenSettings, as_json: Json = False) -> None:
    """Look for silent decay. Exits 1 with the remedy."""
    memories = _each_space(settings, with_sources=True) or [without_model(settings)]
    findings = [finding for memory in memories for finding in memory.doctor()]
    show(findings, as_json, lambda each: [f"{f.space}: {f.problem}\n  {f.remedy}" for f in each])
    if findings:
        raise typer.Exit(1)
    (warn if as_json else say)(f"Healthy: {', '.join(memory.space for memory in memories)}.")


def without_model(settings: GivenSettings) -> "yester.Memory":
    """For commands that call no model, so that a half-made model setting cannot stop them."""
    return yester.Memory(**settings, model="builtin")


def _known(project: str | None, settings: GivenSettings) -> str | None:
    """A mistyped project or space must not look like one in which nothing happened."""
    from yester.query.browsing import known_project
    from yester.settings import load_settings
    from yester.store import Space

    loaded = load_settings(**settings | {"model": "builtin"})
    memory = yester.Memory.of(loaded)
    if project == ".":
        return memory.project_at(project)
    space = Space(loaded.home, memory.space)
    space.require()
    if project is not None and not known_project(space, project):
        raise NotFoundError(
            f"There is no project {project[:80]!r}. `yester projects` lists those there are."
        )
    return project


def _each_space(settings: GivenSettings, *, with_sources: bool = False) -> list["yester.Memory"]:
    from yester.settings import load_settings
    from yester.store import space_names

    loaded = load_settings(**settings)
    every = sorted({*space_names(loaded.home), *(loaded.sources if with_sources else ())})
    return [
        without_model(settings | {"space": name})
        for name in ([loaded.space] if settings["space"] else every)
    ]
