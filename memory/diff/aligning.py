"""Which rows of different extractors are the same event or fact."""

from collections import defaultdict
from collections.abc import Sequence

from yester.language.english import is_english
from yester.language.particulars import conflict
from yester.language.terms import plain_words
from yester.models.verifier import Scene, Verifier
from yester.records.mentions import Mention
from yester.records.rows import wording

LEAST_CHANCE = 0.5


def align(runs: Sequence[Sequence[Mention]], verifier: Verifier) -> list[dict[int, Mention]]:
    """Groups with at most one row from each run, under its index. Likeliest pairs go first."""
    groups: dict[tuple[str, bool], list[dict[int, Mention]]] = defaultdict(list)
    for index, mentions in enumerate(runs):
        pairs = [
            (max(_chance(mention, other, verifier) for other in group.values()), mention, group)
            for mention in mentions
            for group in groups[_place(mention)]
        ]
        waiting = {mention.id: mention for mention in mentions}
        for chance, mention, group in sorted(pairs, key=lambda pair: -pair[0]):
            if chance >= LEAST_CHANCE and index not in group and mention.id in waiting:
                group[index] = waiting.pop(mention.id)
        for mention in waiting.values():
            groups[_place(mention)].append({index: mention})
    return [group for some in groups.values() for group in some]


def _place(mention: Mention) -> tuple[str, bool]:
    return mention.receipt.turn_id, mention.is_event


def shared_share(one: Mention, other: Mention) -> float:
    """How much of the text that their quotes cover is in both."""
    if one.receipt.turn_id != other.receipt.turn_id:
        return 0.0
    (a, b), (c, d) = ((each.receipt.start, each.receipt.end) for each in (one, other))
    return max(0, min(b, d) - max(a, c)) / (max(b, d) - min(a, c))


def chance_of_same(one: Mention, other: Mention, verifier: Verifier) -> float:
    """By the rows' own words, since one quote may hold several rows."""
    own, others = wording(one.row), wording(other.row)
    if _has_same_words(one, other):
        return 1.0
    if conflict(own, others):
        return 0.0
    if not is_english(one.receipt.quote):
        return shared_share(one, other)
    speaker = one.receipt.speaker
    return verifier.relate([(Scene(speaker, own), Scene(speaker, others))])[0].same


def _chance(one: Mention, other: Mention, verifier: Verifier) -> float:
    is_near = shared_share(one, other) or _has_same_words(one, other)
    return chance_of_same(one, other, verifier) if is_near else 0.0


def _has_same_words(one: Mention, other: Mention) -> bool:
    return plain_words(wording(one.row)) == plain_words(wording(other.row))
