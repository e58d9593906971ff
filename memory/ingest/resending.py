"""Whether messages start with a conversation that is stored, perhaps under another time.

Where words that were sent again cannot be told from words that were said again, they count as
said again: a turn stored twice costs less than a turn lost.
"""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from yester.ingest.holdings import Held
from yester.ingest.identity import Arrival, Said
from yester.ingest.tombstones import Verdict
from yester.records.transcript import Turn


@dataclass(slots=True)
class Overlap:
    """An arrival's first messages, as far as a session holds them in that order, or once did."""

    held: Held | None
    said: list[Said] = field(default_factory=list)
    turns: dict[Said, Turn] = field(default_factory=dict)
    lost: Counter[str] = field(default_factory=Counter)
    """How many of the session's forgotten turns they account for, by key."""

    @property
    def is_long(self) -> bool:
        """More than one exchange, which nobody repeats word for word by chance."""
        return sum(each.message.role == "user" for each in self.said) > 1


def overlap_with(
    held: Held | None, arrival: Arrival, verdict: Verdict, shared: Collection[Said]
) -> Overlap:
    """`shared` are the messages that the session may have left to the one it forked from."""
    found, turns, at = Overlap(held), held.turns if held else [], 0
    stamp = arrival.said[0].moment
    # One time for all the first messages is the sender's stamp, and says nothing of any of them.
    is_stamped = bool(arrival.name.given) or any(s.moment == stamp for s in arrival.said[1:2])

    def fits(said: Said, turn: Turn) -> bool:
        is_timely = said.moment == turn.said_at or (is_stamped and said.moment == stamp)
        return is_timely and said.has_words_of(turn)

    for said in arrival.said:
        is_next = at < len(turns) and fits(said, turns[at])
        is_inherited = said in shared and not found.turns
        if is_next or not (claim_lost(said, verdict, found.lost) or is_inherited):
            at = next((i for i in range(at, len(turns)) if fits(said, turns[i])), -1) + 1
            if not at:
                break
            found.turns[said] = turns[at - 1]
        found.said.append(said)
    return found


def claim_lost(said: Said, verdict: Verdict, lost: Counter[str]) -> bool:
    """Each forgotten turn accounts for one message, so its words can be said again."""
    key, count = verdict.alike.get(said, ("", 0))
    is_lost = lost[key] < count
    lost[key] += is_lost
    return is_lost or said in verdict.gone


def is_resent(overlap: Overlap, arrival: Arrival) -> bool:
    rest = arrival.said[len(overlap.said) :]
    if not overlap.held or not overlap.turns:
        return _was_all_lost(overlap, arrival, rest)
    turns, matched = overlap.held.turns, list(overlap.turns.values())
    last = next(reversed(overlap.turns))
    reaches_end = last.has_words_of(turns[-1])
    is_copy = last.moment == matched[-1].said_at and (last.is_timed or not arrival.is_live)
    if arrival.name.given:
        is_whole = len(matched) == overlap.held.length
        if rest and reaches_end and (is_whole or len(overlap.said) > 1):
            return True
        if not rest and (is_copy or not arrival.is_live) and len(overlap.said) > 1:
            return True
        return overlap.is_long and (reaches_end or matched[0].position == 0)
    asked, asked_again = ([t for t in some if t.role == "user"] for some in (turns, matched))
    if matched[0] != turns[0] or asked[: len(asked_again)] != asked_again:
        return False
    if rest:
        return asked == asked_again and (reaches_end or overlap.is_long)
    return is_copy or (arrival.is_live and overlap.is_long)


def _was_all_lost(overlap: Overlap, arrival: Arrival, rest: Sequence[Said]) -> bool:
    if not overlap.said:
        return False
    if not arrival.is_live and (arrival.name.given or not (rest or overlap.said[0].moment)):
        return True
    goes_on = any(each.message.role == "user" for each in rest)
    is_telling = bool(arrival.name.given) or any(each.is_distinct for each in overlap.said)
    return is_telling and (goes_on or overlap.is_long)
