"""Two runs, paired question by question."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import mean

from pydantic import BaseModel

from yester.errors import InputError
from yester.eval.records import QuestionRecord, read_records
from yester.eval.summary import by_question
from yester.records.statistics import CONFIDENCE, Interval, bootstrap_mean, mcnemar


class Paired(BaseModel):
    """From A to B. With repeats, a question is fixed if it is right more often in B."""

    questions: int
    a: float
    b: float
    fixed: int
    broken: int
    p: float
    difference: Interval

    def line(self) -> str:
        return (
            f"{self.questions} questions, {self.a:.1%} to {self.b:.1%}; "
            f"{self.fixed} fixed, {self.broken} broken, "
            f"exact McNemar p = {self.p:.2g}; difference {self.difference.as_percent()}"
        )


class Comparison(BaseModel):
    measure: str
    all: Paired
    changed: Paired | None
    identical: Paired | None
    """Questions whose input was the same to the byte: whatever differs there is noise."""
    repeats: tuple[list[float], list[float]]
    verdict: str

    def lines(self) -> Iterator[str]:
        yield f"Measure: {self.measure}"
        parts = {
            "All": self.all,
            "Input changed": self.changed,
            "Input identical, the noise floor": self.identical,
        }
        yield from (
            f"{title}: {paired.line() if paired else 'none'}" for title, paired in parts.items()
        )
        for name, rates in zip("AB", self.repeats, strict=True):
            if rates[1:]:
                yield f"{name} over {len(rates)} repeats: {min(rates):.1%} to {max(rates):.1%}"
        yield self.verdict


def compare(one: str, other: str, measure: str | None = None) -> Comparison:
    """Each run is a folder, or FOLDER:ARM if it has several."""
    runs = _arm(one), _arm(other)
    measure = measure or (
        "correct" if all(by_question(run, "correct") for run in runs) else "arrived"
    )
    a, b = (by_question(run, measure) for run in runs)
    shared = sorted(a.keys() & b.keys())
    inputs = [{(record.question_id, record.input_hash) for record in run} for run in runs]
    changed = {id_ for id_, _ in inputs[0] ^ inputs[1]}
    if not (overall := _paired(a, b, shared)):
        raise InputError(f"The two runs share no question that was scored on {measure!r}.")
    return Comparison(
        measure=measure,
        all=overall,
        changed=_paired(a, b, [id_ for id_ in shared if id_ in changed]),
        identical=_paired(a, b, [id_ for id_ in shared if id_ not in changed]),
        repeats=(_repeats(runs[0], measure), _repeats(runs[1], measure)),
        verdict=_verdict(overall, any(id_ in changed for id_ in shared)),
    )


def _arm(name: str) -> list[QuestionRecord]:
    folder, arm = (name, "") if Path(name).is_dir() else name.rpartition(":")[::2]
    records = read_records(Path(folder)) if folder else []
    chosen = [record for record in records if arm in ("", record.arm, record.strategy)]
    if len({record.arm for record in chosen}) != 1:
        arms = ", ".join(sorted({record.arm for record in records})) or "no results"
        raise InputError(f"Name one arm, as FOLDER:ARM. {folder or name} has {arms}.")
    return chosen


def _paired(a: dict[str, float], b: dict[str, float], ids: Sequence[str]) -> Paired | None:
    if not ids:
        return None
    gains = [b[id_] - a[id_] for id_ in ids]
    fixed, broken = sum(gain > 0 for gain in gains), sum(gain < 0 for gain in gains)
    return Paired(
        questions=len(ids),
        a=mean(a[id_] for id_ in ids),
        b=mean(b[id_] for id_ in ids),
        fixed=fixed,
        broken=broken,
        p=mcnemar(fixed, broken),
        difference=bootstrap_mean(gains),
    )


def _repeats(records: Sequence[QuestionRecord], measure: str) -> list[float]:
    numbers = sorted({record.repeat for record in records})
    scores = (
        by_question([r for r in records if r.repeat == number], measure) for number in numbers
    )
    return [mean(each.values()) for each in scores if each]


def _verdict(paired: Paired, any_changed: bool) -> str:
    if not any_changed:
        return "No input differs, so any difference is noise."
    if paired.p >= 1 - CONFIDENCE:
        return (
            "This sample cannot settle which is better: chance alone often gives such a difference."
        )
    return (
        f"{'B' if paired.fixed > paired.broken else 'A'} is better, by more than chance would give."
    )
