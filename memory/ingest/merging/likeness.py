"""Whether two tellings' words can be of one event. A wrong merge is worse than a missed one."""

from yester.ingest.merging.gist import Gist, verbs_alike

RETOLD = 0.8
"""The share of the briefer telling's weight that the other must repeat."""
SUPPORTED = 0.5
"""The same, where the dates agree closely or the later telling amends a plan or a date."""
_OWN_WORD = 0.3


def likeness(earlier: Gist, later: Gist, *, amending: bool = False) -> float:
    """The share of the briefer telling that the other repeats; 0 if the two are at odds."""
    if not (_same_actor(earlier, later, amending) and _same_action(earlier, later, amending)):
        return 0.0
    if _rivals(earlier, later) or not (amending or _same_thing(earlier, later)):
        return 0.0
    if not earlier.things or not later.things:
        return float(bool(later.verb) and earlier.verb == later.verb)
    return max(coverage(earlier.things, later), coverage(later.things, earlier))


def coverage(weights: dict[str, float], other: Gist) -> float:
    return shared_weight(weights, other) / sum(weights.values()) if weights else 0.0


def shared_weight(weights: dict[str, float], other: Gist) -> float:
    return sum(weight for word, weight in weights.items() if other.has(word))


def _same_actor(one: Gist, other: Gist, amending: bool) -> bool:
    """Equal subjects, or one is a thing that the other names: "the upgrade", "did the upgrade"."""
    if one.who == other.who:
        return True
    if one.verb and other.verb and not amending and not (one.actor and other.actor):
        return False
    named = [_actor_named(one, other), _actor_named(other, one)]
    return any(named) or (amending and bool(one.actor or other.actor) and _shares_actor(one, other))


def _actor_named(one: Gist, other: Gist) -> bool:
    return bool(one.actor) and all(map(other.has, one.actor))


def _shares_actor(one: Gist, other: Gist) -> bool:
    return any(map(other.has, one.actor)) or any(map(one.has, other.actor))


def _same_action(one: Gist, other: Gist, amending: bool) -> bool:
    if one.phase != other.phase and not amending:
        return False
    if not one.verb or not other.verb or verbs_alike(one.verb, other.verb):
        return True
    return one.is_verb(other.head) or other.is_verb(one.head)


def _same_thing(one: Gist, other: Gist) -> bool:
    """A phone is not a phone case, but "the layoff" is "laid off from the bank"."""
    if one.is_verb(other.head) or other.is_verb(one.head) or not (one.things and other.things):
        return True
    return all(not own.head or far.has(own.head) for own, far in ((one, other), (other, one)))


def _rivals(one: Gist, other: Gist) -> bool:
    """Each has a number or a name that the other lacks."""
    return any(
        not all(map(other.has, own)) and not all(map(one.has, others))
        for own, others in ((one.numbers, other.numbers), (one.names, other.names))
    )


def near_twins(one: Gist, other: Gist) -> bool:
    """The same word is qualified in two ways: "load test" and "pen test"."""
    own, others = _qualifiers(one, other), _qualifiers(other, one)
    return not own.isdisjoint(others)


def _qualifiers(one: Gist, other: Gist) -> set[tuple[str, int]]:
    """The shared words that stand next to a word which the other lacks, and on which side."""
    words = list(one.things)
    return {
        (words[index + side], side)
        for index, word in enumerate(words)
        if one.things[word] >= _OWN_WORD and not other.has(word)
        for side in (-1, 1)
        if 0 <= index + side < len(words) and other.has(words[index + side])
    }
