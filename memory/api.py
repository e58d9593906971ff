"""`Memory`: every public method, each of which hands its work to one module below.

A module that loads a heavy library is imported where it is used, so quick commands stay quick.
"""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from pathlib import Path
from typing import IO, TYPE_CHECKING, Self, Unpack

from yester.query import browsing
from yester.query.asking.operations import Questions
from yester.query.asking.plans import Operation, Pick, TimeUnit
from yester.query.notes.models import Brief, Note, Section, Topic
from yester.query.recall import evidence
from yester.query.warming import warm_for_ask
from yester.records.report import OnProgress, Report, no_progress
from yester.records.results import (
    Answer,
    Context,
    DayCount,
    Depth,
    Event,
    Fact,
    Passage,
    Project,
    Recap,
    Source,
)
from yester.records.rows import Status
from yester.records.spans import DateOrder
from yester.records.within import Filter, Within
from yester.resources import Moment, Resources
from yester.settings import Settings, load_settings
from yester.upkeep.models import Forgotten, Table
from yester.upkeep.status import (
    Activity,
    SpaceStatus,
    last_consolidated,
    read_activity,
    read_status,
)

if TYPE_CHECKING:
    from yester.diff.results import Diff
    from yester.ingest.run import Run
    from yester.upkeep.doctor import Finding


class Memory:
    """One space's memory: what was said, what happened, and when.

    A method that reads takes `project="tern"` and `where={"channel": "web"}`, and then sees only
    the sessions with that project and that metadata. Facts about the person hold in every project.
    `favour="tern"` also sees sessions with no project, and yields to one that a question names.
    """

    def __init__(
        self,
        home: str | os.PathLike[str] | None = None,
        *,
        space: str | None = None,
        timezone: str | None = None,
        date_order: DateOrder | None = None,
        model: str | None = None,
        base_url: str | None = None,
        api_key: str | None = None,
        concurrency: int | None = None,
        timeout: float | None = None,
        embedding_model: str | None = None,
        embedding_base_url: str | None = None,
        model_folder: str | os.PathLike[str] | None = None,
    ) -> None:
        """What is not given comes from the environment, then from yester.toml in `home`.

        Nothing is created or opened until it is used. One instance may serve many threads.
        """
        settings = load_settings(
            home,
            space=space,
            timezone=timezone,
            date_order=date_order,
            model=model,
            base_url=base_url,
            api_key=api_key,
            concurrency=concurrency,
            timeout=timeout,
            embedding_model=embedding_model,
            embedding_base_url=embedding_base_url,
            model_folder=model_folder,
        )
        self._use(settings)

    @classmethod
    def of(cls, settings: Settings) -> Self:
        """A memory on settings that are loaded already."""
        memory = cls.__new__(cls)
        memory._use(settings)
        return memory

    def _use(self, settings: Settings) -> None:
        self._resources = Resources(settings)
        self._space = self._resources.space

    def _narrowed(self, only: Filter) -> Resources:
        return self._resources.narrowed(Within.of(**only))

    def _do(self, operation: Operation, now: Moment | None, only: Filter, **plan: object) -> Answer:
        return Questions(self._narrowed(only)).do(operation, now, **plan)

    @property
    def space(self) -> str:
        return self._space.name

    @property
    def exists(self) -> bool:
        return self._space.exists

    @property
    def is_unused(self) -> bool:
        """Nothing is remembered yet. A damaged space is not unused."""
        return self._space.is_unused

    @property
    def sources(self) -> list[Path]:
        """What yester.toml lists for this space."""
        return self._resources.settings.sources.get(self.space, [])

    def close(self) -> None:
        """Let go of what is kept in memory. No file stays open between calls."""
        self._space.drop_cache()
        if self._resources.has_extracted.is_set():
            self._space.checkpoint()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    # Putting conversations in.

    def consolidate(
        self,
        paths: str | os.PathLike[str] | Iterable[str | os.PathLike[str]] = (),
        *,
        again: bool = False,
        batch: bool = False,
        dry_run: bool = False,
        max_tokens: int | None = None,
        on_progress: OnProgress = no_progress,
    ) -> Report:
        """Store and extract what is new in files, folders or zips, and retry what failed before.

        `again` also extracts anew the stored sessions that another extractor read. `batch` sends
        the named model's extraction through the Batch API at half price, and waits up to a day.
        """
        from yester.upkeep.consolidating import consolidate

        return consolidate(self._resources, paths, again, batch, dry_run, max_tokens, on_progress)

    def add(
        self,
        messages: Sequence[object],
        *,
        said_at: Moment | None = None,
        session_id: str | None = None,
        project: str | None = None,
        metadata: Mapping[str, object] | None = None,
    ) -> Report:
        """Store and extract messages, said now unless they or `said_at` say when.

        They are OpenAI's, or those of LangChain, the OpenAI Agents SDK or pydantic-ai. Calls with
        the same `session_id` continue one conversation: send what is new, or all of it so far.
        """
        from yester.upkeep.consolidating import add

        return add(self._resources, messages, said_at, session_id, project, metadata)

    def rebuild(self, *, on_progress: OnProgress = no_progress) -> Report:
        """Remake the events, facts and index from the stored extractions."""
        from yester.upkeep.consolidating import rebuild

        return rebuild(self._resources, on_progress)

    def start_run(
        self, command: str, *, max_tokens: int | None = None, on_progress: OnProgress = no_progress
    ) -> Run:
        """For a flow, which calls the run's stages itself and then `finish_run`."""
        from yester.upkeep.consolidating import start_run

        return start_run(self._resources, command, max_tokens, on_progress)

    def finish_run(self, run: Run) -> Report:
        from yester.upkeep.consolidating import finish_run

        return finish_run(run)

    # Questions about time. Events are named in plain words, or by their ids. `now` anchors "ago"
    # and "last week", and hides nothing.

    def ask(self, question: str, *, now: Moment | None = None, **only: Unpack[Filter]) -> Answer:
        """With a model named, that model plans the question and chooses among the rows."""
        warm_for_ask(self._resources)
        from yester.query.focusing import focused

        resources, question = focused(self._narrowed(only), question)
        return Questions(resources).ask(question, now)

    def order(
        self,
        events: Sequence[str] = (),
        *,
        about: str | None = None,
        period: str | None = None,
        pick: Pick | None = None,
        now: Moment | None = None,
        **only: Unpack[Filter],
    ) -> Answer:
        """The named events, or those of the kind in `about`, earliest first; or one, by `pick`."""
        return self._do("order", now, only, events=events, about=about, period=period, pick=pick)

    def between(
        self,
        one: str,
        other: str,
        *,
        unit: TimeUnit = "days",
        now: Moment | None = None,
        **only: Unpack[Filter],
    ) -> Answer:
        """The time between two events."""
        return self._do("between", now, only, events=[one, other], unit=unit)

    def ago(
        self,
        event: str,
        *,
        unit: TimeUnit = "days",
        now: Moment | None = None,
        **only: Unpack[Filter],
    ) -> Answer:
        """The time since an event."""
        return self._do("ago", now, only, events=[event], unit=unit)

    def when(
        self,
        event: str,
        *,
        planned: bool = False,
        now: Moment | None = None,
        **only: Unpack[Filter],
    ) -> Answer:
        """The days in which an event happened, or for which it is planned."""
        return self._do("when", now, only, events=[event], planned=planned)

    def during(
        self,
        period: str,
        *,
        about: str | None = None,
        planned: bool = False,
        now: Moment | None = None,
        **only: Unpack[Filter],
    ) -> Answer:
        """What happened in a period such as "last week"."""
        return self._do("during", now, only, period=period, about=about, planned=planned)

    def count(
        self,
        about: str,
        *,
        period: str | None = None,
        before: str | None = None,
        after: str | None = None,
        now: Moment | None = None,
        **only: Unpack[Filter],
    ) -> Answer:
        """How many times something happened, within a period or before or after other events."""
        return self._do("count", now, only, about=about, period=period, before=before, after=after)

    def latest(
        self,
        about: str,
        *,
        period: str | None = None,
        now: Moment | None = None,
        **only: Unpack[Filter],
    ) -> Answer:
        """The most recent event of a kind."""
        return self._do("latest", now, only, about=about, period=period, pick="last")

    def duration(
        self,
        event: str,
        *,
        until: str | None = None,
        ongoing: bool = False,
        unit: TimeUnit = "days",
        now: Moment | None = None,
        **only: Unpack[Filter],
    ) -> Answer:
        """How long something lasted: in all, `until` another event, or so far if `ongoing`."""
        period = "today" if ongoing else None
        return self._do(
            "duration", now, only, events=[event], before=until, period=period, unit=unit
        )

    def value(
        self,
        about: str,
        *,
        as_of: str | None = None,
        now: Moment | None = None,
        **only: Unpack[Filter],
    ) -> Answer:
        """The value that something has now, or had at a time such as "2024-03-09" or "mid May"."""
        return self._do("value", now, only, about=about, sought=about, period=as_of)

    def recap(
        self,
        since: Moment | None = "last week",
        until: Moment | None = None,
        *,
        now: Moment | None = None,
        **only: Unpack[Filter],
    ) -> Recap:
        """What happened, by project and day, from the start of `since` to the end of `until`."""
        from yester.query.recap import make_recap

        days = browsing.period(self._resources, since, until or self._resources.today(now), now)
        return make_recap(self._narrowed(only), *days)

    # Evidence for a prompt.

    def recall(
        self,
        question: str,
        *,
        now: Moment | None = None,
        budget: int = 2200,
        depth: Depth = "sources",
        recent: Sequence[object] = (),
        timeline: bool = True,
        **only: Unpack[Filter],
    ) -> Context:
        """The evidence for a question or message, in at most `budget` tokens of 4 characters.

        `recent` is the last few turns, as texts or messages, which steer a vague question.
        Without `timeline`, no answer is computed for a question about order or elapsed time.
        """
        return evidence.recall(self._narrowed(only), question, now, budget, depth, recent, timeline)

    def search(
        self, question: str, *, limit: int = 10, now: Moment | None = None, **only: Unpack[Filter]
    ) -> list[Passage]:
        """The turns that `recall` draws on, the best first."""
        return evidence.search(self._narrowed(only), question, limit, now)

    def notes(
        self,
        message: str | None = None,
        *,
        limit: int | None = None,
        now: Moment | None = None,
        **only: Unpack[Filter],
    ) -> list[Topic]:
        """The topics, the most talked of first; or those that bear on `message`, the best first."""
        return evidence.topics(self._narrowed(only), message, limit, now)

    def note(self, topic: str, *, section: Section | None = None, **only: Unpack[Filter]) -> Note:
        """One topic's current state and dated history, or only one section of them."""
        from yester.query.notes.topics import catalogue_of

        return catalogue_of(self._narrowed(only)).note(topic, section)

    def brief(self, *, now: Moment | None = None, **only: Unpack[Filter]) -> Brief:
        """The file that an agent always loads, and the catalogue of everything else."""
        from yester.query.notes.briefs import make_brief
        from yester.query.notes.topics import catalogue_of

        return make_brief(catalogue_of(self._narrowed(only)), self._resources.today(now))

    def write_brief(
        self, folder: str | os.PathLike[str], *, project: str | None = None
    ) -> list[Path]:
        """Write the brief, the catalogue and the notes. Later runs keep them fresh."""
        from yester.query.notes.outputs import write_outputs

        return write_outputs(self._space, Path(folder), project, with_brief=True)

    def write_notes(
        self, folder: str | os.PathLike[str], *, project: str | None = None
    ) -> list[Path]:
        """Write the catalogue and the notes as Markdown files. Later runs keep them fresh."""
        from yester.query.notes.outputs import write_outputs

        return write_outputs(self._space, Path(folder), project, with_brief=False)

    def check_brief(self, folder: str | os.PathLike[str] | None = None) -> list[str]:
        """What is wrong with the written brief, in `folder` or wherever it was written."""
        from yester.query.notes.checking import check_outputs

        return check_outputs(self._space, Path(folder) if folder else None)

    # Rows, their sources and the health of the space, with no search.

    def timeline(
        self,
        *,
        since: Moment | None = None,
        until: Moment | None = None,
        about: str | None = None,
        subject: str | None = None,
        status: Status | None = None,
        limit: int | None = None,
        offset: int = 0,
        newest_first: bool = False,
        **only: Unpack[Filter],
    ) -> list[Event]:
        """Events, earliest first. `about` keeps those told with all of its words."""
        return browsing.timeline(
            self._narrowed(only), since, until, about, subject, status, limit, offset, newest_first
        )

    def event_counts(
        self,
        *,
        since: Moment | None = None,
        until: Moment | None = None,
        about: str | None = None,
        subject: str | None = None,
        status: Status | None = None,
        **only: Unpack[Filter],
    ) -> list[DayCount]:
        """How many events `timeline` has on each day, in its order."""
        return browsing.event_counts(self._narrowed(only), since, until, about, subject, status)

    def facts(
        self,
        *,
        about: str | None = None,
        as_of: Moment | None = None,
        limit: int | None = None,
        offset: int = 0,
        **only: Unpack[Filter],
    ) -> list[Fact]:
        """Every value, each attribute's newest first; or only those that held on `as_of`."""
        return browsing.facts(self._narrowed(only), about, as_of, limit, offset)

    def projects(self) -> list[Project]:
        """The one last worked on first."""
        return browsing.projects(self._space)

    def project_at(self, folder: str | os.PathLike[str]) -> str | None:
        """The project that work in a folder belongs to, though it may have no session yet."""
        return browsing.project_at(self._space, Path(folder).expanduser().resolve())

    def source(self, id: str, *, around: int = 2) -> Source:
        """The conversation in which a row or a turn was said, `around` turns each way."""
        return browsing.source(self._space, id, around)

    def status(self) -> SpaceStatus:
        return read_status(self._space)

    @property
    def last_consolidated(self) -> datetime | None:
        return last_consolidated(self._space)

    def activity(self, *, limit: int = 50) -> Activity:
        """The latest runs, the sessions that need a look, and rejected rows."""
        return read_activity(self._space, limit)

    def doctor(self) -> list[Finding]:
        """Signs of silent decay, each with its remedy. None means healthy."""
        from yester.upkeep.doctor import examine

        return examine(self._space, self._resources.embedder, self._resources.settings)

    # Owning the data, and comparing extractors.

    def forget(
        self,
        *,
        session: str | None = None,
        id: str | None = None,
        project: str | None = None,
        text: str | None = None,
        before: Moment | None = None,
        all: bool = False,
        dry_run: bool = False,
    ) -> Forgotten:
        """Erase a session, a row's turns, a project, turns with some words, old turns, or all.

        The text leaves every file that yester keeps, and is not imported again. Replies to
        forgotten turns go too, and with everything goes the space itself.
        """
        from yester.upkeep.forgetting import forget
        from yester.upkeep.selection import Request

        day = self._resources.days(before).first
        return forget(self._resources, Request(session, id, project, text, day, all), dry_run)

    def correct(
        self,
        id: str,
        *,
        date: Moment | None = None,
        status: Status | None = None,
        retract: bool = False,
    ) -> Event | Fact | None:
        """Set a row's date or an event's status, and return the row as it now is; or retract it."""
        from yester.upkeep.correcting import correct

        return correct(self._resources, id, date, status, retract)

    def export(self, out: IO[str]) -> None:
        """Write the whole space as JSON Lines."""
        from yester.upkeep.exporting import export_space

        export_space(self._space, out)

    def import_(
        self, path: str | os.PathLike[str], *, on_progress: OnProgress = no_progress
    ) -> Report:
        """Make this space, which must be new, from an export. No model is called."""
        from yester.upkeep.importing import import_space

        return import_space(self._resources, Path(path), on_progress)

    def sql(self, query: str) -> Table:
        """Run one SELECT over the views events, facts, receipts, turns, sessions and rejections."""
        from yester.upkeep.querying import run_sql

        return run_sql(self._space, query)

    def diff(
        self,
        extractors: Sequence[str],
        paths: Sequence[str | os.PathLike[str]] = (),
        *,
        runs: int = 1,
        sample: int | None = None,
        on_progress: OnProgress = no_progress,
    ) -> Diff:
        """Run "builtin", "MODEL" or "MODEL@URL" on transcripts, or on a sample of this space."""
        from yester.diff.contest import diff

        return diff(self._resources, extractors, paths, runs, sample, on_progress)
