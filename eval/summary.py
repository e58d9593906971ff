"""A run's figures, with retrieval and answering kept apart."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from statistics import mean

from pydantic import BaseModel

from yester.eval.plotting import plot_hits
from yester.eval.records import QuestionRecord
from yester.eval.strategies import NOTES_READ
from yester.records.statistics import Interval, rate

ALL = "all"
MEASURES: dict[str, Callable[[QuestionRecord], bool | None]] = {
    "arrived": lambda r: r.arrived,
    "whole": lambda r: r.whole,
    "correct": lambda r: r.correct,
    "wrong": lambda r: None if r.correct is None else not (r.correct or r.declined),
    "declined": lambda r: r.declined,
    "note first": lambda r: None if r.note_rank is None else r.note_rank == 1,
    f"note in top {NOTES_READ}": lambda r: (
        None if r.note_rank is None else 0 < r.note_rank <= NOTES_READ
    ),
}


class Figures(BaseModel):
    arm: str
    type: str
    questions: int
    failed: int
    """Model calls with no usable reply. They are in no rate, and a rerun tries them again."""
    tokens: int
    rates: dict[str, Interval]


def summarise(records: Sequence[QuestionRecord]) -> list[Figures]:
    groups: dict[tuple[str, str], list[QuestionRecord]] = defaultdict(list)
    for record in records:
        for type_ in (ALL, record.type):
            groups[record.arm, type_].append(record)
    return [
        Figures(
            arm=arm,
            type=type_,
            questions=len({record.question_id for record in some}),
            failed=sum(bool(record.failure) for record in some),
            tokens=round(mean(record.tokens for record in some)),
            rates=dict(_rates(some)),
        )
        for (arm, type_), some in sorted(
            groups.items(), key=lambda item: (item[0][1] != ALL, item[0][1])
        )
    ]


def by_question(records: Sequence[QuestionRecord], measure: str) -> dict[str, float]:
    """Repeats of a question are averaged, since they are no new evidence about other questions."""
    values = defaultdict(list)
    for record in records:
        if (value := MEASURES[measure](record)) is not None:
            values[record.question_id].append(float(value))
    return {id_: mean(some) for id_, some in values.items()}


def write_files(
    folder: Path, records: Sequence[QuestionRecord], figures: Sequence[Figures]
) -> None:
    """The hypotheses, as LongMemEval's judge takes them, and the plot."""
    lines: dict[str, list[str]] = defaultdict(list)
    for record in records:
        if record.hypothesis is not None and not record.repeat:
            lines[record.arm].append(
                json.dumps(record.model_dump(include={"question_id", "hypothesis"})) + "\n"
            )
    for arm, some in lines.items():
        (folder / f"hypotheses-{arm}.jsonl").write_text("".join(some), encoding="utf-8")
    for measure in ("arrived", "whole"):
        series = defaultdict(list)
        for each in figures:
            if each.type == ALL and measure in each.rates:
                series[each.arm.partition("@")[0]].append((each.tokens, each.rates[measure].value))
        if series:
            (folder / f"{measure}.svg").write_text(
                plot_hits(series, f"All evidence: {measure}"), encoding="utf-8"
            )


def _rates(records: Sequence[QuestionRecord]) -> Iterator[tuple[str, Interval]]:
    for measure in MEASURES:
        if values := by_question(records, measure):
            yield measure, rate(sum(values.values()), len(values))
