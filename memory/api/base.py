"""What every part of `Memory` stands on: its settings, space, embedder and model."""

import os
from datetime import date, datetime
from pathlib import Path
from typing import Self

from yester.formats.times import read_time
from yester.models import ModelServer
from yester.models.embedding import Embedder, LocalEmbedder, ServerEmbedder
from yester.models.verifier import LocalVerifier
from yester.records.spans import DateOrder, Span
from yester.settings import Settings, load_settings
from yester.store import Space
from yester.store.turns import in_zone

BUILTIN = "builtin"
Moment = datetime | date | str


class Base:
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
        self._settings = settings
        self._server = _named_server(self._settings)
        self._embedder = _named_embedder(self._settings)
        verifier = LocalVerifier(settings.model_folder)
        self._space = Space(settings.home, settings.space, self._embedder, verifier)

    @property
    def space(self) -> str:
        return self._space.name

    @property
    def exists(self) -> bool:
        return self._space.exists

    @property
    def sources(self) -> list[Path]:
        """What yester.toml lists for this space."""
        return self._settings.sources.get(self.space, [])

    def close(self) -> None:
        """Let go of what is kept in memory. No file stays open between calls."""
        self._space.drop_cache()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _today(self, now: Moment | None) -> date:
        """The day of a moment in the space's zone."""
        zone = self._space.timezone
        return (in_zone(read_time(now), zone) or datetime.now(zone)).date()

    def _days(self, when: Moment | None) -> Span:
        """A day, or the days that words such as "last March" name."""
        if when is None:
            return Span()
        if not isinstance(when, str):
            return Span.day(self._today(when))
        from yester.dates import read_period

        return read_period(when, today=self._today(None), date_order=self._space.date_order)


def _named_server(settings: Settings) -> ModelServer | None:
    model = settings.model
    return settings.server(model) if model and model != BUILTIN else None


def _named_embedder(settings: Settings) -> Embedder:
    if not settings.embedding_model:
        return LocalEmbedder(settings.model_folder)
    return ServerEmbedder(settings.server(settings.embedding_model, settings.embedding_base_url))
