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


def _chance(one: Mention, other: Mention, verifier: Verifier) -> float:
    """By the rows' own words, since one quote may hold several rows."""
    own, others = wording(one.row), wording(other.row)
    if plain_words(own) == plain_words(others):
        return 1.0
    (a, b), (c, d) = ((each.receipt.start, each.receipt.end) for each in (one, other))
    shared = (min(b, d) - max(a, c)) / (max(b, d) - min(a, c))
    if shared <= 0 or conflict(own, others):
        return 0.0
    if not is_english(one.receipt.quote):
        return shared
    speaker = one.receipt.speaker
    return verifier.relate([(Scene(speaker, own), Scene(speaker, others))])[0].same
