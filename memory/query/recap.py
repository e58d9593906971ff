"""What happened in a period, by project and day, short enough for a stand-up."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import date

from yester.formats.work import title_and_reference
from yester.query.fences import one_line
from yester.query.notes.entries import Entry
from yester.query.notes.highlights import highlights, in_order_said, without_heartbeats
from yester.query.notes.topics import catalogue_of
from yester.records.results import Recap, RecapEntry
from yester.records.spans import Span
from yester.resources import Resources

MOST_A_DAY = 8
_LONGEST_GUESS = 8
"""In days. An event with a wider span belongs to a period only if it lies inside it."""


def make_recap(resources: Resources, first: date | None, last: date | None) -> Recap:
    period, start, end = Span(first=first, last=last), first or date.min, last or date.max
    days: dict[str, dict[date, list[Entry]]] = defaultdict(lambda: defaultdict(list))
    known = without_heartbeats(catalogue_of(resources).entries)
    for entry in known:
        if entry.day and start <= entry.day <= end and _is_news_of(entry, start, end):
            days[(entry.project or "").lower()][entry.day].append(entry)
    lines, entries, left_out = list[str](), list[RecapEntry](), 0
    for key in sorted(days, key=lambda name: (not name, name)):
        chosen = {day: some for day in sorted(days[key]) if (some := highlights(days[key][day]))}
        if chosen and (key or lines):
            lines += ["", f"# {one_line(chosen[min(chosen)][0].project or 'Outside projects')}"]
        for day, some in chosen.items():
            shown = [_entry(each, day) for each in sorted(some[:MOST_A_DAY], key=in_order_said)]
            lines += _lines(day, shown, len(some) - len(shown))
            entries += shown
            left_out += len(some) - len(shown)
    text = "\n".join(lines).strip() or _nothing_in(period, known)
    return Recap(text=text, since=first, until=last, entries=entries, left_out=left_out)


def _nothing_in(period: Span, known: list[Entry]) -> str:
    days = (each.day for each in known if each.kind == "happened" and each.day)
    latest = max((day for day in days if day < (period.first or date.min)), default=None)
    earlier = f" The last event before that was on {latest}." if latest else ""
    return f"Nothing is known to have happened ({period}).{earlier}"


def _is_news_of(entry: Entry, first: date, last: date) -> bool:
    if entry.kind != "happened" or not (entry.first_day and entry.last_day):
        return entry.kind == "decision"
    is_inside = first <= entry.first_day and entry.last_day <= last
    return is_inside or (entry.last_day - entry.first_day).days <= _LONGEST_GUESS


def _entry(entry: Entry, day: date) -> RecapEntry:
    reference = title_and_reference(entry.words)[1] if entry.work else None
    return RecapEntry(
        id=entry.id,
        project=entry.project,
        day=day,
        at=entry.said_at if entry.work else None,
        kind=entry.work or ("decision" if entry.attribute else "event"),
        text=one_line(entry.headline),
        source=f"{entry.work} {reference}" if reference else entry.id,
    )


def _lines(day: date, entries: list[RecapEntry], more: int) -> Iterator[str]:
    yield f"## {day:%a %Y-%m-%d}"
    yield from (f"- {entry.text} [{entry.source}]" for entry in entries)
    if more:
        yield f"- and {more} more"
