"""Many readers or one writer, across threads and processes."""

from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from filelock import FileLock, ReadWriteLock, Timeout

from yester.errors import StoreError

WAIT_SECONDS = 300
POLL_SECONDS = 0.002


@contextmanager
def locked(folder: Path, *, exclusive: bool) -> Iterator[None]:
    """All pass one gate, and a waiting writer holds it, so new readers cannot starve it."""
    with ExitStack() as held:
        try:
            with FileLock(folder / "gate.lock", WAIT_SECONDS, 0o600, poll_interval=POLL_SECONDS):
                lock = ReadWriteLock(folder / "space.lock", WAIT_SECONDS, is_singleton=False)
                held.enter_context(closing(lock))
                held.enter_context(lock.write_lock() if exclusive else lock.read_lock())
        except Timeout:
            raise StoreError(
                f"Another process has held the space {folder.name!r} for {WAIT_SECONDS} seconds."
            ) from None
        yield
