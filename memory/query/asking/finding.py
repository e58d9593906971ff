"""What it takes to say which rows some words mean. The verifier or a named model does it."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal, NamedTuple, Protocol

from yester.query.asking.wording import told
from yester.query.search.ledger import Candidate, Ledger
from yester.records.results import Event
from yester.records.spans import Span
from yester.store.answers import Scope

Phase = Literal["", "start of ", "end of ", "length of "]
"""Words before a claim, which ask for one side of what lasted."""

LIKELY = 0.8
AS_LIKELY = 0.2
"""Chances that are within this of each other do not tell two rows apart."""
MOST_CANDIDATES = 8
"""How many rows an unsure answer lists."""
_NOT_SO = {"planned": "was only planned", "denied": "was denied", "cancelled": "was cancelled"}


class Match(NamedTuple):
    candidate: Candidate
    chance: float = 1
    """That the claim means this row, whatever has since become of it."""

    @property
    def fits(self) -> bool:
        return self.chance >= LIKELY


class UnansweredError(Exception):
    def __init__(
        self,
        text: str,
        evidence: Sequence[Candidate],
        status: Literal["unknown", "undecided"] = "unknown",
        not_so: Candidate | None = None,
    ) -> None:
        super().__init__(text)
        self.text, self.evidence, self.status = text, evidence, status
        self.not_so = not_so
        """The event that was asked for, if it was only planned, denied or cancelled."""


class Finder(Protocol):
    """A method that finds nothing raises UnansweredError, with the nearest rows."""

    def claims(self, events: Sequence[str], stem: str | None) -> list[str]:
        """The events of one question, each in words that stand alone."""

    def one(self, claim: str, scope: Scope, phase: Phase) -> list[Match]:
        """What the words for one event may mean, the likeliest first."""

    def every(self, kind: str, scope: Scope, *, is_ordered: bool) -> list[Candidate]:
        """All the events of a kind. It is undecided if a further one may be of it."""

    def likeliest(self, kind: str, scope: Scope) -> list[Candidate]:
        """The events that answer a what, who or where."""

    def values(self, about: str) -> list[Candidate]:
        """The facts and events that give something a value, old or new."""

    def held_then(self, about: str) -> Candidate | None:
        """The value that the story gives it at the time asked, where a finder reads that."""

    def mention(self, matter: str) -> Candidate:
        """Where it was spoken of, dated to the day said."""

    def short_answer(self, question: str, row: Candidate) -> str | None:
        """The name or figure that is sought, as the row's own words have it."""

    def reason(self, row: Candidate) -> str | None:
        """Why it was chosen or done, in the source's words."""

    def chosen_words(self, row: Candidate) -> str | None:
        """The words that answer, such as a length, where they came with the choice of the row."""

    def least_count(self, kind: str, events: Sequence[Candidate]) -> int:
        """A "third visit" means three, even if the first two were never told."""


def found_in(candidates: Sequence[Candidate]) -> list[Event]:
    return [each.found for each in candidates if each.found]


def scope_of(candidates: Sequence[Candidate], limits: Scope | None = None) -> Scope:
    """Just these events, within the limits."""
    statuses = sorted({"happened", *(each.status for each in candidates)} & {"happened", "planned"})
    limits = limits or Scope(statuses=statuses)
    ids = list(dict.fromkeys(each.row_id for each in candidates))
    found = {event.id: event for event in (*limits.found, *found_in(candidates))}
    return replace(limits, ids=ids, found=list(found.values()))


def in_time(ledger: Ledger, candidates: Sequence[Candidate], scope: Scope) -> list[Candidate]:
    """Those of them that are in the scope, the earliest first."""
    by_id = {each.row_id: each for each in candidates}
    return [by_id[id_] for (id_,) in ledger.rows.query(scope_of(candidates, scope).members())]


def with_other_values(ledger: Ledger, rows: Sequence[Candidate]) -> list[Candidate]:
    """Each fact brings every value that its attribute has had."""
    facts = [value for row in rows if row.type == "fact" for value in ledger.values_of(row)]
    turns = {fact.turn for fact in facts}
    return facts + [row for row in rows if row.type == "event" and row.turn not in turns]


def not_found(claim: str, read: Sequence[Match], span: Span | None = None) -> UnansweredError:
    nearest = sorted(read, key=lambda each: not each.fits)
    evidence = [each.candidate for each in nearest[:MOST_CANDIDATES]]
    meant = (each.candidate for each in read if each.fits)
    if row := next((each for each in meant if each.status in _NOT_SO), None):
        text = f'"{claim}" {_NOT_SO[row.status]}: {told(row)}.'
        return UnansweredError(text, evidence, not_so=row)
    within = f" ({span})" if span and span != Span() else ""
    return UnansweredError(f'I found no event for "{claim}"{within}.', evidence)
