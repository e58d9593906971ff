"""The library's results as lines of text."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from yester.cli.terminal import table

if TYPE_CHECKING:
    from yester.query.notes.models import Topic
    from yester.records.results import Answer, Event, Fact, Project, Receipt
    from yester.upkeep.models import Forgotten
    from yester.upkeep.status import DamagedSpace, SpaceStatus

_MOST_RECEIPTS = 3
_MOST_SECTIONS = 6


def answer(result: Answer) -> Iterator[str]:
    value = ", then ".join(result.value) if isinstance(result.value, list) else result.value
    unit = f" {result.unit}" if result.unit and result.unit != "count" else ""
    yield f"{value}{unit}" if result.status == "answered" else result.status.capitalize()
    yield f"  {result.text}"
    rows: list[Event | Fact] = [*result.events, *result.facts]
    if rows and result.status == "unknown":
        yield "  Nearest evidence:"
    yield from dict.fromkeys(
        f"  {_receipt(each)}" for row in rows for each in row.receipts[:_MOST_RECEIPTS]
    )


def events(rows: Sequence[Event]) -> list[str]:
    def what(event: Event) -> str:
        state = (
            ""
            if event.status == "happened" or event.predicate.endswith(event.status)
            else f" ({event.status})"
        )
        return f"{event.subject}: {event.predicate}{state}"

    return table([(event.id, event.span, _tag(event.project) + what(event)) for event in rows])


def facts(rows: Sequence[Fact]) -> list[str]:
    def what(fact: Fact) -> str:
        return f"{fact.subject}, {fact.attribute}: {fact.value}{' (superseded)' * fact.superseded}"

    return table([(fact.id, fact.span, _tag(fact.project) + what(fact)) for fact in rows])


def projects(rows: Sequence[Project]) -> list[str]:
    cells = [(each.name, each.sessions, _day(each.last_said)) for each in rows]
    return table([("project", "sessions", "last"), *cells]) if rows else []


def topics(rows: Sequence[Topic]) -> list[str]:
    def cost(topic: Topic) -> str:
        sections = [f"{name} {tokens}" for name, tokens in topic.sections.items()]
        shown = sections[:_MOST_SECTIONS] if rows[1:] else sections
        return ", ".join(shown) + ", …" * (shown != sections)

    return (
        table([("topic", "rows", "tokens by section"), *((t.name, t.rows, cost(t)) for t in rows)])
        if rows
        else []
    )


def statuses(rows: Sequence[SpaceStatus | DamagedSpace]) -> Iterator[str]:
    from yester.upkeep.status import DamagedSpace

    for row in rows:
        if isinstance(row, DamagedSpace):
            yield from (f"{row.space} (cannot be opened)", f"  {row.error}")
            continue
        sessions = ", ".join(f"{count:,} {state}" for state, count in row.sessions.items())
        yield f"{row.space} ({row.timezone}, {row.date_order})"
        yield f"  Sessions: {sessions}"
        yield (
            f"  Stored: {row.turns:,} turns, {row.events:,} events, {row.facts:,} "
            f"facts, {row.rejected:,} rejected rows"
        )
        if run := row.last_run:
            state = "ok" if run.report.ok else "with failures"
            yield (
                f"  Last run: {run.command} with {run.extractor}, "
                f"{run.finished_at:%Y-%m-%d %H:%M}, {state}"
            )
        yield f"  Tokens in all: {row.tokens:,}"
        yield from (f"  Not read: {each.source}: {each.cause}" for each in row.unread[:5])
        if more := row.unread[5:]:
            yield f"  And {len(more):,} more; --json lists them."


def forgotten(result: Forgotten) -> Iterator[str]:
    yield (
        f"Turns: {result.turns:,}, in {result.sessions:,} sessions. Events: "
        f"{result.events:,}. Facts: {result.facts:,}."
    )
    for turn in result.sample:
        text = " ".join(turn.text.split())
        yield f"  {_day(turn.said_at)} {turn.speaker}: {text[:100]}{'…' * (len(text) > 100)}"


def _receipt(receipt: Receipt) -> str:
    who = _tag(receipt.project) + receipt.speaker
    return f'{_day(receipt.said_at)} {who}: "{" ".join(receipt.quote.split())}"'


def _tag(project: str | None) -> str:
    return f"[{project}] " if project else ""


def _day(moment: object) -> str:
    return f"{moment:%Y-%m-%d}" if moment else "undated"
