"""What is known of a batch that is out. It holds ids and no text.

Tickets lie outside their space, so that a batch's files can be deleted after `forget --all`.
"""

import secrets
import time
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock
from pydantic import BaseModel, Field, ValidationError

from yester.errors import StoreError
from yester.models import ModelServer
from yester.records.digests import digest
from yester.store import Space

NO_MODEL = "A batch needs a named model, and its server."


class Ticket(BaseModel):
    """It is saved before each step, so that a run killed during one can find what was made."""

    name: str = Field(default_factory=lambda: f"yester-{secrets.token_hex(8)}")
    made_at: float = Field(default_factory=time.time)
    model: str
    base_url: str
    sessions: list[str]
    requests: int
    upload_id: str | None = None
    batch_id: str | None = None
    spent_files: list[str] | None = None
    """Once the replies are in the cache: the files that are left to delete."""


@dataclass(frozen=True, slots=True)
class TicketFile:
    """A space has at most one batch out with each model."""

    path: Path

    @classmethod
    def of(cls, space: Space, server: ModelServer) -> "TicketFile":
        name = f"{digest(space.name)}-{digest(server.base_url, server.model)}.json"
        return cls(_folder(space) / name)

    def lock(self) -> FileLock:
        """Held by the run that watches the batch."""
        self.path.parent.mkdir(mode=0o700, exist_ok=True)
        return FileLock(self.path.with_suffix(".lock"), timeout=0, mode=0o600)

    def read(self) -> Ticket | None:
        try:
            return Ticket.model_validate_json(self.path.read_bytes())
        except FileNotFoundError:
            return None
        except (OSError, ValidationError):
            raise StoreError(
                f"Cannot read {self.path}, which tells of a batch that is out. Delete it, and "
                "the files at the server whose names start with yester-."
            ) from None

    def save(self, ticket: Ticket) -> None:
        draft = self.path.with_suffix(".draft")
        try:
            draft.touch(0o600)
            draft.write_text(ticket.model_dump_json(), encoding="utf-8")
            draft.replace(self.path)
        except OSError as error:
            raise StoreError(f"Cannot write {self.path}: {error.strerror}.") from error

    def drop(self) -> None:
        self.path.unlink(missing_ok=True)


def batches_out(space: Space, but_for: ModelServer | None = None) -> list[str]:
    """For each batch whose files a server still holds, a sentence for the user."""
    files = [
        TicketFile(path) for path in sorted(_folder(space).glob(f"{digest(space.name)}-*.json"))
    ]
    own = but_for and TicketFile.of(space, but_for)
    return [text for file in files if file != own and (text := _described(file))]


def _described(file: TicketFile) -> str | None:
    try:
        ticket = file.read()
    except StoreError as error:
        return str(error)
    if not ticket:
        return None
    return (
        f"{ticket.base_url} holds text of this space in the batch "
        f"{ticket.batch_id or ticket.name}. A run with the model {ticket.model} there collects it "
        "and deletes its files."
    )


def _folder(space: Space) -> Path:
    return space.folder.parent.parent / "batches"
