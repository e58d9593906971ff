"""Of the events of a day, the few that say what was done."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import zip_longest

from yester.language.terms import terms
from yester.query.notes.entries import Entry

_WORTH = {"pull request": 0, "commit": 1, "plan": 2, None: 3}
_SAME_WORK = 0.6
"""The share of their terms in which a commit, its plan and its pull request agree."""
_ROUTINE_SESSIONS = 3
_COMPARED = 50


def without_heartbeats(entries: Sequence[Entry]) -> list[Entry]:
    """What an agent reports in the same words session after session is no news."""

    def key(entry: Entry) -> tuple[str | None, str]:
        return entry.project, "".join(filter(str.isalpha, entry.words.lower()))

    reports = {e.id: e for e in entries if e.speaker == "assistant" and not (e.work or e.attribute)}
    told: Counter[tuple[str | None, str]] = Counter()
    for name, (_, sessions) in {(key(e), (e.session_id, e.sessions)) for e in reports.values()}:
        told[name] += sessions
    return [e for e in entries if e.id not in reports or told[key(e)] < _ROUTINE_SESSIONS]


def highlights(entries: Iterable[Entry]) -> list[Entry]:
    """Of one project and day, the most telling first: each session's best, then its next."""
    sessions: dict[str, list[Entry]] = defaultdict(list)
    for entry in sorted(filter(_is_news, entries), key=in_order_said):
        sessions[entry.session_id].append(entry)
    rounds = zip_longest(*map(_of_a_session, sessions.values()))
    return list(_distinct(e for each in rounds for e in sorted(filter(None, each), key=_worth)))


def in_order_said(entry: Entry) -> float:
    return entry.said_at.timestamp() if entry.said_at else 0


def _is_news(entry: Entry) -> bool:
    """Git words a merge itself, and an amendment repeats its commit."""
    is_merge = entry.work == "commit" and entry.deed.startswith("Merge ")
    return not (is_merge or entry.work == "amendment")


def _of_a_session(entries: list[Entry]) -> list[Entry]:
    """In a project, the log's records outweigh reports, and reports outweigh the user's asides."""
    if not entries[0].project:
        return entries
    decisions = [entry for entry in entries if entry.attribute]
    events = [entry for entry in entries if not entry.attribute]
    recorded = sorted((entry for entry in events if entry.work), key=_worth)
    finished = [entry for entry in recorded if entry.work != "plan"]
    reported = [entry for entry in events if not entry.by_user]
    return (finished or recorded or reported[:1] or events) + decisions


def _worth(entry: Entry) -> int:
    return _WORTH[entry.work]


def _distinct(entries: Iterable[Entry]) -> Iterator[Entry]:
    shown: list[set[str]] = []
    for entry in entries:
        own = set(terms(entry.deed))
        alike = (len(own & other) / max(1, len(own | other)) for other in shown[-_COMPARED:])
        if max(alike, default=0) < (_SAME_WORK if entry.work else 1):
            shown.append(own)
            yield entry
