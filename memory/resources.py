"""What every operation stands on: the settings, and the space and the models that they name."""

from collections.abc import Callable
from copy import copy
from datetime import date, datetime
from threading import Event
from typing import Any, Self, TypeVar, cast

from yester.formats.times import read_time
from yester.models import ModelServer
from yester.models.embedding import Embedder, LocalEmbedder, ServerEmbedder
from yester.models.verifier import LocalVerifier
from yester.records.spans import Span
from yester.records.within import EVERYTHING, Within
from yester.settings import Settings
from yester.store import Space
from yester.store.turns import in_zone

T = TypeVar("T")

BUILTIN = "builtin"
Moment = datetime | date | str


class Resources:
    """Nothing is opened or loaded until it is used."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.server = _named_server(settings)
        self.embedder = _named_embedder(settings)
        verifier = LocalVerifier(settings.model_folder)
        self.space = Space(settings.home, settings.space, self.embedder, verifier)
        self.within = EVERYTHING
        self.has_extracted = Event()
        """Set once an `add` has loaded the models, and has done what was due."""
        self._kept: dict[object, Any] = {}

    def narrowed(self, within: Within) -> Self:
        """The same space and models, for a read that sees only a part of the space."""
        narrowed = copy(self)
        narrowed.within = within
        return narrowed

    def kept(self, make: Callable[[Self], T]) -> T:
        """What `make` gave the first time, whatever the read was narrowed to."""
        if make not in self._kept:
            self._kept[make] = make(self)
        return cast(T, self._kept[make])

    def is_first(self, use: object) -> bool:
        """True only once for each."""
        mark = object()
        return self._kept.setdefault(use, mark) is mark

    def moment(self, now: Moment | None) -> datetime:
        """In the space's zone."""
        zone = self.space.timezone
        return in_zone(read_time(now), zone) or datetime.now(zone)

    def today(self, now: Moment | None) -> date:
        return self.moment(now).date()

    def days(self, when: Moment | None, now: Moment | None = None) -> Span:
        """A day, or the days that words such as "last March" name."""
        if when is None:
            return Span()
        if not isinstance(when, str):
            return Span.day(self.today(when))
        from yester.dates import read_period

        return read_period(when, today=self.today(now), **self.space.locale._asdict())


def _named_server(settings: Settings) -> ModelServer | None:
    model = settings.model
    return settings.server(model) if model and model != BUILTIN else None


def _named_embedder(settings: Settings) -> Embedder:
    if not settings.embedding_model:
        return LocalEmbedder(settings.model_folder)
    return ServerEmbedder(settings.server(settings.embedding_model, settings.embedding_base_url))
