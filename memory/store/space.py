"""One user's or one project's memory: a folder that many threads and processes share."""

import os
import secrets
import shutil
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from typing import TypeVar, cast
from zoneinfo import ZoneInfo

import duckdb
from duckdb import DuckDBPyConnection as Connection
from filelock import FileLock

from yester.errors import InputError, NotFoundError, StoreError
from yester.models.embedding import Embedder, LocalEmbedder
from yester.models.verifier import LocalVerifier, Verifier
from yester.records.digests import digest
from yester.records.spans import DateOrder, Locale
from yester.store import migrations, naming
from yester.store.engine import attached, log_size, move
from yester.store.generations import Write, era_of, next_generation
from yester.store.index import Index
from yester.store.keeping import CatchUp, Kept
from yester.store.locks import locked
from yester.store.meta import create_meta, read_meta, write_meta
from yester.store.tables import count_rows, quoted

T = TypeVar("T")

RECORD = "record.duckdb"
_STAGE = "stage"
_LONGEST_LOG = 48_000
"""In bytes: about where replaying it each time costs more than a checkpoint."""


def locale_of(zone: ZoneInfo, date_order: DateOrder) -> Locale:
    from yester.dates import country_of, is_southern

    return Locale(date_order, is_southern(zone), country_of(zone))


def space_names(home: Path) -> list[str]:
    return sorted(naming.name_of(path.parent) for path in home.glob(f"spaces/*/{RECORD}"))


class _ThisThread(threading.local):
    """This thread's open connection, which a nested `reading` shares."""

    connection: Connection | None = None
    is_writing = False
    is_current = True


class Space:
    """Holds nothing open between calls, so an idle one blocks nobody."""

    def __init__(
        self,
        home: Path,
        name: str,
        embedder: Embedder | None = None,
        verifier: Verifier | None = None,
    ) -> None:
        self.name = naming.checked_name(name)
        self.label = naming.label_of(name)
        """The name as one word that is safe in a stamp."""
        self.folder = naming.folder_of(home, name)
        self._home = home
        self.index = Index(self.folder, (embedder or LocalEmbedder()).name)
        self._remains = home / "erased" / f"{digest(name)}.duckdb"
        self.verifier = verifier or LocalVerifier()
        """Its rows are grounded and merged with this, as its index is made with the embedder."""
        self._thread = _ThisThread()
        self._kept = Kept()
        self._meta: tuple[str | None, dict[str, str]] = (None, {})

    @property
    def exists(self) -> bool:
        return (self.folder / RECORD).is_file()

    @property
    def is_unused(self) -> bool:
        """There is nothing to search yet: no space, or one whose first turns are on their way in.

        A space that is damaged is not unused.
        """
        if not self.exists:
            return not self._damage()
        if self.index.exists:
            return False
        with self.reading() as connection:
            return not count_rows(connection, "sessions", "indexed_to > 0")

    @property
    def timezone(self) -> ZoneInfo:
        return ZoneInfo(self._meta_of_the_era["timezone"])

    @property
    def date_order(self) -> DateOrder:
        return cast(DateOrder, self._meta_of_the_era["date_order"])

    @property
    def locale(self) -> Locale:
        return locale_of(self.timezone, self.date_order)

    @property
    def meta(self) -> dict[str, str]:
        """As of the last commit."""
        if not self._thread.connection and self._meta[0] != self.generation:
            with self.reading():
                pass
        return self._meta[1]

    @property
    def _meta_of_the_era(self) -> dict[str, str]:
        """For what no write that only adds can change, so that no writer is waited for."""
        generation, meta = self._meta
        return meta if generation and era_of(generation) == era_of(self.generation) else self.meta

    @property
    def generation(self) -> str:
        """A mark that changes with every write."""
        try:
            return (self.folder / "generation").read_text()
        except FileNotFoundError:
            return ""

    def require(self) -> None:
        if self.exists:
            return
        if damage := self._damage():
            raise StoreError(f"Cannot use the space {self.name!r}: {damage}.")
        raise NotFoundError(
            f"There is no space {self.name!r}. `yester consolidate PATH` makes one."
        )

    def require_new(self) -> None:
        if self.exists:
            raise InputError(
                f"The space {self.name!r} exists already. Import into a new one, with --space."
            )

    def create(
        self,
        fill: Callable[[Connection], None] | None = None,
        fill_format: int | None = None,
        /,
        **meta: str,
    ) -> None:
        """Make the space unless it exists. Its file appears whole or not at all.

        `fill` is given the tables of `fill_format`, and what it writes is then migrated.
        """
        with self._explained():
            self._make_folder()
            with locked(self.folder, exclusive=True):
                if self.exists:
                    return
                naming.keep_name(self.folder, self.name)
                shutil.rmtree(self.folder / _STAGE, ignore_errors=True)
                if self._remains.exists():
                    self._revive(meta)
                else:
                    self._write_first_record(meta, fill, fill_format)

    @contextmanager
    def staged(self, embedder: Embedder) -> Iterator["Space"]:
        """A space out of sight, which becomes this new one if the block ends well."""
        stage = self.folder / _STAGE
        with self._explained():
            self._make_folder()
        with FileLock(self.folder / "stage.lock", mode=0o600):
            shutil.rmtree(stage, ignore_errors=True)
            try:
                draft = Space(stage, self.name, embedder, self.verifier)
                yield draft
                with self._explained(), locked(self.folder, exclusive=True):
                    self.require_new()
                    naming.keep_name(self.folder, self.name)
                    shutil.rmtree(self.index.folder.parent, ignore_errors=True)
                    draft.index.folder.parent.replace(self.index.folder.parent)
                    self._new_generation()
                    move(draft.folder / RECORD, self.folder / RECORD)
                    self._remains.unlink(missing_ok=True)
            finally:
                shutil.rmtree(stage, ignore_errors=True)

    def erase(self) -> None:
        """Remove an emptied space. Its record, which bars what was forgotten, is set aside."""
        with self._explained(), locked(self.folder, exclusive=True):
            with self._attached(read_only=False) as connection:
                if connection.execute("SELECT 1 FROM turns LIMIT 1").fetchall():
                    return  # Another writer has added to it since.
                connection.checkpoint()
            self._remains.parent.mkdir(mode=0o700, exist_ok=True)
            (self.folder / RECORD).replace(self._remains)
            shutil.rmtree(self.folder)

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        """A read-only connection under the shared lock. Keep it brief: writers wait for it."""
        if self._thread.connection:
            yield self._thread.connection
            return
        with self._opened(exclusive=False) as connection:
            if self._thread.is_current:
                yield connection
                return
        with self._opened(exclusive=True) as connection:
            connection.checkpoint()
        with self._opened(exclusive=False) as connection:
            yield connection

    @contextmanager
    def writing(self, write: Write = Write.CHANGES) -> Iterator[Connection]:
        """One transaction under the exclusive lock. An exception rolls it back."""
        if held := self._thread.connection:
            if not self._thread.is_writing:
                raise RuntimeError("This thread has the space open for reading.")
            # These steps are acknowledged with no further write.
            with self._transaction(held, min(write, Write.ADDS)):
                yield held
            return
        with self._opened(exclusive=True) as connection:
            with self._transaction(connection, write):
                yield connection
            connection.checkpoint()

    @contextmanager
    def locked_for_steps(self) -> Iterator[None]:
        """The exclusive lock for several small steps, which then share the cost of opening."""
        with self._opened(exclusive=True) as connection:
            yield
            self._kept.catch_up_early(self, connection)
            if log_size(self.folder / RECORD) > _LONGEST_LOG:
                connection.checkpoint()

    def rewrite(self, **meta: str) -> None:
        """Copy the record to a new file, since deleted text stays in the bytes of the old one."""
        with self._explained(), locked(self.folder, exclusive=True), self._drafting() as draft:
            draft.execute(f"ATTACH {quoted(self.folder / RECORD)} AS old; CHECKPOINT old")
            draft.execute("COPY FROM DATABASE old TO record; DETACH old")
            write_meta(draft, **meta)

    @contextmanager
    def unchanging(self) -> Iterator[None]:
        """Keep writers out, without the cost of opening the record."""
        with self._explained(), locked(self.folder, exclusive=False):
            yield

    def cached(self, load: Callable[["Space"], T]) -> T:
        """What `load` gave, kept until the next write. Call it outside `reading`."""
        return load(self) if self._thread.connection else self._kept.cached(self, load)

    def followed(self, catch_up: CatchUp[T]) -> T:
        """Like `cached`, but after writes that only add, `catch_up` is given what it last gave."""
        if self._thread.connection:
            raise RuntimeError("This thread has the space open, and would take two locks amiss.")
        return self._kept.followed(self, catch_up)

    def drop_cache(self) -> None:
        self._kept.clear()
        self.index.enter(None)

    def checkpoint(self) -> None:
        """Leave nothing in the record's log."""
        if self.exists and log_size(self.folder / RECORD):
            with self._opened(exclusive=True) as connection:
                connection.checkpoint()

    @contextmanager
    def _opened(self, *, exclusive: bool) -> Iterator[Connection]:
        self.require()
        with (
            self._explained(),
            locked(self.folder, exclusive=exclusive),
            self._attached(read_only=not exclusive) as connection,
        ):
            generation, meta = self.generation, read_meta(connection)
            # Refuses a newer format before anything is taken from it.
            self._thread.is_current = migrations.format_version(meta) == len(migrations.MIGRATIONS)
            self._meta = (generation, meta)
            self.index.enter(era_of(generation))
            connection.execute("SET TimeZone = ?", [meta["timezone"]])
            self._thread.connection, self._thread.is_writing = connection, exclusive
            try:
                if exclusive and not self._thread.is_current:
                    with self._transaction(connection, Write.CHANGES):
                        migrations.migrate(connection)
                yield connection
            finally:
                self._thread.connection = None

    @contextmanager
    def _transaction(self, connection: Connection, write: Write) -> Iterator[None]:
        with self._explained():
            connection.begin()
            try:
                yield
                # Before the commit: a kill in between then costs a reload, not a stale cache.
                self._new_generation(write)
            except BaseException:
                with suppress(duckdb.Error):
                    connection.rollback()
                raise
            connection.commit()
            self._meta = (self.generation, read_meta(connection))

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (OSError, duckdb.IOException, duckdb.TransactionException) as error:
            # Paths count from the home folder, since a service's users may see this.
            cause = str(error).replace(f"{self._home}{os.sep}", "")
            raise StoreError(f"Cannot use the space {self.name!r}: {cause}") from error

    def _damage(self) -> str | None:
        """Why a space with no record is not just a new one."""
        if naming.is_nameless(self._home, self.name):
            return "its folder has lost the file `name`, which held the space's true name"
        # An import and an erasure each pass through a moment with an index and no record.
        is_changing = (self.folder / _STAGE).exists() or self._remains.exists()
        if self.index.folder.parent.exists() and not is_changing and not self.exists:
            return f"its {RECORD} is missing. Restore its folder from a backup"
        return None

    def _attached(self, *, read_only: bool) -> AbstractContextManager[Connection]:
        # The space may have been erased while its lock was awaited.
        self.require()
        return attached(self.folder / RECORD, read_only=read_only)

    def _make_folder(self) -> None:
        for folder in (self.folder.parent.parent, self.folder.parent, self.folder):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)

    def _revive(self, meta: dict[str, str]) -> None:
        with attached(self._remains, read_only=False) as connection:
            migrations.format_version(read_meta(connection))
            write_meta(connection, **meta)
            connection.checkpoint()
        self._new_generation()
        move(self._remains, self.folder / RECORD)

    def _write_first_record(
        self,
        meta: dict[str, str],
        fill: Callable[[Connection], None] | None,
        fill_format: int | None,
    ) -> None:
        with self._drafting() as connection:
            connection.begin()
            create_meta(connection)
            write_meta(connection, **{"salt": secrets.token_hex(16), **meta})
            migrations.migrate(connection, fill_format)
            if fill:
                fill(connection)
            connection.commit()
            migrations.migrate(connection)

    @contextmanager
    def _drafting(self) -> Iterator[Connection]:
        """A new file that takes the record's place once it is whole."""
        for leftover in self.folder.glob("draft.duckdb*"):
            leftover.unlink()
        draft = self.folder / "draft.duckdb"
        try:
            with attached(draft, read_only=False) as connection:
                yield connection
                connection.checkpoint()
            draft.chmod(0o600)
            self._new_generation()
            move(draft, self.folder / RECORD)
        finally:
            draft.unlink(missing_ok=True)

    def _new_generation(self, write: Write = Write.CHANGES) -> None:
        draft = self.folder / "generation.draft"
        draft.write_text(next_generation(self.generation, write))
        draft.replace(self.folder / "generation")
