"""The keys that a forgotten turn leaves, and the same keys made from what a source says."""

from collections import defaultdict
from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

from duckdb import DuckDBPyConnection as Connection

from yester.ingest.identity import Arrival, Said, has_clock_time, ids_of, is_distinct
from yester.ingest.redaction import MARK
from yester.records.digests import digest
from yester.records.transcript import Message, Session, Turn
from yester.store.forgotten import (
    Frame,
    forgotten_among,
    has_forgotten,
    mark_forgotten,
    mark_frames,
    read_frames,
)
from yester.store.sessions import StoredSession
from yester.store.turns import in_zone

_TAGGED = 4
"""A frame is found by this many characters of its head, else of its tail."""
_OPENING_EXCHANGE = 2


def bury(
    connection: Connection,
    sessions: Mapping[str, StoredSession],
    turns: Sequence[Turn],
    sought: Container[str],
) -> None:
    """Turns that were `sought` for their words are barred under any earlier time as well."""
    keys, timeless = [], []
    for turn in turns:
        session, words = sessions[turn.session_id], _words_of(turn)
        keys += [turn.id, _within(session.format, session.name, words)]
        if turn.said_at and has_clock_time(turn.said_at):
            keys.append(_at(turn.said_at, words))
        if turn.id in sought or is_distinct(turn):
            keys += {_on(turn.said_at, words), _on(None, words)}
        if turn.id in sought:
            timeless.append(words)
    mark_forgotten(connection, keys)
    mark_forgotten(connection, timeless, until=datetime.now(UTC))
    mark_frames(connection, filter(None, (_frame(turn.text.strip()) for turn in turns)))


def bury_session(connection: Connection, session: StoredSession, last: Turn) -> None:
    """Bar its future turns too. With no name, it is known by its course up to its last turn."""
    ended = _ended(_within(session.format, session.name, _words_of(last)))
    mark_forgotten(connection, [ended, *([session.id] if session.name else [])])


def bury_name(connection: Connection, session: StoredSession) -> None:
    mark_forgotten(connection, [_named(session.name.strip())])


@dataclass(slots=True)
class Verdict:
    """What the space has forgotten of an arrival."""

    is_barred: bool = False
    """Its id is barred. Format 1 gave one id to all faceless chats with the same opening."""
    is_name_barred: bool = False
    gone: set[Said] = field(default_factory=set)
    alike: dict[Said, tuple[str, int]] = field(default_factory=dict)
    """Those with the words of turns that this session lost: a key, and how many were lost."""
    last: set[Said] = field(default_factory=set)
    """Those with the words on which a forgotten session of this name ended."""


class Tombstones:
    def __init__(self, zone: ZoneInfo) -> None:
        self._zone = zone
        self._frames: dict[str, list[Frame]] = defaultdict(list)
        self._marks: dict[str, list[datetime | None]] = {}

    def look_up(self, connection: Connection, arrivals: Sequence[Arrival]) -> None:
        if has_forgotten(connection):
            self._frames.clear()
            for frame in read_frames(connection):
                self._frames[frame.tag].append(frame)
            keys = (key for arrival in arrivals for key in self._keys(arrival))
            self._marks = forgotten_among(connection, keys)

    def judge(self, arrival: Arrival, *, was_renamed: bool) -> Verdict:
        marks = self._marks
        if not marks:
            return Verdict()
        session_ids, turn_ids = self._ids(arrival)
        verdict = Verdict(
            is_barred=any(id_ in marks for id_ in session_ids),
            is_name_barred=any(_named(name) in marks for name in arrival.name.spellings),
        )
        names = {*arrival.name.spellings, *([""] if was_renamed else [])}
        for at, (said, ids) in enumerate(zip(arrival.said, turn_ids, strict=True)):
            if any(id_ in marks for id_ in ids):
                if arrival.is_faceless and at < _OPENING_EXCHANGE and not said.is_distinct:
                    verdict.alike[said] = said.id, 1
                else:
                    verdict.gone.add(said)
            for words in self._words(said):
                if self._bars(said, words):
                    verdict.gone.add(said)
                for key in (_within(arrival.session.format, name, words) for name in names):
                    if key in marks:
                        verdict.alike[said] = key, len(marks[key])
                    if _ended(key) in marks:
                        verdict.last.add(said)
        return verdict

    def _bars(self, said: Said, words: str) -> bool:
        return any(key in self._marks for key in _timed(said, words)) or any(
            until and said.moment and said.moment <= until for until in self._marks.get(words, ())
        )

    def _keys(self, arrival: Arrival) -> Iterator[str]:
        session_ids, turn_ids = self._ids(arrival)
        yield from (*session_ids, *map(_named, arrival.name.spellings))
        for said, ids in zip(arrival.said, turn_ids, strict=True):
            yield from ids
            for words in self._words(said):
                yield from (words, *_timed(said, words))
                for name in {*arrival.name.spellings, ""}:
                    key = _within(arrival.session.format, name, words)
                    yield from (key, _ended(key))

    def _words(self, said: Said) -> set[str]:
        given = said.wording.given
        frames = (f for tag in _tags(given, given) for f in self._frames.get(tag, ()))
        framed = (_framed(given, f) for f in frames if f.head + f.tail < len(given))
        texts = {*said.wording.spellings, *filter(said.wording.is_stored_as, framed)}
        return {digest(said.message.role, text) for text in texts}

    def _ids(self, arrival: Arrival) -> tuple[set[str], list[set[str]]]:
        """Format 1 left nothing but ids, which hang on how a turn's time and id were spelled."""
        session_ids = set(arrival.ids)
        turn_ids = [set(said.ids) for said in arrival.said]
        for respelled in _respelled(arrival.in_format_1, self._zone) if arrival.in_format_1 else ():
            session_id, ids = ids_of(respelled)
            session_ids.add(session_id)
            for known, id_ in zip(turn_ids, ids, strict=True):
                # The second is the id of a turn whose plain id another session had taken.
                known |= {id_, digest(session_id, id_)}
        return session_ids, turn_ids


def _respelled(session: Session, zone: ZoneInfo) -> set[Session]:
    def ways(message: Message) -> list[Message]:
        given, local = message.said_at, in_zone(message.said_at, zone)
        moments = [
            local,
            local and local.replace(tzinfo=None),
            given and given.replace(tzinfo=None),
            given and given.replace(tzinfo=UTC),
        ]
        return [message, *(replace(message, said_at=each, own_id=None) for each in moments)]

    return {
        replace(session, messages=each) for each in zip(*map(ways, session.messages), strict=True)
    }


def _words_of(turn: Turn) -> str:
    text = turn.text.strip()
    return digest(turn.role, _framed(text, frame) if (frame := _frame(text)) else text)


def _frame(text: str) -> Frame | None:
    """Other rules may cut a secret otherwise, so what stands around the secrets is the key."""
    if MARK not in text:
        return None
    head, tail = text.partition(MARK)[0], text.rpartition(MARK)[2]
    if max(len(head), len(tail)) < _TAGGED:
        return None
    return Frame(_tags(head, tail)[len(head) < _TAGGED], len(head), len(tail))


def _framed(text: str, frame: Frame) -> str:
    return text[: frame.head] + MARK + text[len(text) - frame.tail :]


def _tags(head: str, tail: str) -> tuple[str, str]:
    return digest("head", head[:_TAGGED])[:2], digest("tail", tail[-_TAGGED:])[:2]


def _timed(said: Said, words: str) -> set[str]:
    """By the space's clock and by the source's, which may have gained or lost its offset."""
    moments = (said.moment, said.message.said_at)
    return {_on(said.moment, words), *(_at(moment, words) for moment in moments if moment)}


def _at(moment: datetime, words: str) -> str:
    return f"at {moment.replace(tzinfo=None)} {words}"


def _on(moment: datetime | None, words: str) -> str:
    return f"on {moment and moment.date()} {words}"


def _within(format_: str, name: str, words: str) -> str:
    return f"within {words} {format_} {name}"


def _ended(within: str) -> str:
    return f"ended {within}"


def _named(name: str) -> str:
    return f"named {name}"
