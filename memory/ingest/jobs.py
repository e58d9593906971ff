"""The work on one session. It touches no store, so it can run on any thread or machine."""

import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from typing import Any

from yester.errors import RunStoppedError, TokenCapError, cause_of, spares_other_sessions
from yester.ingest.corrections import Correction, vouched_for
from yester.ingest.extraction.builtin import BuiltinExtractor
from yester.ingest.extraction.interface import Excerpt, Extraction, Extractor
from yester.ingest.grounding import Rejection, ground
from yester.ingest.resolving import resolve
from yester.ingest.work import LOG, achieved, recorded
from yester.models.embedding import Embedder
from yester.models.verifier import Verifier
from yester.records.mentions import Mention
from yester.records.rows import Rows
from yester.records.spans import Locale
from yester.records.transcript import Turn
from yester.store.backlog import IndexEntry
from yester.store.index import FRAGMENT_ROWS

MISSED = "The model found no event where the built-in extractor finds a dated one."
UNDATED = "Some turns have no time, so their events are undated."


@dataclass(frozen=True, slots=True)
class ExtractorReply:
    """An extractor's rows for an excerpt, as they are stored."""

    excerpt: Excerpt
    extractor: str
    version: str
    extraction: Extraction


@dataclass(frozen=True, slots=True)
class Job:
    session_id: str
    label: str
    revision: int
    excerpt: Excerpt
    indexed_to: int
    """Turns from this position on are not in the index yet."""
    replaces: bool
    """The excerpt is the whole session, and its rows take the place of the stored ones."""
    corrections: Sequence[Correction] = ()


@dataclass(slots=True)
class Derived:
    mentions: list[Mention] = field(default_factory=list)
    rejections: list[tuple[str, Rejection]] = field(default_factory=list)
    """Each beside the name of its extractor."""


@dataclass(slots=True)
class Outcome:
    """With no reply, `cause` says why."""

    job: Job
    turn_entries: list[IndexEntry] = field(default_factory=list)
    reply: ExtractorReply | None = None
    derived: Derived = field(default_factory=Derived)
    row_entries: list[IndexEntry] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    cause: str | None = None
    stops_run: bool = False
    is_fault: bool = True
    has_turn_entries: bool = False

    def failed(self, cause: str) -> "Outcome":
        """Without its rows. Its turns can still be recalled."""
        return replace(self, reply=None, derived=Derived(), row_entries=[], cause=cause)


@dataclass(frozen=True, slots=True)
class Worker:
    """With no extractor, it only readies the turns for the index."""

    extractor: Extractor | None
    embedder: Embedder
    verifier: Verifier
    locale: Locale
    second_reader: Extractor | None = None
    """It looks again where a model finds no event."""

    def __call__(self, job: Job) -> Outcome:
        new = [turn for turn in job.excerpt.turns if turn.position >= job.indexed_to]
        outcome = Outcome(job)
        try:
            outcome.turn_entries, outcome.has_turn_entries = turn_entries(new, self.embedder), True
            if self.extractor:
                self._extract(self.extractor, outcome)
        except RunStoppedError as error:
            if not outcome.has_turn_entries:
                raise
            outcome.cause, outcome.stops_run = str(error), True
            outcome.is_fault = not isinstance(error, TokenCapError)
        except Exception as error:
            if not spares_other_sessions(error):
                raise
            return outcome.failed(cause_of(error))
        return outcome

    def _extract(self, extractor: Extractor, outcome: Outcome) -> None:
        excerpt = outcome.job.excerpt
        reply = ExtractorReply(
            excerpt, extractor.name, extractor.version, extractor.extract(excerpt)
        )
        derived = derive([reply], self.verifier, self.locale, outcome.job.corrections)
        outcome.row_entries = row_entries(derived.mentions, self.embedder)
        outcome.reply, outcome.derived = reply, derived
        outcome.warnings = list(reply.extraction.warnings)
        if any(mention.dated == "undated" for mention in derived.mentions):
            outcome.warnings.append(UNDATED)
        second = self.second_reader
        if second and second.name != extractor.name and _misses_events(derived, excerpt, second):
            outcome.warnings.append(MISSED)


Spread = Callable[[Worker, Sequence[Job]], Iterable[Outcome]]
"""Runs a worker on each job, wherever it likes."""


def on_threads(worker: Worker, jobs: Sequence[Job]) -> Iterator[Outcome]:
    # Even one extraction at a time gains a second thread, since embedding frees the interpreter.
    pool = ThreadPoolExecutor(1 + (worker.extractor.concurrency if worker.extractor else 1))
    stopped = threading.Event()

    def work(job: Job) -> Outcome:
        outcome = (replace(worker, extractor=None) if stopped.is_set() else worker)(job)
        if outcome.stops_run:
            stopped.set()
        return outcome

    try:
        yield from pool.map(work, jobs)
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def derive(
    replies: Iterable[ExtractorReply],
    verifier: Verifier,
    locale: Locale,
    corrections: Sequence[Correction],
) -> Derived:
    derived = Derived()
    for reply in replies:
        rows, is_copied = reply.extraction.rows, reply.extractor == BuiltinExtractor.name
        if is_copied:
            rows = achieved(rows, reply.excerpt)
        grounding = ground(rows, reply.excerpt, verifier, is_copied=is_copied)
        vouched = vouched_for(corrections, reply.excerpt, grounding)
        work = recorded(reply.excerpt)
        derived.mentions += resolve(work, extractor=LOG, version="1", locale=locale)
        derived.mentions += resolve(
            grounding.kept + vouched,
            extractor=reply.extractor,
            version=reply.version,
            locale=locale,
        )
        derived.rejections += [
            (reply.extractor, each)
            for each in grounding.rejected
            if all(each.row is not v.row for v in vouched)
        ]
    return derived


def turn_entries(turns: Sequence[Turn], embedder: Embedder) -> list[IndexEntry]:
    embedded = [turn for turn in turns if turn.is_embedded]
    vectors = dict(zip(embedded, embedder.embed([turn.text for turn in embedded]), strict=True))
    return [IndexEntry(turn.id, vectors.get(turn), turn.text) for turn in turns]


def row_entries(mentions: Sequence[Mention], embedder: Embedder) -> list[IndexEntry]:
    """Halved as the index stores them, a few at a time, since one message may give very many."""
    entries: list[IndexEntry] = []
    for start in range(0, len(mentions), FRAGMENT_ROWS):
        some = mentions[start : start + FRAGMENT_ROWS]
        vectors: Any = embedder.embed([mention.text for mention in some]).astype("float16")
        entries += map(IndexEntry, (mention.id for mention in some), vectors)
    return entries


def _misses_events(derived: Derived, excerpt: Excerpt, second_reader: Extractor) -> bool:
    if any(mention.is_event for mention in derived.mentions):
        return False
    rows: Rows = second_reader.extract(excerpt).rows
    return any(row.time_phrase for row in rows.events)
