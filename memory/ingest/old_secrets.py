"""Secrets that were stored under earlier rules, and that today's rules find."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from importlib.resources import files

from duckdb import DuckDBPyConnection as Connection

from yester.ingest import redaction
from yester.ingest.echoes import Spans, any_of, echoes_of, secret_spans
from yester.ingest.metadata import holds_secret
from yester.ingest.redaction import MARK
from yester.records.digests import digest
from yester.records.transcript import Turn
from yester.store import Space
from yester.store.sessions import StoredSession, all_sessions, tellings_in
from yester.store.turns import read_sessions

_SESSIONS_AT_ONCE = 64
_WORD = re.compile(r"[^\W_]+")


@cache
def rules_mark() -> str:
    """Changes with any change to the rules, so nobody has to remember to raise a version."""
    sources = sorted(filter(lambda each: each.is_file(), files(redaction).iterdir()), key=str)
    return digest(*(each.read_bytes() for each in sources))


@dataclass(frozen=True)
class Exposure:
    """A session with where its turns hold secrets."""

    session: StoredSession
    turns: Sequence[Turn]
    spans: dict[str, Spans]
    secrets: frozenset[str]

    @cached_property
    def project(self) -> str | None:
        return self.session.project and redaction.redact(self.session.project)

    def text_of(self, turn: Turn) -> str:
        return _hidden(turn.text, self.spans.get(turn.id, []))

    def scrubbed(self, words: str) -> str:
        """For what an extractor wrote, which may hold a secret, or part of one, with no label."""
        return redaction.redact(self._traces.sub(MARK, words) if self.secrets else words)

    def moved(self, turn_id: str, offset: int, *, is_end: bool) -> int:
        """Where an offset lies once the secrets are marks. One inside a secret takes its mark."""
        shift = 0
        for start, end in self.spans.get(turn_id, []):
            if start < offset < end:
                return start + shift + len(MARK) * is_end
            if end <= offset:
                shift += len(MARK) - (end - start)
        return offset + shift

    @cached_property
    def _traces(self) -> re.Pattern[str]:
        left = {w for turn in self.turns for w in _WORD.findall(self.text_of(turn).lower())}
        parts = {w for each in self.secrets for w in _WORD.findall(each.lower()) if len(w) > 2}
        return any_of(self.secrets | (parts - left), re.IGNORECASE)


def exposures(space: Space) -> Iterator[Exposure]:
    """The text is judged outside the lock, a few sessions at a time."""
    with space.reading() as connection:
        sessions = all_sessions(connection)
    for at in range(0, len(sessions), _SESSIONS_AT_ONCE):
        some = sessions[at : at + _SESSIONS_AT_ONCE]
        with space.reading() as connection:
            turns = read_sessions(connection, {session.id: 0 for session in some})
        yield from filter(None, (exposure_of(session, turns[session.id]) for session in some))


def exposure_of(session: StoredSession, turns: Sequence[Turn]) -> Exposure | None:
    pairs = zip(turns, ["", *(turn.text for turn in turns)], strict=False)
    spans = {turn.id: secret_spans(turn.text, before) for turn, before in pairs}
    secrets = {turn.text[start:end] for turn in turns for start, end in spans[turn.id]}
    names = {session.name, session.project or "", *(turn.name or "" for turn in turns)}
    secrets |= {name[start:end] for name in names for start, end in secret_spans(name)}
    if not secrets and not holds_secret(session.metadata):
        return None
    if pattern := echoes_of(secrets):
        for turn in turns:
            found = [each.span() for each in pattern.finditer(turn.text)]
            spans[turn.id] = _joined([*spans[turn.id], *found])
    return Exposure(session, turns, {k: v for k, v in spans.items() if v}, frozenset(secrets))


def exposed_rows(space: Space, connection: Connection) -> set[str]:
    """The events and facts that may show a secret, for as long as no run has scrubbed it."""
    if space.meta.get("redaction") == rules_mark():
        return set()
    found = {each.session.id: each for each in exposures(space)}
    return {
        row_id
        for row_id, session_id, words in tellings_in(connection, found)
        if found[session_id].scrubbed(words) != words
        or found[session_id].project != found[session_id].session.project
    }


def _hidden(text: str, spans: Spans) -> str:
    edges = [0, *(edge for span in spans for edge in span), len(text)]
    return MARK.join(text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))


def _joined(spans: Spans) -> Spans:
    joined: Spans = []
    for start, end in sorted(spans):
        if joined and start < joined[-1][1]:
            joined[-1] = joined[-1][0], max(end, joined[-1][1])
        else:
            joined.append((start, end))
    return joined
