"""What each extractor missed: rows that another found, and that the source supports."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from yester.diff.aligning import LEAST_CHANCE, align, chance_of_same, shared_share
from yester.ingest.extraction.builtin import BuiltinExtractor
from yester.ingest.grounding import ground
from yester.ingest.jobs import Outcome
from yester.language.terms import terms
from yester.models.verifier import Verifier
from yester.records.mentions import Mention
from yester.records.rows import EventRow, FactRow, Rows

Found = dict[int, Mention]
"""One event or fact, under the index of each extractor that found it."""


@dataclass(frozen=True, slots=True)
class Findings:
    """Of one run of every extractor over one session."""

    groups: list[Found]
    supported: int
    """How many of the groups the source supports."""
    missed: list[list[Found] | None]
    """For each extractor. None where it failed, which is counted as a failure and not twice."""


def findings_of(outcomes: Sequence[Outcome], verifier: Verifier) -> Findings:
    groups = align([each.derived.mentions for each in outcomes], verifier)
    verified = [_verified(each, verifier) for each in outcomes]
    supported = [g for g in groups if any(m.row in verified[at] for at, m in g.items())]
    missed: list[list[Found] | None] = []
    for at, outcome in enumerate(outcomes):
        own = _OwnRows(outcome.derived.mentions, verifier)
        lacking = (g for g in supported if at not in g and not any(map(own.tell, g.values())))
        missed.append(list(lacking) if outcome.reply else None)
    return Findings(groups, len(supported), missed)


def _verified(outcome: Outcome, verifier: Verifier) -> list[EventRow | FactRow]:
    """The built-in extractor's rows are kept unread, so here they get a model's check."""
    rows = [mention.row for mention in outcome.derived.mentions]
    if not outcome.reply or outcome.reply.extractor != BuiltinExtractor.name:
        return rows
    events = [row for row in rows if isinstance(row, EventRow)]
    facts = [row for row in rows if isinstance(row, FactRow)]
    grounding = ground(Rows(events=events, facts=facts), outcome.job.excerpt, verifier)
    return [each.row for each in grounding.kept]


class _OwnRows:
    """An extractor may have a thing that alignment does not pair: in another form or place."""

    def __init__(self, mentions: Sequence[Mention], verifier: Verifier) -> None:
        self._verifier = verifier
        self._words = [(mention, _terms(mention)) for mention in mentions]
        self._of_turn: dict[str, list[Mention]] = defaultdict(list)
        for mention in mentions:
            self._of_turn[mention.receipt.turn_id].append(mention)

    def tell(self, other: Mention) -> bool:
        return self._as_other_kind(other) or self._in_other_place(other)

    def _as_other_kind(self, other: Mention) -> bool:
        """A move to Tartu is an event to one extractor, and a home town to another."""
        return any(
            own.is_event != other.is_event
            and shared_share(own, other)
            and _terms(own) & _terms(other)
            for own in self._of_turn[other.receipt.turn_id]
        )

    def _in_other_place(self, other: Mention) -> bool:
        """What was told twice needs only one row."""
        sought = _terms(other)
        alike = [
            (len(sought & words) / len(sought | words), own)
            for own, words in self._words
            if sought & words and own.is_event == other.is_event and own.span.overlaps(other.span)
        ]
        nearest = max(alike, key=lambda each: each[0], default=None)
        return bool(nearest and chance_of_same(nearest[1], other, self._verifier) >= LEAST_CHANCE)


def _terms(mention: Mention) -> set[str]:
    return set(terms(" ".join(mention.row.body)))
