"""Short ways to write what was said, and to merge it."""

from datetime import UTC, datetime
from functools import cache

import duckdb
import numpy as np

from yester.ingest.merging import Merger
from yester.ingest.resolving import resolve
from yester.models.embedding import LocalEmbedder
from yester.models.verifier import LocalVerifier
from yester.records.mentions import Grounded
from yester.records.rows import EventRow, FactRow
from yester.records.spans import Locale
from yester.records.transcript import Turn
from yester.store.meta import create_meta
from yester.store.migrations import migrate
from yester.store.vectors import Found, rounded


def mention(day, row, role="user", position=0):
    """What a row resolves to when said on `day` ("05-03" is in 2024), in that day's session."""
    stamp = day and (day if len(day) > 5 else f"2024-{day}")
    said_at = stamp and datetime.fromisoformat(stamp).replace(hour=12, tzinfo=UTC)
    turn = Turn(
        f"{day} {position} {row.quote}", f"s{day}", position, role, None, said_at, row.quote
    )
    grounded = Grounded(row, turn, 0, len(row.quote))
    return resolve([grounded], extractor="test", version="1", locale=Locale())[0]


def _said(subject, status):
    who = "I" if subject in ("user", "assistant") else subject
    return {"planned": f"{who} will", "denied": f"{who} did not"}.get(status, who)


def told(day, predicate, phrase=None, status="happened", *, subject="user", position=0, **more):
    row = EventRow(
        turn=0,
        quote=more.get("quote", f"{_said(subject, status)} {predicate} {phrase or ''}".strip()),
        subject=subject,
        predicate=predicate,
        time_phrase=phrase,
        status=status,
        revises=more.get("revises", False),
    )
    return mention(day, row, "assistant" if subject == "assistant" else "user", position)


def stated(day, attribute, value, phrase=None, kind="current", *, subject="user"):
    row = FactRow(
        turn=0,
        quote=f"{subject} {attribute} {value} {phrase or ''}".strip(),
        subject=subject,
        attribute=attribute,
        value=value,
        time_phrase=phrase,
        kind=kind,
        questions=[],
    )
    return mention(day, row)


@cache
def vector(text):
    return LocalEmbedder().embed([text])[0]


def merger(connection, verifier=None):
    def vectors(ids):
        texts = dict(connection.execute("SELECT id, text FROM mentions").fetchall())
        matrix = np.array([vector(texts[id_]) for id_ in ids.to_pylist()])
        return Found(rounded(matrix), np.arange(len(ids)))

    return Merger(connection, vectors, verifier or LocalVerifier(), Locale())


def merged(*batches, verifier=None):
    connection = duckdb.connect(config={"threads": 1})
    create_meta(connection)
    migrate(connection)
    connection.begin()
    for batch in batches:
        merger(connection, verifier).update(batch)
    connection.commit()
    return connection
