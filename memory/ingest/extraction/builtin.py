"""The built-in extractor: rows cut from the clauses that the tagger finds."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from yester.ingest.extraction.interface import Excerpt, Extraction
from yester.ingest.pasted import is_marked_pasted
from yester.language.english import is_english
from yester.models.encoder import load_encoder
from yester.models.runtime import run_each
from yester.records.rows import EventRow, FactKind, FactRow, Rows, Status
from yester.records.transcript import Turn

if TYPE_CHECKING:
    from yester.models.tagger.turns import Clause

NOT_ENGLISH = "Some turns are not in English, which is all that the built-in extractor reads."

_STATUS: dict[str, Status] = {"planned": "planned", "denied": "denied", "cancelled": "cancelled"}
_POSSESSIVE = re.compile(r"^(?:my|our) ", re.IGNORECASE)
_EDGES = " \t\r\n,;:-–—.!"


@dataclass(frozen=True)
class BuiltinExtractor:
    model_folder: Path | None = None
    name = "builtin"
    version = "3"
    concurrency = 1

    def extract(self, excerpt: Excerpt) -> Extraction:
        from yester.models.tagger.turns import ADAPTER, tag

        turns, encoder = excerpt.turns, load_encoder(ADAPTER, self.model_folder)
        # The turns just before the new ones hold what "that was on Monday" dates.
        places = range(max(0, excerpt.first_new - 2), len(turns))
        english = [at for at in places if is_english(turns[at].text)]
        found = run_each(lambda at: tag(encoder, turns[at], turns[at - 1] if at else None), english)
        cutter = _Cutter()
        for index, clauses in zip(english, found, strict=True):
            cutter.read(index, turns[index], clauses)
        rows = Rows(
            events=[row for row in cutter.events if row.turn >= excerpt.first_new],
            facts=[row for row in cutter.facts if row.turn >= excerpt.first_new],
        )
        unread = set(range(excerpt.first_new, len(turns))) - set(english)
        is_warned = any(turns[at].role == "user" for at in unread)
        return Extraction(rows, warnings=(NOT_ENGLISH,) * is_warned)


class _Cutter:
    """Reads clauses in the order said, since one may lean on the last for its subject or time."""

    def __init__(self) -> None:
        self.events: list[EventRow] = []
        self.facts: list[FactRow] = []
        self._last_events: dict[str, int] = {}

    def read(self, index: int, turn: Turn, clauses: "list[Clause]") -> None:
        subject, phrase = turn.speaker, None
        for clause in clauses:
            if is_marked_pasted(turn, clause.start, clause.end):
                continue
            subject = subject if clause.shares_subject else _subject(turn, clause)
            phrase = _words(turn, clause, "time") or (phrase if clause.shares_time else None)
            quote = turn.text[clause.start : clause.end]
            shared = {"turn": index, "quote": quote, "subject": subject, "time_phrase": phrase}
            if clause.kind == "dating":
                self._date_last_event(turn, clause, shared)
                continue
            if clause.is_event and (predicate := _predicate(turn, clause)):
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
        changes = shared | {"subject": last.subject, "revises": clause.revises}
        if last.turn == shared["turn"] and not clause.revises:
            start = turn.text.rfind(last.quote, 0, clause.start)
            self.events[at] = last.model_copy(
                update=changes | {"quote": turn.text[start : clause.end]}
            )
        else:
            self._add(turn, last.model_copy(update=changes))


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
    value = _words(turn, clause, "value")
    if clause.is_event:
        if not (clause.kind == "happened" and attribute and value):
            return None
    elif clause.kind == "instruction":
        attribute, value = "instruction", shared["quote"]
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
    start = max(
        [clause.deed, *(end for start, end in clause.roles["subject"][:1] if start <= clause.deed)]
    )
    cuts = [
        start,
        *(at for place in clause.roles["time"] if place[1] > start for at in place),
        clause.end,
    ]
    pieces = (turn.text[a:b].strip(_EDGES) for a, b in zip(cuts[::2], cuts[1::2], strict=True))
    return " ".join(filter(None, pieces)) or turn.text[clause.start : clause.end]
