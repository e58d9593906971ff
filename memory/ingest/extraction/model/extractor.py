"""Rows from a model: part by part, from the cache where it can be."""

import json
import uuid
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import compress
from pathlib import Path

from pydantic import Field, create_model

from yester.errors import SessionFailedError
from yester.ingest.extraction.interface import Excerpt, Extraction
from yester.ingest.extraction.model.appealing import AGREEABLE, UNHEARD, Appeal
from yester.ingest.extraction.model.cache import ReplyCache
from yester.ingest.extraction.model.parts import PROMPTS, Part, parts_of
from yester.ingest.extraction.model.verifying import (
    PROMPT,
    RowVerdicts,
    verdict_messages,
    verdicts_for,
    with_verdicts,
)
from yester.ingest.grounding import disputed, unreadable
from yester.ingest.grounding.claims import Claim
from yester.language.english import is_english
from yester.models import ModelServer
from yester.models.chat import Chat, estimate_call
from yester.models.faults import TooLargeError
from yester.models.requests import ReplyAwaitedError, ask_each
from yester.models.schema import held_to, strict_schema
from yester.models.verifier import Verifier
from yester.prompts import prompt_version
from yester.records.digests import digest
from yester.records.mentions import Row
from yester.records.rows import EventRow, FactRow, Rows

_NO_ROWS = Rows(events=[], facts=[])
AT_LIMIT = "The model does not end its lists by itself, and reached the limit; rows may be missing."
_CHARACTERS_A_ROW = 40
_LEAST_OUTPUT = 600
_MOST_OUTPUT = 4096
_OUTPUT_TOKENS_A_CHARACTER = 3
_TOKENS_A_VERDICT, _ROWS_A_CHECK = 20, 20
_Reply = create_model("Rows", __base__=Rows, __validators__={"schema": held_to("extraction.json")})


@dataclass(frozen=True, slots=True)
class Estimate:
    """What an excerpt would cost if no call had to be made again. Cached parts cost nothing."""

    calls: int
    tokens: int


class ModelExtractor:
    """`max_tokens` caps what this extractor spends; a pickled copy counts on its own.

    The rows that `verifier` rejects are appealed to the model. With none, no row is.
    """

    def __init__(
        self,
        server: ModelServer,
        cache_dir: Path | None,
        max_tokens: int | None = None,
        verifier: Verifier | None = None,
    ) -> None:
        self._identity = (uuid.uuid4(), server, cache_dir, max_tokens, verifier)
        self._verifier = verifier
        self.chat = Chat(server, max_tokens)
        self._cache = ReplyCache(cache_dir) if cache_dir else None
        # Small models repeat rows until they are cut off, unless the schema ends the list.
        self._runs_on = False

    def __reduce__(self) -> tuple[object, ...]:
        return _copy_for_this_process, self._identity

    @property
    def name(self) -> str:
        return self.chat.server.model

    @property
    def version(self) -> str:
        return prompt_version(*PROMPTS, PROMPT)

    @property
    def concurrency(self) -> int:
        return self.chat.server.concurrency

    @property
    def tokens_spent(self) -> int:
        """All tokens so far, those of failed sessions too."""
        return self.chat.budget.spent

    def extract(self, excerpt: Excerpt) -> Extraction:
        parts = ask_each(lambda part: list(self._extract(part, excerpt)), self._parts(excerpt))
        done = [extraction for part in parts for extraction in part]
        return Extraction(
            Rows(
                events=_distinct(row for each in done for row in each.rows.events),
                facts=_distinct(row for each in done for row in each.rows.facts),
            ),
            prompt_tokens=sum(each.prompt_tokens for each in done),
            completion_tokens=sum(each.completion_tokens for each in done),
            warnings=tuple(dict.fromkeys(text for each in done for text in each.warnings)),
        )

    def estimate(self, excerpt: Excerpt) -> Estimate:
        unpaid = [part for part in self._parts(excerpt) if self._cached(part) is None]
        # Checking the rows of another language costs about as much as finding them.
        unpaid += [part for part in unpaid if not is_english(part.transcript())]
        tokens = sum(estimate_call(part.messages(), Rows, _max_output(part)) for part in unpaid)
        return Estimate(len(unpaid), tokens)

    def _parts(self, excerpt: Excerpt) -> Iterator[Part]:
        for part in parts_of(excerpt):
            yield from self._as_sent_before(part)

    def _as_sent_before(self, part: Part) -> list[Part]:
        """A part that an earlier run had to divide is divided again without paying to find out."""
        if self._cache and self._cached(part) is None and (halves := part.halves()):
            first = self._as_sent_before(halves[0])
            if self._cached(first[0]) is not None:
                return [*first, *self._as_sent_before(halves[1])]
        return [part]

    def _extract(self, part: Part, excerpt: Excerpt) -> Iterator[Extraction]:
        session_id = excerpt.turns[0].session_id
        if self._cache:
            # Before the call, so that a cache that cannot be written costs no tokens.
            self._cache.tie(self._key(part), session_id)
        if (rows := self._cached(part)) is not None:
            yield self._verified(Extraction(_without_context(rows, part)), part, excerpt)
            return
        limited = self._runs_on and not part.halves()
        try:
            found = self._ask(part, session_id, limited=limited)
        except TooLargeError as error:
            halves = part.halves()
            if not halves and (limited or error.kind != "cut_off"):
                raise
            remedy = "in smaller parts" if halves else "with a limit on its rows"
            warning = f"{error} It was sent again {remedy}."
            yield Extraction(_NO_ROWS, error.prompt_tokens, error.completion_tokens, (warning,))
            self._runs_on |= not halves
            for each in halves or (part,):
                yield from self._extract(each, excerpt)
        else:
            yield self._verified(found, part, excerpt)

    def _verified(self, found: Extraction, part: Part, excerpt: Excerpt) -> Extraction:
        """The verdicts travel with the rows, so they are stored and forgotten with them."""
        asked = unreadable(found.rows, excerpt)
        for start in range(0, len(asked), _ROWS_A_CHECK):
            found = self._check(found, asked[start : start + _ROWS_A_CHECK], part, excerpt)
        doubted = disputed(found.rows, excerpt, self._verifier) if self._verifier else []
        for start in range(0, len(doubted), _ROWS_A_CHECK):
            found = self._appeal(found, doubted[start : start + _ROWS_A_CHECK], part, excerpt)
        return found

    def _check(
        self, found: Extraction, asked: list[EventRow | FactRow], part: Part, excerpt: Excerpt
    ) -> Extraction:
        def judged(reply: RowVerdicts) -> Extraction:
            verdicts = ((asked[each.row], each.verdict) for each in reply.verdicts)
            return replace(found, rows=with_verdicts(found.rows, verdicts))

        messages = verdict_messages(part, asked)
        return self._hear(found, messages, len(asked), judged, part, excerpt)

    def _appeal(
        self,
        found: Extraction,
        doubted: list[tuple[EventRow | FactRow, Claim]],
        part: Part,
        excerpt: Excerpt,
    ) -> Extraction:
        """One that fails leaves the rows as grounding found them, and the session goes in."""
        appeal = Appeal([claim for _, claim in doubted])

        def judged(reply: RowVerdicts) -> Extraction:
            if (upheld := appeal.upheld(reply)) is None:
                return replace(found, warnings=(*found.warnings, AGREEABLE))
            rows = (row for row, _ in compress(doubted, upheld))
            return replace(found, rows=with_verdicts(found.rows, ((r, "supported") for r in rows)))

        try:
            return self._hear(found, appeal.messages(), len(appeal.rows), judged, part, excerpt)
        except ReplyAwaitedError:
            raise
        except SessionFailedError as error:
            return replace(found, warnings=(*found.warnings, f"{UNHEARD} {error}"))

    def _hear(
        self,
        found: Extraction,
        messages: list[dict[str, str]],
        count: int,
        judged: Callable[[RowVerdicts], Extraction],
        part: Part,
        excerpt: Excerpt,
    ) -> Extraction:
        key, session_id = digest(self._key(part), json.dumps(messages)), excerpt.turns[0].session_id
        if self._cache:
            self._cache.tie(key, session_id)
            if (verdicts := self._cache.read(key, verdicts_for(count))) is not None:
                return judged(verdicts)
        reply = self.chat.complete(
            messages, verdicts_for(count), max_output=_LEAST_OUTPUT + _TOKENS_A_VERDICT * count
        )
        if self._cache:
            self._cache.write(key, reply.parsed, session_id)
        return replace(
            judged(reply.parsed),
            prompt_tokens=found.prompt_tokens + reply.prompt_tokens,
            completion_tokens=found.completion_tokens + reply.completion_tokens,
        )

    def _ask(self, part: Part, session_id: str, *, limited: bool) -> Extraction:
        most = 1 + part.size // _CHARACTERS_A_ROW
        reply = self.chat.complete(
            part.messages(),
            _at_most(most) if limited else _Reply,
            max_output=_max_output(part),
            divisible=not limited,
        )
        if self._cache:
            self._cache.write(self._key(part), reply.parsed, session_id)
        is_full = limited and most in (len(reply.parsed.events), len(reply.parsed.facts))
        rows = _without_context(reply.parsed, part)
        return Extraction(rows, reply.prompt_tokens, reply.completion_tokens, (AT_LIMIT,) * is_full)

    def _cached(self, part: Part) -> Rows | None:
        return self._cache.read(self._key(part), Rows) if self._cache else None

    def _key(self, part: Part) -> str:
        server = self.chat.server
        return digest(
            json.dumps([server.base_url, server.model, part.messages(), strict_schema(Rows)])
        )


@lru_cache(16)
def _copy_for_this_process(
    _original: uuid.UUID,
    server: ModelServer,
    cache_dir: Path | None,
    max_tokens: int | None,
    verifier: Verifier | None,
) -> ModelExtractor:
    """One copy a process, so that a worker's tasks share a cap, a limit and a connection."""
    return ModelExtractor(server, cache_dir, max_tokens, verifier)


@lru_cache
def _at_most(rows: int) -> type[Rows]:
    limit = Field(max_length=rows)
    return create_model(
        "Rows", __base__=_Reply, events=(list[EventRow], limit), facts=(list[FactRow], limit)
    )


def _max_output(part: Part) -> int:
    return min(_MOST_OUTPUT, _LEAST_OUTPUT + part.size * _OUTPUT_TOKENS_A_CHARACTER)


def _without_context(rows: Rows, part: Part) -> Rows:
    """Drop rows that quote only the context, which has had its own call."""

    def is_new(quote: str) -> bool:
        in_context = any(quote in piece.text for piece in part.context)
        return not in_context or any(quote in piece.text for piece in part.pieces)

    return Rows(
        events=[row for row in rows.events if is_new(row.quote)],
        facts=[row for row in rows.facts if is_new(row.quote)],
    )


def _distinct(rows: Iterable[Row]) -> list[Row]:
    return list({row.model_dump_json(): row for row in rows}.values())
