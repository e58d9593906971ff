"""The extractor, run with no server: it caches the replies that are at hand, and asks for more.

Its requests are made from the turns as they are now. So a reply to words that have since been
forgotten answers no request, and is never written anywhere.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from pydantic import BaseModel

from yester.errors import spares_other_sessions
from yester.ingest.extracting import batches, jobs_of, reply_cache
from yester.ingest.extraction.interface import Excerpt, Extractor
from yester.ingest.extraction.model import ModelExtractor
from yester.models import ModelServer
from yester.models.completion import Completion
from yester.models.faults import Fault
from yester.models.requests import Parsed, Reply, ReplyAwaitedError, Request
from yester.store import Space

Replies = Mapping[str, bytes | BaseModel]
"""By the keys of their requests: a completion's body, or what was parsed of it."""


@dataclass(eq=False)
class _Gatherer:
    replies: Replies
    spoilt: set[str]
    lacking: dict[str, Request[Any]] = field(default_factory=dict)

    def __call__(self, request: Request[Parsed], _: Callable[[], Reply[Parsed]]) -> Reply[Parsed]:
        key = request.key
        reply = self.replies.get(key)
        if isinstance(reply, bytes):
            try:
                reply = Completion.read(reply, request.text).parse(request.response_model)
            except Fault:
                self.spoilt.add(key)
        if isinstance(reply, request.response_model):
            return Reply(reply, 0, 0)
        if key not in self.spoilt:
            self.lacking[key] = request
        raise ReplyAwaitedError


@dataclass
class Gathering:
    space: Space
    server: ModelServer
    spoilt: set[str] = field(default_factory=set)
    """Requests with a reply of no use. Ordinary calls take them, which can divide and retry."""

    def lacking(
        self, sessions: dict[str, int], again: bool, replies: Replies | None = None
    ) -> Iterator[tuple[str, dict[str, Request[Any]]]]:
        """Each session that still lacks replies, with its requests by key."""
        gatherer = _Gatherer(replies or {}, self.spoilt)
        server = self.server.model_copy(update={"relay": gatherer})
        extractor = ModelExtractor(
            server, reply_cache(self.space).folder, verifier=self.space.verifier
        )
        for ids in batches(sessions):
            found = {}
            # Under the lock, so that `forget` comes wholly before the writes or wholly after.
            with self.space.reading():
                for job in jobs_of(self.space, ids, again):
                    found[job.session_id] = gatherer.lacking = {}
                    _try(extractor, job.excerpt)
            yield from ((id_, requests) for id_, requests in found.items() if requests)

    def cache(self, sessions: dict[str, int], again: bool, replies: Replies) -> None:
        for _ in self.lacking(sessions, again, replies):
            pass


def _try(extractor: Extractor, excerpt: Excerpt) -> None:
    """A session that fails here for any other cause fails in the ordinary run, which says why."""
    try:
        extractor.extract(excerpt)
    except Exception as error:
        if not spares_other_sessions(error):
            raise
