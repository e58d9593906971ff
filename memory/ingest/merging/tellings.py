"""A mention as merging sees it, and its row in the mentions table."""

import json
import zlib
from dataclasses import dataclass, fields
from datetime import UTC, date, datetime
from typing import Any, Literal, NamedTuple

from yester.ingest.belonging import holds_in
from yester.ingest.resolving import Dating, date_row
from yester.ingest.time_words import time_words
from yester.language.stems import stems
from yester.language.terms import plain_words, term, terms
from yester.models.verifier import Scene
from yester.records.digests import digest
from yester.records.mentions import Extent, Mention
from yester.records.rows import ONE_VALUED, EventRow, FactKind, FactRow, Status
from yester.records.spans import Hours, Locale, Span, Tense
from yester.store.tables import Record

_FIRST_MOMENT = datetime.min.replace(tzinfo=UTC)
_DATING = ("precision", "dated", "ongoing", "date_order_assumed", "anchor")

Bearing = Literal["retells", "revises", "calls off"]
Side = Literal["start", "end"]


class Links(NamedTuple):
    """What the verifier found of a telling, as the ids of others."""

    parent_id: str | None = None
    bearing: Bearing | None = None
    anchor_id: str | None = None
    replaced_id: str | None = None
    unlike_ids: str = ""
    reach: int = 0
    weighed: str = ""
    anchor_side: Side | None = None

    @property
    def targets(self) -> list[str]:
        return [id_ for id_ in (self.parent_id, self.anchor_id, self.replaced_id) if id_]


@dataclass(slots=True)
class Telling:
    """`dating` and `status` are as told, and a pin holds the user's own.

    A fact has a `kind` and an `attribute`, its value as its predicate, and counts as happened.
    """

    id: str
    row_id: str | None
    thread: str
    family: str
    session_id: str
    speaker: str
    quote: str
    said_on: date | None
    subject: str
    predicate: str
    attribute: str | None
    kind: FactKind | None
    time_phrase: str | None
    tense: Tense
    revises: bool
    order: tuple[int, int]
    status: Status
    dating: Dating
    pin: tuple[Status, Dating] | None
    links: Links
    extent: Extent
    time_words: str | None
    ended: bool | None
    reason: str | None
    realm: str
    """The project in which it holds, in lower case."""
    lead_in: str = ""

    @classmethod
    def of(cls, record: dict[str, Any]) -> "Telling":
        span = Span(first=record["first_day"], last=record["last_day"], best=record["best_day"])
        status, dating = (
            record["status"] or "happened",
            Dating(span, *(record[name] for name in _DATING)),
        )
        if record["first_time"] is not None:
            dating = dating._replace(hours=Hours(record["first_time"], record["last_time"]))
        pin = None
        if record["unpinned"]:
            pin, (status, days, *how) = (status, dating), json.loads(record["unpinned"])
            dating = Dating(Span(**days), *how)
        links = Links._make(map(record.get, Links._fields))
        derived = {"order": (record["moment"], record["place"]), "pin": pin, "links": links}
        record = (
            record
            | derived
            | {
                "status": status,
                "realm": (record["holds_in"] or "").lower(),
                "dating": dating,
                "extent": Extent._make(map(record.get, Extent._fields)),
            }
        )
        return cls(*(record[field.name] for field in fields(cls)))

    @property
    def amends(self) -> bool:
        """It makes sense only as news of something told before, so it may be very short."""
        return self.revises or self.status == "cancelled"

    @property
    def claim(self) -> str:
        joint = f", {self.attribute}:" if self.attribute else ""
        return f"{self.subject}{joint} {self.predicate}"

    @property
    def scene(self) -> Scene:
        row = f"{self.subject} {self.predicate}"
        return Scene.of_row(self.speaker, self.quote, self.lead_in, row)


def value_terms(value: str) -> frozenset[str]:
    """Every word but the articles, since "on" and "off", or "not", make a different value."""
    return frozenset(map(term, plain_words(value))) - {"a", "an", "the"} or frozenset([value])


def date_columns(dating: Dating) -> Record:
    return {
        "first_day": dating.span.first,
        "last_day": dating.span.last,
        "best_day": dating.span.best,
        "precision": dating.precision,
        "dated": dating.dated,
        "ongoing": dating.ongoing,
        "date_order_assumed": dating.order_assumed,
        "first_time": dating.hours and dating.hours.first,
        "last_time": dating.hours and dating.hours.last,
    }


def mention_record(mention: Mention, locale: Locale) -> Record:
    row, receipt = mention.row, mention.receipt
    project = holds_in(mention)
    own = (
        _event_columns(mention, row, locale)
        if isinstance(row, EventRow)
        else {**_fact_columns(row, project), "anchor": mention.anchor}
    )
    words = plain_words(" ".join([row.subject, *row.body]))
    moment, place = _order(mention)
    return {
        **receipt.model_dump(exclude={"start", "end", "corrected"}),
        **date_columns(_dating(mention)),
        **Links()._asdict(),
        **mention.extent._asdict(),
        **own,
        "id": mention.id,
        "thread": mention.id,
        "holds_in": project,
        "position": mention.position,
        "said_at": receipt.said_at and receipt.said_at.astimezone(UTC),
        "said_on": mention.said_on,
        "quote_start": receipt.start,
        "quote_end": receipt.end,
        "subject": row.subject,
        "predicate": row.body[-1],
        "time_phrase": row.time_phrase,
        "time_words": time_words(row),
        "tense": mention.tense,
        "pinned": mention.pinned,
        "lead_in": mention.lead_in,
        "text": mention.text,
        "stems": " ".join(dict.fromkeys([*stems(words), *map(term, words)])),
        "moment": moment,
        "place": place,
    }


def _dating(mention: Mention) -> Dating:
    return Dating(mention.span, *(getattr(mention, name) for name in (*_DATING, "hours")))


PLACE_IN_TURN_BITS = 43
"""Of the second of the integers that `_order` gives, the low bits that differ within a turn."""


def _hash(text: str, bits: int) -> int:
    return zlib.crc32(text.encode()) >> (32 - bits)


def _order(mention: Mention) -> tuple[int, int]:
    """Time, session, turn and offset, packed into two integers that sort quickly."""
    receipt = mention.receipt
    second = int((receipt.said_at - _FIRST_MOMENT).total_seconds()) if receipt.said_at else 0
    place = min(mention.position, 2**20 - 1) << 21 | min(receipt.start, 2**21 - 1)
    return second << 24 | _hash(receipt.session_id, 24), place << 22 | _hash(mention.id, 22)


def _fact_columns(row: FactRow, project: str | None) -> Record:
    about = [plain_words(row.subject), sorted(set(terms(row.attribute))) or row.attribute]
    # Only the values of a one-valued attribute are sure to bear on each other.
    # A decision whose matter is not named replaces no other.
    is_one_valued = row.kind in ONE_VALUED and row.attribute != "decision"
    value = None if is_one_valued else sorted(value_terms(row.value))
    return dict.fromkeys(["status", "unpinned"]) | {
        "type": "fact",
        "attribute": row.attribute,
        "kind": row.kind,
        "ended": row.ended,
        "reason": row.reason,
        "family": digest(about, value, project.lower()) if project else digest(about, value),
        "revises": False,
    }


def _event_columns(mention: Mention, row: EventRow, locale: Locale) -> Record:
    status, told = _as_told(mention, row, locale)
    unpinned = [status, told.span.model_dump(mode="json"), *told[1:-1]]
    return {
        "type": "event",
        "attribute": None,
        "kind": None,
        "ended": None,
        "reason": None,
        "family": mention.id,
        "status": row.status,
        "revises": row.revises,
        "anchor": told.anchor,
        "unpinned": json.dumps(unpinned) if mention.pinned else None,
    }


def _as_told(mention: Mention, row: EventRow, locale: Locale) -> tuple[Status, Dating]:
    """A pinned mention finds its retellings by what was said, or the pin would part them."""
    if not mention.pinned:
        return row.status, _dating(mention)
    status: Status = "planned" if mention.tense == "future" else "happened"
    return status, date_row(
        row.model_copy(update={"status": status}),
        mention.receipt,
        said_on=mention.said_on,
        tense=mention.tense,
        locale=locale,
    )
