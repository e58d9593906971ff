"""`yester eval`: benchmarks, comparisons and timings."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from yester.cli.app import MODEL, GivenSettings, Json, app, command, new_app
from yester.cli.outputs import refuse_unwritable
from yester.cli.terminal import progress, show, table, warn

if TYPE_CHECKING:
    from yester.eval.replaying import Replay
    from yester.eval.summary import Figures

group = new_app("Measure a memory: benchmarks, paired comparisons and timings.")
app.add_typer(group, name="eval")

File = Annotated[Path, typer.Argument(exists=True, dir_okay=False)]
Named = Annotated[str | None, typer.Option(metavar="MODEL[@URL]")]
USUAL_STRATEGIES = ["keywords", "facts", "sources", "ask"]


@command("home", *MODEL, name="longmemeval", of=group)
@command("home", *MODEL, name="locomo", of=group)
@command("home", *MODEL, name="cases", of=group)
def benchmark(
    settings: GivenSettings,
    file: File,
    out: Annotated[
        Path | None, typer.Option(help="The run's folder; a rerun resumes. [default: runs/FILE]")
    ] = None,
    strategy: Annotated[
        list[str] | None, typer.Option(help="Repeatable. [default: keywords, facts, sources, ask]")
    ] = None,
    budget: Annotated[
        list[int] | None, typer.Option(min=400, help="Tokens. Repeatable. [default: 2200]")
    ] = None,
    reader: Named = None,
    judge: Named = None,
    repeats: Annotated[int, typer.Option(min=1, help="Ask each question this often.")] = 1,
    limit: Annotated[int | None, typer.Option(min=1, help="Only the first histories.")] = None,
    requests: Annotated[
        Path | None,
        typer.Option(
            dir_okay=False,
            help="Call no model; save here its requests that lack a reply. "
            "[default with --replies: OUT/requests.jsonl]",
        ),
    ] = None,
    replies: Annotated[
        list[Path] | None,
        typer.Option(exists=True, help="Call no model; replay this file or folder. Repeatable."),
    ] = None,
    as_json: Json = False,
) -> None:
    """Score strategies on a LongMemEval, LoCoMo or case file."""
    from yester.eval.benchmark import Benchmark
    from yester.eval.replaying import Replay
    from yester.eval.summary import summarise, write_files
    from yester.models.chat import Chat
    from yester.settings import load_settings

    loaded, folder = load_settings(**settings), out or Path("runs") / file.name.partition(".")[0]
    reading, judging = (Chat(loaded.server(name)) if name else None for name in (reader, judge))
    replay = Replay(replies or ()) if requests or replies else None
    if requests:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        refuse_unwritable(requests, inputs=[file, *(replies or ())])
    strategies, budgets = strategy or USUAL_STRATEGIES, budget or [2200]
    run = Benchmark(
        file, folder, loaded, strategies, budgets, repeats, limit, reading, judging, replay
    )
    with progress() as on_progress:
        records = run.run(on_progress)
    figures = summarise(records)
    write_files(folder, records, figures)
    (folder / "costs.json").write_text(run.costs.model_dump_json(), encoding="utf-8")
    show(figures, as_json, lambda _: [*_table_of(figures), *run.costs.lines()])
    warn(f"Results, hypotheses and plots are in {folder}.")
    if replay:
        _save_requests(replay, requests or folder / "requests.jsonl")
    if failures := [record.failure for record in records if record.failure]:
        warn(
            f"Not scored, for want of a model's reply: {len(failures)}. Run again to "
            f"retry them. The first: {failures[0]}"
        )
        raise typer.Exit(1)


def _table_of(figures: "list[Figures]") -> list[str]:
    from yester.eval.summary import MEASURES

    measures = [name for name in MEASURES if any(name in each.rates for each in figures)]
    counts = ["questions", *["failed"] * any(each.failed for each in figures), "tokens"]
    rows = [
        (
            f.type,
            f.arm,
            *(getattr(f, count) for count in counts),
            *(f.rates[m].as_percent() if m in f.rates else "-" for m in measures),
        )
        for f in figures
    ]
    return table([("type", "strategy", *counts, *measures), *rows]) if measures else []


def _save_requests(replay: "Replay", path: Path) -> None:
    replay.save_requests(path)
    if replay.unfit:
        warn(f"Replies that do not fit their schema, and are asked for again: {len(replay.unfit)}.")
    where = f" They are in {path}." * bool(replay.lacking)
    warn(f"Requests that lack a reply: {len(replay.lacking):,}.{where}")


@command(of=group)
def compare(
    _: GivenSettings,
    a: Annotated[str, typer.Argument(help="A run's folder, or FOLDER:STRATEGY[@BUDGET].")],
    b: str,
    measure: Annotated[Literal["correct", "arrived", "whole"] | None, typer.Option()] = None,
    as_json: Json = False,
) -> None:
    """Pair two runs question by question."""
    from yester.eval import comparing

    show(comparing.compare(a, b, measure), as_json, lambda each: each.lines())


@command(of=group)
def git(
    _: GivenSettings,
    repository: Path,
    ref: Annotated[
        str, typer.Option(help="Resolved to a commit, which the result names.")
    ] = "HEAD",
    limit: Annotated[int, typer.Option(min=1, help="The latest commits.")] = 500,
    as_json: Json = False,
) -> None:
    """Seek commit bodies by their subjects, and order commits."""
    from yester.eval.commits import score_commits

    show(score_commits(repository, ref, limit), as_json, lambda each: each.lines())


@command("home", "space", of=group)
def logs(
    settings: GivenSettings,
    paths: Annotated[
        list[Path] | None, typer.Argument(help="[default: the space's sources in yester.toml]")
    ] = None,
    budget: int = 2200,
    limit: Annotated[int, typer.Option(min=1, help="Messages to replay, spread evenly.")] = 200,
    as_json: Json = False,
) -> None:
    """Replay transcripts, and see whether the lines that replies needed would have arrived."""
    from yester.cli.reading import without_model
    from yester.errors import InputError
    from yester.eval.logs import score_logs

    if not (given := paths or without_model(settings).sources):
        raise InputError("Give the transcripts to replay: yester eval logs PATH...")
    with progress() as on_progress:
        show(score_logs(given, budget, limit, on_progress), as_json, lambda each: each.lines())


@command(of=group)
def grounding(settings: GivenSettings, file: File, as_json: Json = False) -> None:
    """Count the faithful rows and planted inventions that the grounding check rejects."""
    from yester.eval.grounding import score_grounding
    from yester.models.verifier import LocalVerifier
    from yester.settings import load_settings

    show(
        score_grounding(file, LocalVerifier(load_settings(**settings).model_folder)),
        as_json,
        lambda each: [str(each)],
    )


@command(of=group)
def speed(
    _: GivenSettings,
    file: File,
    size: Annotated[
        list[int] | None,
        typer.Option(min=1, help="Sessions. Repeatable. [default: 50, 1000, 10000]"),
    ] = None,
    mem0: Annotated[
        Path | None, typer.Option(metavar="PYTHON", exists=True, help="A Python that has mem0.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Time every feature on the sessions and questions of a benchmark file."""
    from yester.eval.speed import measure_speed

    sizes = size or [50, 1000, 10000]
    with progress() as on_progress:
        figures = measure_speed(file, sizes, mem0, on_progress)
    rows = [(name, *(values.get(each, "-") for each in sizes)) for name, values in figures.items()]
    show(figures, as_json, lambda _: table([("sessions", *sizes), *rows]))


@command(of=group)
def load(
    _: GivenSettings,
    file: File,
    clients: Annotated[int, typer.Option(min=1, max=64)] = 4,
    sessions: Annotated[int, typer.Option(min=1)] = 500,
    seconds: Annotated[float, typer.Option(min=1, max=3600)] = 60,
    as_json: Json = False,
) -> None:
    """Recall from a local server with several clients while another process consolidates."""
    from yester.eval.load import measure_load

    show(
        measure_load(file, clients, sessions, seconds),
        as_json,
        lambda each: table(list(each.items())),
    )
