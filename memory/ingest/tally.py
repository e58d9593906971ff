"""Counts for a run's report. Each session counts once, under the last thing that befell it."""

import os
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from yester.formats import Problem
from yester.records.report import Reason, Report, State

MOST_REASONS = 1_000


class Tally:
    def __init__(self) -> None:
        self.report = Report()
        self._states: dict[str, State | None] = {}
        self._causes: dict[str, Reason] = {}
        self._warnings: Counter[str] = Counter()
        self._bad_inputs = 0
        self._unfinished = 0

    @property
    def found_transcripts(self) -> bool:
        return bool(self._states or self._bad_inputs or self._unfinished)

    def saw(self, session_ids: Iterable[str]) -> None:
        for id_ in session_ids:
            self._states.setdefault(id_, None)

    def settle(self, session_id: str, label: str, state: State, cause: str | None = None) -> None:
        self._states[session_id] = state
        self._causes.pop(session_id, None)
        if cause and (state == "failed" or state == "pending"):
            self._causes[session_id] = Reason(kind=state, source=f"session {label}", cause=cause)

    def warn(self, warnings: Iterable[str]) -> None:
        self._warnings.update(warnings)

    def problem(self, problem: Problem, file: Path | None = None) -> None:
        if problem.kind == "unfinished":
            self._unfinished += 1
            self.report.warnings.append(f"{problem.source}: {problem.cause}; it is read next time.")
        elif problem.kind == "bad":
            self._bad_inputs += 1
            name = os.fsencode(file).decode(errors="replace") if file else None
            self.report.reasons.append(
                Reason(kind="failed", source=problem.source, cause=problem.cause, file=name)
            )
        else:
            self.report.unrecognised += 1
            if self.report.unrecognised <= MOST_REASONS:
                reason = Reason(kind="unrecognised", source=problem.source, cause=problem.cause)
                self.report.reasons.append(reason)

    def finished(self) -> Report:
        counts, report = Counter(self._states.values()), self.report
        warnings = [f"{text} Sessions: {count}." for text, count in self._warnings.items()]
        totals = {
            "done": counts["done"],
            "empty": counts["empty"],
            "failed": counts["failed"] + self._bad_inputs,
            "pending": counts["pending"],
            "skipped": counts[None],
            "reasons": [*report.reasons, *self._causes.values()],
            "warnings": [*report.warnings, *warnings],
        }
        return report.model_copy(update=totals)
