"""Asking the model about the rows that the local verifier cannot read, or rejects."""

from collections.abc import Iterable
from functools import lru_cache
from typing import Any

from pydantic import BaseModel, create_model, model_validator
from pydantic_core import PydanticCustomError

from yester.ingest.extraction.model.parts import Part
from yester.models.schema import held_to
from yester.prompts import as_messages
from yester.records.mentions import Row
from yester.records.rows import EventRow, FactRow, Rows, Verdict

PROMPT = "verify_rows"
_UNSHOWN = {"questions", "revises", "is_today", "counts_from", "turn"}


class RowVerdict(BaseModel):
    row: int
    verdict: Verdict


class RowVerdicts(BaseModel):
    verdicts: list[RowVerdict]

    _follows_schema = held_to("row_verdicts.json")


def verdict_messages(part: Part, rows: list[EventRow | FactRow]) -> list[dict[str, str]]:
    shown = [
        {"row": number, **row.model_dump(exclude=_UNSHOWN, exclude_defaults=True)}
        for number, row in enumerate(rows)
    ]
    return as_messages(PROMPT, {"chat": part.transcript(), "rows": shown})


@lru_cache
def verdicts_for(count: int) -> type[RowVerdicts]:
    """A reply that skips a row has another shape, and is asked for again."""

    def has_each(reply: RowVerdicts) -> RowVerdicts:
        if {each.row for each in reply.verdicts} != set(range(count)):
            raise PydanticCustomError("missing_verdict", "Each row needs a verdict.")
        return reply

    checks: dict[str, Any] = {"has_each": model_validator(mode="after")(has_each)}
    return create_model("RowVerdicts", __base__=RowVerdicts, __validators__=checks)


def with_verdicts(rows: Rows, verdicts: Iterable[tuple[EventRow | FactRow, Verdict]]) -> Rows:
    found = {row.model_dump_json(): verdict for row, verdict in verdicts}

    def judged(row: Row) -> Row:
        return row.model_copy(update={"verdict": found.get(row.model_dump_json(), row.verdict)})

    return Rows(
        events=[judged(row) for row in rows.events], facts=[judged(row) for row in rows.facts]
    )
