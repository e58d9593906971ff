"""A comparison of extractors, for the terminal."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from yester.cli.terminal import table

if TYPE_CHECKING:
    from yester.diff.results import Diff


def lines_of(result: Diff) -> Iterator[str]:
    """The gravest first."""
    yield from table([result.columns, *(summary.cells() for summary in result.extractors)])
    yield from ("", result.overlap, *result.verdicts)
    sessions = result.sessions
    sections = {
        "Invented": [
            f"{row.extractor}, session {s.name}: {row.marked('[[', ']]')} ({row.detail})"
            for s in sessions
            for row in s.invented
        ],
        "Failed": [
            f"{name}, session {s.name}: {cause}"
            for s in sessions
            for name, cause in s.failures.items()
        ],
        "Missed": [
            f"{row.extractor}, session {s.name}: {row.text} (found by {', '.join(row.found_by)})"
            for s in sessions
            for row in s.missed
        ],
        "Dates differ": [
            f"{row.extractor}, session {s.name}: {row.text} ({row.span})"
            for s in sessions
            for group in s.groups
            for row in group.rows
            if group.kind == "dates"
        ],
    }
    for title, lines in sections.items():
        yield from ["", title, *(f"  {line}" for line in lines)] if lines else ()
