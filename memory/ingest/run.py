"""One run over a space, in stages that a flow can call one by one."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cached_property, partial
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING
from zoneinfo import ZoneInfo

from yester.errors import InputError
from yester.formats import Problem
from yester.ingest import estimating
from yester.ingest.batching.tickets import NO_MODEL, TicketFile, batches_out
from yester.ingest.excluding import without_excluded
from yester.ingest.extracting import Extracting, Supervise, once, waiting_sessions
from yester.ingest.extraction.builtin import BuiltinExtractor
from yester.ingest.extraction.interface import Extractor
from yester.ingest.extraction.model import ModelExtractor
from yester.ingest.foreseeing import Foresight
from yester.ingest.intake import OnPlaced, take_in
from yester.ingest.jobs import Spread, Worker, on_threads
from yester.ingest.judging import judge
from yester.ingest.old_secrets import rules_mark
from yester.ingest.rebuilding import rederive_all, reindex, tidy
from yester.ingest.secret_scrubbing import scrub_secrets
from yester.ingest.sources import Batch, read_batches
from yester.ingest.tally import Tally
from yester.models import ModelServer
from yester.models.embedding import Embedder, LocalEmbedder
from yester.models.requests import AWAITED
from yester.records.report import OnProgress, Report, no_progress
from yester.settings import Settings
from yester.store import Space, Write
from yester.store.calendars import calendar_of
from yester.store.meta import read_meta, write_meta
from yester.store.progress import read_outdated
from yester.store.tables import insert
from yester.store.turns import move_to_zone

if TYPE_CHECKING:
    from yester.ingest.batching.rounds import Batching

RULES = "6"
"""Changes when stored extractions would give other rows, which makes the next run rebuild."""
_MOST_AT_ONE_GO = 20_000
"""Characters that the local models read so quickly that the space can be held meanwhile."""


@dataclass
class Run:
    command: str
    space: Space
    settings: Settings
    embedder: Embedder
    extractor: Extractor
    on_progress: OnProgress
    tally: Tally = field(default_factory=Tally)
    started_at: datetime = field(default_factory=lambda: datetime.now(UTC))
    _wrote_index: bool = False

    def take_in(self, batches: Iterable[Batch], on_placed: OnPlaced | None = None) -> set[str]:
        self._refuse_other_calendar()
        batches = without_excluded(batches, self.settings.exclude_projects, self.tally)
        return take_in(
            self.space, batches, self.create_space, self.tally, self.on_progress, on_placed
        )

    def add(self, batch: Batch, *, is_warm: bool) -> Report:
        """Every stage, for a live agent: under one lock, if they will take only moments."""
        size = sum(len(each.text) for s in batch.sessions for each in s.messages.values())
        is_local = not self._server and isinstance(self.embedder, LocalEmbedder)
        is_quick = is_local and is_warm and size <= _MOST_AT_ONE_GO and self.space.exists
        if not is_quick:
            only = self.take_in([batch])
        else:
            self._load_models()
            with self.space.locked_for_steps():
                foresight = Foresight(self._worker(self.extractor))
                only = self.take_in([batch], foresight.begin)
                waiting = self._waiting(False, only)
                if sum(waiting.values()) <= self.tally.report.turns and not any(self._due()):
                    self._extract(waiting, self.extractor, foresight.spread, once, again=False)
                    return self.tally.finished() if self._was_uneventful() else self.finish()
        self.extract(only=only)
        return self.finish()

    def _load_models(self) -> None:
        """A large run in this process may have let go of them."""
        from yester.models.tagger.turns import Tagger

        LocalEmbedder(self.settings.model_folder).load()
        Tagger.load(self.settings.model_folder)
        self.space.verifier.load()

    def _was_uneventful(self) -> bool:
        """Then there is nothing to tidy, and nothing to note among the runs."""
        report = self.tally.finished()
        if not report.ok or report.warnings or report.reasons or batches_out(self.space):
            return False
        with self.space.reading() as connection:
            return bool(self.space.meta["index"]) and not self.space.index.is_behind(connection)

    def take_in_each(self, paths: Sequence[Path]) -> None:
        """For standing sources, of which one that is missing is a failure and holds up no other."""
        present = [path for path in paths if path.exists()]
        for path in set(paths) - set(present):
            self.tally.problem(Problem(str(path), "there is no such file or folder"))
        self.take_in(read_batches(self.space, present, self.tally))

    def extract(
        self,
        *,
        only: set[str] | None = None,
        again: bool = False,
        batch: bool = False,
        spread: Spread = on_threads,
        supervise: Supervise = once,
    ) -> None:
        """Extract the sessions that wait, those that failed in earlier runs too."""
        self.mend()
        builtin = BuiltinExtractor(self.settings.model_folder)
        if not again:
            with self.space.reading() as connection:
                outdated = read_outdated(connection, builtin.name, builtin.version)
            # Whatever model is named, since it was not asked to read them.
            self._extract(outdated, builtin, spread, supervise, again=True)
        sessions = self._waiting(again, only)
        work = partial(
            self._extract, extractor=self.extractor, spread=spread, supervise=supervise, again=again
        )
        if batch:
            left = self._batching.run(sessions, again, work, partial(self._hold, tally=Tally()))
            self._hold(left, self.tally)
        elif only is None and (held := self._hurry_batch()):
            work({id_: size for id_, size in sessions.items() if id_ not in held})
            for id_ in held & sessions.keys():
                self.tally.settle(id_, id_, "pending", self._batching.cause)
        else:
            work(sessions)
        self._judge(only)

    def _judge(self, only: set[str] | None) -> None:
        """Not while more rows are on their way, which would change the groups."""
        report = self.tally.finished()
        is_awaited = any(reason.cause == AWAITED for reason in report.reasons)
        is_whole = not (report.stopped or report.pending or is_awaited)
        if is_whole and isinstance(self.extractor, ModelExtractor):
            judge(self.space, self.extractor.chat, only, self.tally, self.on_progress)

    def submit_batch(self) -> None:
        """Send what `extract(batch=True)` will wait for, so that many spaces can wait at once."""
        self.mend()
        self._batching.submit(waiting := self._waiting(False), False)
        self._hold(waiting, Tally())

    @cached_property
    def _batching(self) -> "Batching":
        from yester.ingest.batching.rounds import Batching

        if not isinstance(self.extractor, ModelExtractor):
            raise InputError(NO_MODEL)
        return Batching(self.space, self.extractor.chat, self.tally.report, self.on_progress)

    def _hurry_batch(self) -> set[str]:
        server = self._server
        return (
            self._batching.hurry() if server and TicketFile.of(self.space, server).read() else set()
        )

    @property
    def _server(self) -> ModelServer | None:
        return self.extractor.chat.server if isinstance(self.extractor, ModelExtractor) else None

    def _hold(self, sessions: dict[str, int], tally: Tally) -> None:
        """Leave them pending, with their turns in the index for recall."""
        space, cause, unread = self.space, self._batching.cause, self._waiting(False)
        for id_ in sessions.keys() - unread.keys():
            tally.settle(id_, id_, "pending", cause)
        if held := {id_: size for id_, size in unread.items() if id_ in sessions}:
            worker = Worker(None, self.embedder, space.verifier, space.locale)
            work = Extracting(space, held, worker, on_threads, tally, no_progress, cause)
            work.run(once, again=False)
            self._wrote_index = True

    def _extract(
        self,
        sessions: dict[str, int],
        extractor: Extractor,
        spread: Spread,
        supervise: Supervise,
        *,
        again: bool,
    ) -> None:
        if sessions:
            space, worker = self.space, self._worker(extractor)
            space.verifier.load()
            work = Extracting(space, sessions, worker, spread, self.tally, self.on_progress)
            work.run(supervise, again=again)
            self._wrote_index = True

    def _worker(self, extractor: Extractor) -> Worker:
        builtin = BuiltinExtractor(self.settings.model_folder)
        return Worker(extractor, self.embedder, self.space.verifier, self.space.locale, builtin)

    def estimate(self, batches: Iterable[Batch], *, again: bool) -> Report:
        self._refuse_other_calendar()
        space = self.space
        zone = calendar_of(space, self.settings)[0]
        stored = estimating.stored_excerpts(
            space, self._waiting(again) if space.exists else {}, again=again
        )
        batches = without_excluded(batches, self.settings.exclude_projects, self.tally)
        new = estimating.new_excerpts(space, batches, zone, self.tally)
        estimating.estimate(chain(stored, new), self.extractor, self.tally)
        return self.tally.finished()

    def rebuild(self) -> None:
        """A zone or date order among the settings becomes the space's own."""
        with self.space.writing() as connection:
            write_meta(connection, rules="", redaction="", **self._given_calendar())
            move_to_zone(connection, ZoneInfo(read_meta(connection)["timezone"]))
        self._scrub_secrets()
        reindex(self.space, self.embedder, self.on_progress)
        self.mend()

    def mend(self) -> None:
        """Scrub old secrets, make a missing index, and finish a rebuild that is due."""
        for step in self._due():
            step()

    def _due(self) -> Iterator[Callable[[], None]]:
        """Secrets go before anything is embedded or extracted, so that none is sent to a server."""
        if self.space.meta.get("redaction") != rules_mark():
            yield self._scrub_secrets
        if not self.space.index.exists:
            yield partial(reindex, self.space, self.embedder, self.on_progress)
        if self.space.meta["rules"] != RULES:
            yield self._rederive

    def _scrub_secrets(self) -> None:
        if count := scrub_secrets(self.space):
            self.tally.report.warnings.append(f"Secrets were scrubbed from {count} sessions.")

    def _rederive(self) -> None:
        tally = self.tally if self.command == "rebuild" else Tally()
        rederive_all(self.space, self.embedder, tally, self.on_progress)
        with self.space.writing() as connection:
            write_meta(connection, rules=RULES)

    def finish(self) -> Report:
        """Tidy the index, and note the run in the record."""
        if self._wrote_index or not self.space.meta["index"]:
            tidy(self.space)
        if isinstance(self.extractor, ModelExtractor):
            # What failed sessions cost is known only as a total.
            self.tally.report.prompt_tokens += max(
                0, self.extractor.tokens_spent - self.tally.report.tokens
            )
        self.tally.report.warnings += batches_out(self.space, but_for=self._server)
        report = self.tally.finished()
        record = {
            "started_at": self.started_at,
            "finished_at": datetime.now(UTC),
            "command": self.command,
            "extractor": self.extractor.name,
            **report.model_dump(include={"prompt_tokens", "completion_tokens"}),
            "report": report.model_dump_json(),
        }
        with self.space.writing(Write.ADDS) as connection:
            insert(connection, "runs", [record])
        return report

    def create_space(self) -> None:
        if not self.space.exists:
            zone, date_order = calendar_of(self.space, self.settings)
            self.space.create(
                timezone=zone.key,
                date_order=date_order,
                rules=RULES,
                redaction=rules_mark(),
                index="",
            )

    def _waiting(self, again: bool, only: set[str] | None = None) -> dict[str, int]:
        extractor = self.extractor
        again_with = (extractor.name, extractor.version) if again else None
        waiting = waiting_sessions(self.space, again_with)
        return {id_: size for id_, size in waiting.items() if only is None or id_ in only}

    def _given_calendar(self) -> dict[str, str]:
        return self.settings.model_dump(include={"timezone", "date_order"}, exclude_none=True)

    def _refuse_other_calendar(self) -> None:
        for name, value in self._given_calendar().items() if self.space.exists else ():
            if (own := self.space.meta[name]) != value:
                raise InputError(
                    f"The space {self.space.name!r} has the {name} {own}, and {value} was given. "
                    f"To change it: yester rebuild --{name.replace('_', '-')} {value}"
                )
