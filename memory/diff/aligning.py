"""Which rows of different extractors are the same event or fact."""

from collections import defaultdict
from collections.abc import Sequence

from yester.language.terms import terms
from yester.records.mentions import Mention

LEAST_LIKENESS = 0.5


def align(runs: Sequence[Sequence[Mention]]) -> list[dict[int, Mention]]:
    """Groups with at most one row from each run, under the run's index. Likeliest pairs go
    first.
    """
    groups: dict[tuple[str, bool], list[dict[int, Mention]]] = defaultdict(list)
    for index, mentions in enumerate(runs):
        pairs = [
            (max(_likeness(mention, other) for other in group.values()), mention, group)
            for mention in mentions
            for group in groups[_place(mention)]
        ]
        waiting = {mention.id: mention for mention in mentions}
        for likeness, mention, group in sorted(pairs, key=lambda pair: -pair[0]):
            if likeness >= LEAST_LIKENESS and index not in group and mention.id in waiting:
                group[index] = waiting.pop(mention.id)
        for mention in waiting.values():
            groups[_place(mention)].append({index: mention})
    return [group for some in groups.values() for group in some]


def _place(mention: Mention) -> tuple[str, bool]:
    return mention.receipt.turn_id, mention.is_event


def _likeness(one: Mention, other: Mention) -> float:
    """Mostly by shared words, since one quote may hold several rows."""
    own, others = set(terms(one.text)), set(terms(other.text))
    words = len(own & others) / max(1, min(len(own), len(others)))
    overlaps = min(one.receipt.end, other.receipt.end) > max(one.receipt.start, other.receipt.start)
    return 0.75 * words + 0.25 * overlaps
