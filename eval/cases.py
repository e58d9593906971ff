"""Benchmark files, read one history at a time. Labels stay here, and never reach a memory."""

import json
import lzma
import re
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import IO, Any, cast

from pydantic import AliasChoices, BaseModel, Field, ValidationError

from yester.errors import InputError
from yester.formats import Problem, read_time
from yester.formats.records import read_document

Json = dict[str, Any]

_LOCOMO_TYPES = {1: "multi-hop", 2: "temporal", 3: "open-domain", 4: "single-hop", 5: "adversarial"}
_DIALOG_ID = re.compile(r"D:?(\d+):(\d+)")


class Question(BaseModel):
    id: str
    type: str
    text: str
    now: datetime
    answer: str | int | float | None = Field(None, validation_alias=AliasChoices("answer", "gold"))
    """None, with `has_answer` false, if the history does not say."""
    has_answer: bool = True
    evidence: list[tuple[int, int]] | None = None
    """The places of the evidence turns: session, message."""
    key: Json | None = None
    """What a computed answer must be; see docs/evaluation.md."""


class Case(BaseModel):
    id: str
    timezone: str = "UTC"
    sessions: list[Json]
    questions: list[Question]

    def write_transcript(self, path: Path) -> None:
        """What was said, and when. Ids are replaced, since LongMemEval's give away the evidence."""
        with path.open("w", encoding="utf-8") as out:
            for number, session in enumerate(self.sessions):
                kept = ("role", "content", "name", "timestamp")
                messages = [{k: m[k] for k in kept if k in m} for m in session["messages"]]
                out.write(
                    json.dumps(
                        {
                            "id": f"s{number}",
                            "started_at": session.get("started_at"),
                            "messages": messages,
                        }
                    )
                    + "\n"
                )

    @property
    def characters(self) -> int:
        return sum(len(m["content"]) for session in self.sessions for m in session["messages"])

    def evidence_of(self, question: Question) -> list[str]:
        return [self.sessions[s]["messages"][m]["content"] for s, m in question.evidence or ()]


def read_cases(path: Path) -> Iterator[Case]:
    """LongMemEval's and LoCoMo's own files, and case files; any of them packed with xz too."""
    try:
        with (lzma.open if path.suffix == ".xz" else open)(path, "rb") as stream:
            for record in read_document(cast(IO[bytes], stream), str(path)):
                if isinstance(record, Problem):
                    raise InputError(f"{record.source}: {record.cause}")
                yield _case(record.value, record.source)
    except (OSError, EOFError, lzma.LZMAError) as error:
        raise InputError(f"Cannot read {path}: {error}") from None


def _case(fields: Json, source: str) -> Case:
    try:
        if "haystack_sessions" in fields:
            return _longmemeval(fields)
        case = _locomo(fields) if "conversation" in fields else Case.model_validate(fields)
        for question in case.questions:
            case.evidence_of(question)
            is_unknown = (
                question.id.endswith("_abs") or (question.key or {}).get("kind") == "unknown"
            )
            question.has_answer &= not is_unknown
    except (ValidationError, LookupError, TypeError, ValueError) as error:
        raise InputError(f"{source}: not a LongMemEval, LoCoMo or case record ({error})") from None
    return case


def _longmemeval(fields: Json) -> Case:
    sessions = fields["haystack_sessions"]
    has_answer = not fields["question_id"].endswith("_abs")
    places = [
        (s, m)
        for s, turns in enumerate(sessions)
        for m, turn in enumerate(turns)
        if turn.get("has_answer")
    ]
    question = Question(
        id=fields["question_id"],
        type=fields["question_type"],
        text=fields["question"],
        now=_time(fields["question_date"]),
        answer=fields["answer"],
        has_answer=has_answer,
        evidence=places if has_answer else None,
    )
    dated = zip(fields["haystack_dates"], sessions, strict=True)
    return Case(
        id=question.id,
        sessions=[
            {"started_at": _time(day).isoformat(), "messages": turns} for day, turns in dated
        ],
        questions=[question],
    )


def _locomo(fields: Json) -> Case:
    talk = fields["conversation"]
    numbers = sorted(int(key[8:]) for key in talk if re.fullmatch(r"session_\d+", key))
    times = [_time(talk[f"session_{number}_date_time"].replace(" on ", " ")) for number in numbers]
    turns = [talk[f"session_{number}"] for number in numbers]
    place = {
        _ids(turn["dia_id"])[0]: (s, m)
        for s, some in enumerate(turns)
        for m, turn in enumerate(some)
    }
    questions = [
        Question(
            id=f"{fields['sample_id']}-{index}",
            type=_LOCOMO_TYPES.get(each["category"], str(each["category"])),
            text=each["question"],
            now=max(times),
            answer=each.get("answer"),
            has_answer="answer" in each,
            evidence=[
                place[id_]
                for id_ in _ids(" ".join(each["evidence"]))
                if id_ in place and "answer" in each
            ],
        )
        for index, each in enumerate(fields["qa"])
    ]
    sessions = [
        {
            "started_at": time.isoformat(),
            "messages": [
                {"role": "user", "name": t["speaker"], "content": t["text"]} for t in some
            ],
        }
        for time, some in zip(times, turns, strict=True)
    ]
    return Case(id=fields["sample_id"], sessions=sessions, questions=questions)


def _ids(text: str) -> list[tuple[int, int]]:
    return [(int(session), int(turn)) for session, turn in _DIALOG_ID.findall(text)]


def _time(text: str) -> datetime:
    if moment := read_time(text):
        return moment
    raise ValueError("a date is missing")
