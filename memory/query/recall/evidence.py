"""What bears on a message: as a packed context, as turns, or as topics.

Searching loads heavy libraries, so it is imported only once something is sought.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from yester.errors import InputError
from yester.query.asking.operations import computed
from yester.query.asking.plans import checked_text
from yester.query.notes.models import Topic
from yester.query.warming import warm_for_recall
from yester.records.results import Context, Depth, Passage
from yester.resources import Moment, Resources

if TYPE_CHECKING:
    from yester.query.search.archive import Archive
    from yester.query.search.ranking import Ranking

BUDGETS = range(100, 1_000_001)
LONGEST_MESSAGE = 100_000

Recent = Sequence[object]


def recall(
    resources: Resources,
    question: str,
    now: Moment | None,
    budget: int,
    depth: Depth,
    recent: Recent,
    timeline: bool,
) -> Context:
    if not isinstance(budget, int) or budget not in BUDGETS:
        raise InputError(f"The budget is from {BUDGETS[0]} to {BUDGETS[-1]:,} tokens.")
    if depth not in ("facts", "sources"):
        raise InputError('The depth is "facts" or "sources".')
    checked_text(question, LONGEST_MESSAGE)
    if resources.space.is_unused:
        return Context(text="", tokens=0, answer=None, passages=[], row_ids=[], left_out=0)
    warm_for_recall(resources, question, timeline=timeline)
    from yester.query.focusing import focused
    from yester.query.recall.packing import pack

    resources, question = focused(resources, question)
    archive, ranking = _ranked(resources, question, recent, now)
    return pack(
        archive, ranking, computed(resources, question, now) if timeline else None, budget, depth
    )


def search(resources: Resources, question: str, limit: int, now: Moment | None) -> list[Passage]:
    from yester.query.focusing import focused
    from yester.query.search.ledger import best

    checked_text(question, LONGEST_MESSAGE)
    if resources.space.is_unused:
        return []
    archive, ranking = _ranked(*focused(resources, question), (), now)
    return archive.passages(best(ranking.turns, limit).tolist())


def topics(
    resources: Resources, message: str | None, limit: int | None, now: Moment | None
) -> list[Topic]:
    from yester.query.notes.topics import catalogue_of

    if message is None:
        return catalogue_of(resources).topics()[:limit]
    archive, ranking = _ranked(resources, message, (), now)
    scores = archive.row_scores(ranking.turns, ranking.tellings)
    return catalogue_of(resources).ranked(scores, message)[: limit or 8]


def _ranked(
    resources: Resources, question: str, recent: Recent, now: Moment | None
) -> tuple[Archive, Ranking]:
    from yester.formats.frameworks import plain_messages
    from yester.formats.speech import spoken
    from yester.query.search.archive import archive_of
    from yester.query.search.queries import read_query
    from yester.query.search.ranking import rank

    question = checked_text(question, LONGEST_MESSAGE)
    given = [recent] if isinstance(recent, str) else recent
    texts = [
        spoken(t.get("content") if isinstance(t, Mapping) else t) for t in plain_messages(given)
    ]
    archive = archive_of(resources)
    query = read_query(question, texts, archive.ledger, resources.today(now))
    return archive, rank(archive, query, resources.embedder)
