"""Printing data to stdout and progress to stderr, so that no text can steer the terminal."""

from __future__ import annotations

import re
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from yester.records.report import OnProgress, Progress

T = TypeVar("T")

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_BAR = 24
_SECONDS_BETWEEN_LOG_LINES = 10
# A longer cell juts out, or else every other row would be padded to its length.
_WIDEST_COLUMN = 120


def say(*lines: str) -> None:
    print(*map(_inert, lines), sep="\n")


def warn(text: str) -> None:
    print(_inert(text), file=sys.stderr, flush=True)


def show(value: T, as_json: bool, lines: Callable[[T], Iterable[str]], empty: str = "") -> None:
    if as_json:
        from pydantic_core import to_json

        say(
            to_json(
                value, indent=2, serialize_unknown=True, bytes_mode="hex", inf_nan_mode="null"
            ).decode()
        )
    elif text := list(lines(value)):
        say(*text)
    elif empty:
        warn(empty)


def table(rows: Sequence[Sequence[object]]) -> list[str]:
    cells = [[" ".join(str(cell).split()) for cell in row] for row in rows]
    widths = [min(max(map(len, column)), _WIDEST_COLUMN) for column in zip(*cells, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in cells]


@contextmanager
def progress() -> Iterator[OnProgress]:
    """One line that is redrawn on a terminal; in a log, a line now and then."""
    is_terminal, last = sys.stderr.isatty(), float("-inf")

    def report(step: Progress) -> None:
        nonlocal last
        text = f"{step.stage.capitalize()}: {step.finished:,}" + (
            f" of {step.total:,}" if step.total else ""
        )
        if is_terminal:
            print(f"\r\x1b[K{text}{_bar(step)}", end="", file=sys.stderr, flush=True)
        elif time.monotonic() - last > _SECONDS_BETWEEN_LOG_LINES or step.finished == step.total:
            last = time.monotonic()
            warn(text)

    try:
        yield report
    finally:
        if is_terminal:
            print("\r\x1b[K", end="", file=sys.stderr, flush=True)


def _bar(step: Progress) -> str:
    done = _BAR * step.finished // (step.total or 1)
    return f"  [{'#' * done:.<{_BAR}}]" if step.total else ""


def _inert(text: str) -> str:
    # The same escape is valid inside a JSON string, and means the same there.
    return _CONTROL.sub(lambda found: f"\\u{ord(found[0]):04x}", text)
