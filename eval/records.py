"""A run on disk: its settings, and a line for each question, strategy, budget and repeat."""

from collections.abc import Iterable
from pathlib import Path

from pydantic import BaseModel, ValidationError
from pydantic_core import to_json

from yester.errors import InputError
from yester.upkeep.models import Table

REJECTIONS = "rejections.jsonl"


class Setup(BaseModel):
    """What must stay the same for a run to be resumed."""

    file: str
    extractor: str | None
    reader: str | None
    judge: str | None


class QuestionRecord(BaseModel):
    """None stands for what was not measured."""

    question_id: str
    type: str
    strategy: str
    budget: int | None
    repeat: int
    input_hash: str = ""
    tokens: int = 0
    arrived: bool | None = None
    """Something of every evidence turn was shown: the turn, a piece of it, or a row from it."""
    whole: bool | None = None
    note_rank: int | None = None
    """Where the right note ranked; 0 if it did not."""
    hypothesis: str | None = None
    declined: bool | None = None
    correct: bool | None = None
    failure: str | None = None

    @property
    def arm(self) -> str:
        return f"{self.strategy}@{self.budget}" if self.budget else self.strategy

    @property
    def identity(self) -> tuple[str, str, int]:
        return self.question_id, self.arm, self.repeat


def begin(folder: Path, setup: Setup) -> None:
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    path = folder / "setup.json"
    if path.exists() and path.read_text(encoding="utf-8") != setup.model_dump_json():
        raise InputError(
            f"{folder} holds a run with another file or other models. Give a new --out."
        )
    path.write_text(setup.model_dump_json(), encoding="utf-8")


def clear(folder: Path) -> None:
    for path in [folder / "results.jsonl", folder / REJECTIONS, *folder.glob("hypotheses-*.jsonl")]:
        path.unlink(missing_ok=True)


def append_rejections(folder: Path, history: str, table: Table) -> None:
    with (folder / REJECTIONS).open("a", encoding="utf-8") as out:
        for row in table.rows:
            fields = {"history": history, **dict(zip(table.columns, row, strict=True))}
            out.write(to_json(fields).decode() + "\n")


def append(folder: Path, records: Iterable[QuestionRecord]) -> None:
    with (folder / "results.jsonl").open("a", encoding="utf-8") as out:
        # The line break in front ends a line that an interruption left unfinished.
        out.write("".join(f"\n{record.model_dump_json()}" for record in records))


def read_records(folder: Path) -> list[QuestionRecord]:
    """The latest record of each measurement. An unfinished line is measured again."""
    path, records = folder / "results.jsonl", {}
    for line in path.read_bytes().splitlines() if path.exists() else ():
        try:
            record = QuestionRecord.model_validate_json(line)
        except ValidationError:
            continue
        records[record.identity] = record
    return list(records.values())
