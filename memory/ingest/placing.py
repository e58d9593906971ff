"""Which turns are new, and storing them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import takewhile
from secrets import token_hex
from zoneinfo import ZoneInfo

from duckdb import DuckDBPyConnection as Connection

from yester.ingest.extraction.interface import CONTEXT_TURNS
from yester.ingest.holdings import Held, Holdings
from yester.ingest.identity import Arrival, Said, content_of
from yester.ingest.metadata import merged
from yester.ingest.resending import Overlap, claim_lost, is_resent, overlap_with
from yester.ingest.tombstones import Tombstones, Verdict
from yester.ingest.wording import ByText
from yester.records.digests import digest
from yester.records.transcript import Message, Turn
from yester.store.meta import write_meta
from yester.store.progress import grow_sessions
from yester.store.projects import has_misfiled_rows, label_sessions
from yester.store.sessions import StoredSession
from yester.store.tables import Record
from yester.store.turns import insert_turns


@dataclass(frozen=True, slots=True)
class Growth:
    """The turns that a session gains, each beside the message that it was read as."""

    session: StoredSession
    turns: list[tuple[Turn, Message]]
    is_relabelled: bool = False
    context: Sequence[Turn] = ()
    """The last few turns before these."""


class Placer:
    """Finds each arrival's session, and the messages that it neither holds nor has forgotten."""

    def __init__(self, zone: ZoneInfo) -> None:
        self._holdings = Holdings(zone)
        self._tombstones = Tombstones(zone)

    def look_up(self, connection: Connection, arrivals: Sequence[Arrival]) -> None:
        self._holdings.look_up(connection, arrivals)
        self._tombstones.look_up(connection, arrivals)

    def place(self, arrival: Arrival) -> Growth:
        """New turns follow the stored ones, which stay whatever the source now lacks."""
        candidates = self._holdings.candidates(arrival)
        was_renamed = any(not held.stored.name for held in candidates)
        verdict = self._tombstones.judge(arrival, was_renamed=was_renamed)
        shared = self._shared(arrival, verdict)
        overlap = _sent_again(arrival, candidates, verdict, shared)
        held = overlap.held or _same_session(arrival, candidates, verdict, shared)
        session = held.stored if held else self._new_session(arrival, verdict)
        if _is_barred(arrival, verdict, overlap):
            return Growth(session, [])
        known, session = session, _labelled(session, arrival)
        if held:
            held.stored = session
        if arrival.session.is_for_labels:
            return Growth(session, [], session != known)
        new = list(self._new(arrival, held, overlap, verdict, shared))
        start = held.length if held else 0
        turns = [self._turn(said, session, at) for at, said in enumerate(new, start)]
        context = held.turns[-CONTEXT_TURNS:] if held else []
        if turns:
            self._holdings.extend(held or self._holdings.open(session), turns)
        pairs = [(turn, said.message) for turn, said in zip(turns, new, strict=True)]
        return Growth(session, pairs, session != known, context)

    def _shared(self, arrival: Arrival, verdict: Verdict) -> set[Said]:
        """A fork shares its opening turns. Later on, an equal "thanks" elsewhere is chance."""
        opening, claimed = [], set[str]()
        for said in arrival.said:
            twins = () if _is_fresh(arrival, said) else self._holdings.twins(said)
            free = (t for t in twins if t.id not in claimed and arrival.may_be_in(t.project))
            if twin := next(free, None):
                claimed.add(twin.id)
            elif said not in verdict.gone:
                break
            opening.append(said)
        is_chance = (
            arrival.is_faceless
            and len(opening) < len(arrival.said)
            and not any(said.is_distinct for said in opening)
        )
        return set() if is_chance else set(opening)

    def _new(
        self,
        arrival: Arrival,
        held: Held | None,
        overlap: Overlap,
        verdict: Verdict,
        shared: set[Said],
    ) -> Iterator[Said]:
        unclaimed = _Unclaimed(held, overlap)
        resent, lost = set(overlap.said), overlap.lost
        is_file = bool(held) and not arrival.is_live
        answers_forgotten = has_diverged = False
        for said in arrival.said:
            if said in resent:
                is_held = said in overlap.turns
                is_lost = not is_held and (said in verdict.gone or said in verdict.alike)
            else:
                is_held = not _is_fresh(arrival, said) and unclaimed.claim(said)
                is_lost = not is_held and (
                    claim_lost(said, verdict, lost)
                    if is_file and not said.is_timed
                    else said in verdict.gone
                )
            if said.message.role == "user":
                answers_forgotten = is_lost
            has_diverged |= is_held
            is_elsewhere = (said in shared and not has_diverged) or (
                said.message.own_id and self._holdings.twins(said)
            )
            if not (is_held or is_lost or is_elsewhere or answers_forgotten):
                yield said

    def _new_session(self, arrival: Arrival, verdict: Verdict) -> StoredSession:
        session = arrival.session
        id_ = session.id
        if id_ in self._holdings.sessions:
            # The same words again, as a chat of their own.
            id_ = digest(token_hex())
        is_named = arrival.name.given and not verdict.is_name_barred
        return StoredSession(id_, session.format, session.own_id if is_named else id_, 0, 0)

    def _turn(self, said: Said, session: StoredSession, position: int) -> Turn:
        message, id_ = said.message, said.id
        if id_ in self._holdings.turns or not (message.own_id or said.is_timed):
            # Forgetting frees positions, and raises the revision.
            id_ = digest(session.id, session.revision, position, content_of(message))
        words = message.role, message.name, said.moment, message.text
        return Turn(id_, session.id, position, *words, session.project, message.work)


def _labelled(session: StoredSession, arrival: Arrival) -> StoredSession:
    given = arrival.session
    return session._replace(
        project=given.project or session.project, metadata=merged(session.metadata, given.metadata)
    )


class _Unclaimed:
    """A session's turns, each of which accounts for one message with its words and time."""

    def __init__(self, held: Held | None, overlap: Overlap) -> None:
        self._claimed = {turn.id for turn in overlap.turns.values()}
        self._at: dict[datetime | None, ByText[Turn]] = defaultdict(ByText)
        for turn in held.turns if held else ():
            self._at[turn.said_at].add(turn.text, turn)

    def claim(self, said: Said) -> bool:
        for turn in self._at[said.moment].find(said.wording):
            if turn.id not in self._claimed and said.has_words_of(turn):
                self._claimed.add(turn.id)
                return True
        return False


def _is_fresh(arrival: Arrival, said: Said) -> bool:
    """An agent that gives only the day may well hear the same words twice in it."""
    return arrival.is_live and not said.is_timed


def _sent_again(
    arrival: Arrival, candidates: list[Held], verdict: Verdict, shared: set[Said]
) -> Overlap:
    """Messages with ids of their own need no guess at what was sent again."""
    helds: list[Held | None] = [] if arrival.said[0].message.own_id else [*candidates]
    overlaps = [overlap_with(held, arrival, verdict, shared) for held in helds]
    found = [each for each in overlaps if each.turns and is_resent(each, arrival)]
    if found:
        return max(found, key=lambda each: len(each.turns))
    lost = overlap_with(None, arrival, verdict, shared)
    return lost if is_resent(lost, arrival) else Overlap(None)


def _same_session(
    arrival: Arrival, candidates: list[Held], verdict: Verdict, shared: set[Said]
) -> Held | None:
    """The one with its id, or with its name and its first turn."""
    if arrival.is_faceless:
        return None
    absent = {*shared, *verdict.gone, *verdict.alike}
    opening = arrival.said[: 1 + len(list(takewhile(absent.__contains__, arrival.said)))]
    for held in candidates:
        first = held.turns[0]
        if (
            held.stored.id in arrival.ids
            or (arrival.is_live and held.stored.name in arrival.name.spellings - {""})
            or any(each.moment == first.said_at and each.has_words_of(first) for each in opening)
        ):
            return held
    return None


def _is_barred(arrival: Arrival, verdict: Verdict, overlap: Overlap) -> bool:
    """Whether it is a session that was forgotten as a whole, and may have grown since."""
    lost = [] if overlap.held else overlap.said
    is_known = not arrival.is_faceless or len(lost) > 1
    return (verdict.is_barred and is_known) or not verdict.last.isdisjoint(lost)


def store(connection: Connection, growths: Sequence[Growth]) -> None:
    insert_turns(connection, [_turn_record(*each) for g in growths for each in g.turns])
    sessions = {growth.session.id: _session_record(growth) for growth in growths if growth.turns}
    grow_sessions(connection, list(sessions.values()))
    labelled = {each.session.id: each.session._asdict() for each in growths if each.is_relabelled}
    label_sessions(connection, list(labelled.values()))
    if labelled and has_misfiled_rows(connection, labelled):
        write_meta(connection, rules="")


def _session_record(growth: Growth) -> Record:
    session, (last, _) = growth.session, growth.turns[-1]
    return {
        "id": session.id,
        "format": session.format,
        "own_id": session.own_id,
        "stored_to": last.position + 1,
    }


def _turn_record(turn: Turn, message: Message) -> Record:
    given = message.said_at
    return {
        "id": turn.id,
        "session_id": turn.session_id,
        "position": turn.position,
        "role": turn.role,
        "name": turn.name,
        "said_at": turn.said_at,
        "wall_time": None if given is None or given.tzinfo else given,
        "utc_offset": int(offset.total_seconds())
        if given and (offset := given.utcoffset())
        else None,
        "text": turn.text,
        "work": turn.work,
    }
