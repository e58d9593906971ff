"""Runs extractors on the same sessions, and sets their rows side by side."""

import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations
from statistics import mean
from typing import Literal, TypeVar

from yester.diff.aligning import align
from yester.diff.inventions import invention
from yester.diff.missing import Findings, Found, findings_of
from yester.diff.results import (
    ComparedRow,
    Diff,
    Group,
    Invention,
    Miss,
    SessionDiff,
    Summary,
    described,
)
from yester.errors import RunStoppedError
from yester.ingest.extraction.interface import Extractor
from yester.ingest.extraction.model import ModelExtractor
from yester.ingest.grounding import INVENTIONS, Rejection
from yester.ingest.grounding.claims import Transcript
from yester.ingest.jobs import Job, Outcome, Worker, on_threads
from yester.models.verifier import Verifier
from yester.records.mentions import Mention
from yester.records.report import OnProgress, Progress
from yester.records.results import Passage
from yester.records.statistics import difference, grouped_rate

Item = TypeVar("Item", Invention, Miss)

AGREEMENT_NOISE = 0.05


@dataclass
class _Trial:
    name: str
    verifier: Verifier
    runs: list[list[Outcome]] = field(default_factory=list)
    seconds: float = 0.0
    tokens: int = 0


def compare(
    extractors: Mapping[str, Extractor],
    jobs: Sequence[Job],
    runs: int,
    worker: Worker,
    on_progress: OnProgress,
) -> Diff:
    trials, finished = [], 0
    for name, extractor in extractors.items():
        trial, started = (
            _Trial(name, worker.verifier, [[] for _ in range(runs)]),
            time.perf_counter(),
        )
        for run in trial.runs:
            for outcome in on_threads(replace(worker, extractor=extractor), jobs):
                if outcome.stops_run:
                    raise RunStoppedError(outcome.cause)
                run.append(outcome)
                finished += 1
                on_progress(Progress("extracting", finished, len(extractors) * runs * len(jobs)))
        trial.seconds = time.perf_counter() - started
        trial.tokens = extractor.tokens_spent if isinstance(extractor, ModelExtractor) else 0
        trials.append(trial)
    findings = [
        [findings_of([t.runs[run][at] for t in trials], worker.verifier) for run in range(runs)]
        for at in range(len(jobs))
    ]
    summaries = [_summary(trial, _misses(at, findings)) for at, trial in enumerate(trials)]
    pairs = combinations(zip(trials, summaries, strict=True), 2)
    return Diff(
        extractors=summaries,
        sessions=[_session(trials, at, job, findings[at]) for at, job in enumerate(jobs)],
        verdicts=[" ".join(_verdict(*one, *other)) for one, other in pairs],
    )


def _inventions(outcome: Outcome) -> list[Rejection]:
    return [
        rejection for _, rejection in outcome.derived.rejections if rejection.reason in INVENTIONS
    ]


def _row_count(outcome: Outcome) -> int:
    """All the rows that claim something, each once."""
    malformed = sum(each.reason == "malformed" for _, each in outcome.derived.rejections)
    return len(outcome.derived.mentions) + len(_inventions(outcome)) + malformed


def _misses(extractor: int, findings: Sequence[Sequence[Findings]]) -> list[tuple[int, int]]:
    """For each session, how many it missed, and of how many."""
    counts = []
    for runs in findings:
        done = [(some, run) for run in runs if (some := run.missed[extractor]) is not None]
        counts.append((sum(len(some) for some, _ in done), sum(run.supported for _, run in done)))
    return counts


def _summary(trial: _Trial, misses: Sequence[tuple[int, int]]) -> Summary:
    outcomes = [outcome for run in trial.runs for outcome in run]
    # A session's rows stand or fall together, in all runs, so sessions are the unit of the
    # interval.
    counts = [
        (
            sum(len(_inventions(o)) for o in same),
            sum(_row_count(o) for o in same),
        )
        for same in zip(*trial.runs, strict=True)
    ]
    rows = sum(total for _, total in counts)
    agreements = [
        _agreement(one, other, trial.verifier) for one, other in combinations(trial.runs, 2)
    ]
    return Summary(
        name=trial.name,
        rows=rows,
        invented=sum(invented for invented, _ in counts),
        invention_rate=grouped_rate(counts) if rows else None,
        missed=sum(missed for missed, _ in misses),
        miss_rate=grouped_rate(misses) if any(total for _, total in misses) else None,
        failed=sum(outcome.reply is None for outcome in outcomes),
        empty=sum(bool(outcome.reply) and not outcome.derived.mentions for outcome in outcomes),
        tokens=trial.tokens,
        seconds=trial.seconds,
        self_agreement=mean(agreements) if agreements else None,
    )


def _agreement(one: list[Outcome], other: list[Outcome], verifier: Verifier) -> float:
    """The share of rows that both runs have, with the same date."""
    groups = [
        g
        for a, b in zip(one, other, strict=True)
        for g in align([a.derived.mentions, b.derived.mentions], verifier)
    ]
    return mean(_kind(group, 2) == "shared" for group in groups) if groups else 1.0


def _verdict(one: _Trial, own: Summary, other: _Trial, others: Summary) -> Iterator[str]:
    agreement = mean(_agreement(a, b, one.verifier) for a in one.runs for b in other.runs)
    yield f"{one.name} and {other.name} agree on {agreement:.0%} of kept rows."
    if own.self_agreement is not None and others.self_agreement is not None:
        floor = min(own.self_agreement, others.self_agreement)
        side = "within" if agreement >= floor - AGREEMENT_NOISE else "beyond"
        yield (
            f"Each agrees with itself on {own.self_agreement:.0%} and {others.self_agreement:.0%}, "
            f"so the difference is {side} the noise between runs."
        )
    yield from (f"{each.name} gave no row." for each in (own, others) if not each.rows)
    for noun, verb, a, b in (
        ("invention", "invents", own.invention_rate, others.invention_rate),
        ("miss", "misses", own.miss_rate, others.miss_rate),
    ):
        if a and b:
            gap = difference(a, b)
            worse = one.name if gap.value > 0 else other.name
            yield (
                f"Their {noun} rates differ by no more than noise."
                if gap.holds_zero
                else f"{worse} {verb} more."
            )


def _kind(group: Mapping[int, Mention], runs: int) -> Literal["shared", "dates", "some"]:
    if len({mention.span for mention in group.values()}) > 1:
        return "dates"
    return "shared" if len(group) == runs else "some"


def _session(
    trials: Sequence[_Trial], index: int, job: Job, findings: Sequence[Findings]
) -> SessionDiff:
    names = [trial.name for trial in trials]
    groups = [
        Group(kind=_kind(group, len(trials)), rows=[_row(names[at], m) for at, m in group.items()])
        for group in findings[0].groups
    ]
    outcomes = [(trial.name, run[index]) for trial in trials for run in trial.runs]
    transcript = Transcript(job.excerpt)
    invented = [
        invention(name, rejection, transcript)
        for name, outcome in outcomes
        for rejection in _inventions(outcome)
    ]
    missed = [
        _miss(name, group, names)
        for run in findings
        for name, some in zip(names, run.missed, strict=True)
        for group in some or ()
    ]
    return SessionDiff(
        name=job.label,
        turns=list(map(Passage.of, job.excerpt.turns)),
        groups=groups,
        invented=_distinct(invented),
        missed=_distinct(missed),
        failures={name: outcome.cause for name, outcome in outcomes if outcome.cause},
    )


def _row(extractor: str, mention: Mention) -> ComparedRow:
    text, quote = described(mention.row), mention.receipt.quote
    return ComparedRow(extractor=extractor, text=text, quote=quote, span=mention.span)


def _miss(extractor: str, group: Found, names: Sequence[str]) -> Miss:
    first, found_by = next(iter(group.values())), [names[at] for at in group]
    text, quote = described(first.row), first.receipt.quote
    return Miss(extractor=extractor, found_by=found_by, text=text, quote=quote)


def _distinct(items: Sequence[Item]) -> list[Item]:
    return list({each.model_dump_json(): each for each in items}.values())
