"""Sessions and questions for timings, taken from a benchmark file."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from yester.errors import InputError
from yester.eval.cases import read_cases
from yester.records.digests import digest

QUESTIONS = 100


@dataclass(frozen=True, slots=True)
class Workload:
    sessions: list[str]
    """Lines of the native format."""
    questions: list[str]
    """Of every type, for recall."""
    about_time: list[str]
    """For ask: the file's temporal questions, if it marks any."""

    @classmethod
    def of(cls, file: Path, sessions: int) -> "Workload":
        lines: dict[str, str] = {}
        questions = []
        for case in read_cases(file):
            questions += case.questions
            for session in case.sessions:
                messages = [
                    {"role": m["role"], "content": m["content"]} for m in session["messages"]
                ]
                id_ = digest(session["started_at"], messages)
                if messages and len(lines) < sessions:
                    lines[id_] = json.dumps(
                        {"id": id_, "started_at": session["started_at"], "messages": messages}
                    )
        if len(lines) < sessions or not questions:
            raise InputError(f"{file} has {len(lines):,} sessions, and {sessions:,} are needed.")
        questions.sort(key=lambda question: digest(question.id))
        temporal = [question for question in questions if "temporal" in question.type] or questions
        return cls(
            list(lines.values()),
            *([q.text for q in some[:QUESTIONS]] for some in (questions, temporal)),
        )


def exchanges(sessions: Sequence[str]) -> list[dict[str, Any]]:
    """What a live agent would add: each message of the user with its reply."""
    return [
        {"id": session["id"], "messages": session["messages"][at : at + 2]}
        for session in map(json.loads, sessions)
        for at in range(len(session["messages"]) - 1)
        if session["messages"][at]["role"] == "user"
    ]


def write_files(folder: Path, sessions: Sequence[str]) -> Path:
    """A file for each session, as coding agents keep them."""
    folder.mkdir(parents=True, exist_ok=True)
    for line in sessions:
        (folder / f"{digest(line)}.jsonl").write_text(f"{line}\n", encoding="utf-8")
    return folder
