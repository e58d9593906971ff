"""The built-in extractor: rows cut from the clauses that the tagger finds."""

import re
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from yester.dates import read_phrase, read_recurrence, spot_phrases
from yester.ingest.extraction.interface import Excerpt, Extraction
from yester.ingest.pasted import is_set_off, without_marked
from yester.ingest.work import may_tell
from yester.language.english import is_english
from yester.language.sentences import split_sentences
from yester.language.terms import content_words, plain_words
from yester.models.runtime import run_each
from yester.records.rows import EventRow, FactKind, FactRow, Rows, Status
from yester.records.transcript import Turn

if TYPE_CHECKING:
    from yester.models.tagger.turns import Clause

NOT_ENGLISH = "Some turns are not in English, which is all that the built-in extractor reads."

_STATUS: dict[str, Status] = {"planned": "planned", "denied": "denied", "cancelled": "cancelled"}
_POSSESSIVE = re.compile(r"^(?:my|our) ", re.IGNORECASE)
_SPEAKER = re.compile(r"^(?:I|we) ", re.IGNORECASE)
_REST_OF_A_WORD = re.compile(r"[^\s,;]{0,200}\w")
"""An address or a version is several words to the tagger, and must not be cut."""
_START_OF_A_WORD = re.compile(r"\b(?:\w+[-_./])+\Z")
_LONGEST_TIME = 60
_ANY_DAY = date(2000, 1, 1)
_EDGES = " \t\r\n,;:-–—.!"


@dataclass(frozen=True)
class BuiltinExtractor:
    model_folder: Path | None = None
    name = "builtin"
    version = "5"
    concurrency = 1

    def extract(self, excerpt: Excerpt) -> Extraction:
        from yester.models.tagger.turns import Tagger

        turns, tagger = list(map(without_marked, excerpt.turns)), Tagger.load(self.model_folder)

        def tagged(places: range) -> "dict[int, list[Clause]]":
            read = [at for at in places if may_tell(turns, at) and _is_readable(turns[at])]
            found = run_each(lambda at: tagger.tag(turns[at], turns[at - 1] if at else None), read)
            return dict(zip(read, found, strict=True))

        clauses = tagged(range(excerpt.first_new, len(turns)))
        if any(each.kind == "dating" for some in clauses.values() for each in some):
            # The turns just before the new ones hold what "that was on Monday" dates.
            clauses = tagged(range(max(0, excerpt.first_new - 2), excerpt.first_new)) | clauses
        cutter = _Cutter()
        for index, some in clauses.items():
            cutter.read(index, turns[index], some)
        rows = Rows(
            events=[row for row in cutter.events if row.turn >= excerpt.first_new],
            facts=[row for row in cutter.facts if row.turn >= excerpt.first_new],
        )
        unread = (turns[at] for at in range(excerpt.first_new, len(turns)) if at not in clauses)
        is_warned = any(turn.role == "user" and not _is_readable(turn) for turn in unread)
        return Extraction(rows, warnings=(NOT_ENGLISH,) * is_warned)


def _is_readable(turn: Turn) -> bool:
    return not turn.is_embedded or is_english(turn.text)


class _Cutter:
    """Reads clauses in the order said, since one may lean on the last for its subject or time."""

    def __init__(self) -> None:
        self.events: list[EventRow] = []
        self.facts: list[FactRow] = []
        self._last_events: dict[str, int] = {}

    def read(self, index: int, turn: Turn, clauses: "list[Clause]") -> None:
        subject, phrase = turn.speaker, None
        rooms = [*(each.start for each in clauses[1:]), len(turn.text)]
        floors = [0, *(each.end for each in clauses)]
        for clause, floor, room in zip(clauses, floors, rooms, strict=False):
            if _is_scrap(turn, clause) or is_set_off(turn, clause.start, clause.end):
                continue
            rest = _REST_OF_A_WORD.match(turn.text, clause.end, room)
            clause = clause._replace(end=rest.end()) if rest else clause
            clause = _with_opening_time(turn, _with_read_times(turn, clause, room), floor)
            clause = _with_whole_subject(turn, clause)
            if clause.is_event and not content_words(_predicate(turn, clause)):
                # In "the final is on Friday", the thing itself is what happens.
                clause = clause._replace(deed=clause.start, roles=clause.roles | {"subject": []})
            subject = subject if clause.shares_subject else _subject(turn, clause)
            is_shared = clause.shares_time and _is_one_sentence(turn, floor, clause)
            phrase = _words(turn, clause, "time") or (phrase if is_shared else None)
            quote = turn.text[clause.start : clause.end]
            shared = {"turn": index, "quote": quote, "subject": subject, "time_phrase": phrase}
            if clause.kind == "dating":
                self._date_last_event(turn, clause, shared)
                continue
            if clause.is_event and content_words(predicate := _predicate(turn, clause)):
                self._add(turn, _event(turn, clause, predicate, shared))
            if fact := _fact(turn, clause, shared):
                self.facts.append(fact)

    def _add(self, turn: Turn, row: EventRow) -> None:
        self._last_events[turn.speaker] = len(self.events)
        self.events.append(row)

    def _date_last_event(self, turn: Turn, clause: "Clause", shared: dict[str, Any]) -> None:
        at = self._last_events.get(turn.speaker)
        if at is None or not shared["time_phrase"] or shared["turn"] - self.events[at].turn > 2:
            return
        last = self.events[at]
        if last.status == "happened" and _lies_ahead(shared["time_phrase"]):
            return
        changes = shared | {"subject": last.subject, "revises": clause.revises}
        if last.turn == shared["turn"] and not clause.revises:
            start = turn.text.rfind(last.quote, 0, clause.start)
            self.events[at] = last.model_copy(
                update=changes | {"quote": turn.text[start : clause.end]}
            )
        else:
            self._add(turn, last.model_copy(update=changes))


def _is_one_sentence(turn: Turn, floor: int, clause: "Clause") -> bool:
    """Whether the clause goes on from the one that ends at `floor`."""
    return not split_sentences(turn.text[max(0, floor - 1) : clause.end])[1:]


def _is_scrap(turn: Turn, clause: "Clause") -> bool:
    """Grammar alone tells nothing."""
    return not content_words(turn.text[clause.start : clause.end])


def _with_read_times(turn: Turn, clause: "Clause", room: int) -> "Clause":
    """The tagger says which words date the deed, and the grammar where they begin and end.

    A clause may have stopped short of its time words. It grows, up to the offset `room`.
    """
    text = turn.text[clause.start : min(room, clause.end + _LONGEST_TIME)]
    spotted = [(clause.start + start, clause.start + end) for start, end in spot_phrases(text)]
    spotted = [each for each in spotted if each[0] <= clause.end + 1]
    met = [
        (a, b)
        for a, b in spotted
        if any(a < end and start < b for start, end in clause.roles["time"])
    ]
    own = [each for each in clause.roles["time"] if _is_time(turn.text[slice(*each)])]
    found = met + own or (spotted[:1] if clause.is_event and not clause.revises else [])
    times: list[tuple[int, int]] = []
    for start, end in sorted(found):
        if times and start <= times[-1][1] + 1:
            start, end = times[-1][0], max(end, times.pop()[1])
        times.append((start, end))
    end = max([clause.end, *(end for _, end in times)])
    return clause._replace(end=end, roles=clause.roles | {"time": times})


def _with_opening_time(turn: Turn, clause: "Clause", floor: int) -> "Clause":
    """ "Next month, I'm off to Cork" may have been marked from "I'm" on."""
    if clause.roles["time"] or not clause.is_event:
        return clause
    floor = max(floor, clause.start - _LONGEST_TIME)
    before = turn.text[floor : clause.start]
    for start, end in spot_phrases(before)[-1:]:
        if not before[end:].strip(" ,"):
            roles = clause.roles | {"time": [(floor + start, floor + end)]}
            return clause._replace(start=floor + start, roles=roles)
    return clause


def _with_whole_subject(turn: Turn, clause: "Clause") -> "Clause":
    """No name or thing before the deed may be lost: "load test ran" is not about any "test"."""
    subject = clause.roles["subject"][:1]
    end = min([clause.deed, *(start for start, _ in subject)])
    start = max([clause.start, *(b for _, b in clause.roles["time"] if b <= end)])
    lead = turn.text[start:end]
    is_own = not {"i", "we", "im", "ive"}.isdisjoint(plain_words(lead))
    if is_own or not clause.is_event or not content_words(lead):
        return clause
    if subject and end < clause.deed:
        return clause._replace(roles=clause.roles | {"subject": [(start, subject[0][1])]})
    # Before a plan's deed, "planning to" is no thing, and "my dentist" is.
    is_thing = clause.kind == "happened" or (not subject and _POSSESSIVE.match(lead.lstrip()))
    return clause._replace(deed=start) if is_thing else clause


def _with_whole_value(turn: Turn, clause: "Clause") -> "Clause":
    """The value of "Opt-out" is not "out"."""
    for start, end in clause.roles["value"][:1]:
        if before := _START_OF_A_WORD.search(turn.text, max(clause.start, start - 200), start):
            return clause._replace(roles=clause.roles | {"value": [(before.start(), end)]})
    return clause


def _lies_ahead(phrase: str) -> bool:
    reading = read_phrase(phrase, said_on=_ANY_DAY, tense="past")
    is_relative = not any(map(str.isdecimal, phrase))
    return bool(reading and is_relative and (reading.span.first or _ANY_DAY) > _ANY_DAY)


def _is_time(words: str) -> bool:
    """A bare number is a time only where the grammar, which sees its surroundings, says so."""
    return not words.isdecimal() and bool(
        read_phrase(words, said_on=None, tense="past")
        or read_recurrence(words, said_on=_ANY_DAY, tense="past", date_order="MDY")
    )


def _event(turn: Turn, clause: "Clause", predicate: str, shared: dict[str, Any]) -> EventRow:
    return EventRow(
        **shared,
        predicate=predicate,
        status=_STATUS.get(clause.kind, "happened"),
        revises=clause.revises,
        quantity=_words(turn, clause, "quantity"),
        is_today=clause.kind == "going on" or (clause.kind == "happened" and clause.is_today),
    )


def _fact(turn: Turn, clause: "Clause", shared: dict[str, Any]) -> FactRow | None:
    """An event gives a fact only if it has happened, and names both an attribute and its value."""
    attribute = _words(turn, clause, "attribute") or clause.attribute
    value = _words(turn, _with_whole_value(turn, clause), "value")
    if clause.is_event:
        if not (clause.kind == "happened" and attribute and value):
            return None
    elif clause.kind == "instruction":
        attribute, value = "instruction", shared["quote"]
    elif clause.kind == "decision":
        if not value:
            return None
        value = value if attribute else shared["quote"]
        reason = _words(turn, clause, "reason")
        own: dict[str, Any] = {"attribute": attribute or "decision", "value": value}
        return FactRow(**shared, **own, reason=reason, kind="decision", questions=[])
    elif clause.kind == "goal":
        attribute, value = "goal", value or shared["quote"]
    elif not (attribute and value) or attribute == "about":
        # With no attribute to give it to, the value is the whole statement, and replaces nothing.
        whole = {"attribute": "about", "value": shared["quote"], "kind": "lasting"}
        return FactRow(**shared | whole, questions=[])
    kind = "current" if clause.is_event else cast(FactKind, clause.kind)
    return FactRow(**shared, attribute=attribute, value=value or "", kind=kind, questions=[])


def _subject(turn: Turn, clause: "Clause") -> str:
    words = _words(turn, clause, "subject")
    return _POSSESSIVE.sub(lambda _: f"{turn.speaker}'s ", words) if words else turn.speaker


def _words(turn: Turn, clause: "Clause", role: str) -> str | None:
    """Time words in two places ("on Monday … at 4pm") are joined. Of others, the first count."""
    places = clause.roles[role][: None if role == "time" else 1]
    return " ".join(turn.text[start:end] for start, end in places).strip(_EDGES) or None


def _predicate(turn: Turn, clause: "Clause") -> str:
    """From the deed to the end, less the subject and the time words."""
    # Where the subject is inside the deed, it stays there.
    start = max([clause.deed, *(b for a, b in clause.roles["subject"][:1] if a <= clause.deed)])
    cuts = [
        start,
        *(at for place in clause.roles["time"] if place[1] > start for at in place),
        clause.end,
    ]
    pieces = (turn.text[a:b].strip(_EDGES) for a, b in zip(cuts[::2], cuts[1::2], strict=True))
    return _SPEAKER.sub("", " ".join(filter(None, pieces)))
