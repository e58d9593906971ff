"""With a named model, one call says what all of a question's words mean."""

from collections.abc import Iterator, Sequence
from functools import cached_property, partial
from itertools import chain, islice, zip_longest
from typing import NamedTuple

import numpy as np

from yester.language.english import is_english
from yester.language.likeliest import likeliest_language
from yester.language.particulars import missing_figures, numbers
from yester.query.asking.assistance import Assistant, Choice
from yester.query.asking.finding import (
    Match,
    Phase,
    UnansweredError,
    in_time,
    not_found,
)
from yester.query.asking.matching import Matcher, Search, Sentence
from yester.query.asking.plans import EVENTS_NAMED, Plan
from yester.query.asking.sentences import as_one_end, dated_by, on_day, on_the_day_said
from yester.query.asking.wording import span_of, told
from yester.query.search.ledger import Candidate
from yester.records.rows import Status
from yester.store.answers import Scope

_MOST_OFFERED = 80
_ROWS_A_SENTENCE = 4
_IN_FULL, _QUOTED = 8, 18
_LONGEST_WORDS = 240
_HIGHEST_ORDINAL = 144
"""A larger figure in a count's answer is a year or a price."""
_LAST_ONE_IN = 8
_PHASES: tuple[Phase, ...] = ("length of ", "start of ", "end of ")
_ALL_WANTED = {"count": "every one of: ", "order": "every one of: ", "latest": "every one of: "}

Offer = Candidate | Sentence


class _Chosen(NamedTuple):
    offer: Offer
    choice: Choice
    base: Offer | None
    """What its time words count from."""


class ModelFinder:
    """The call is made when its first result is needed."""

    def __init__(self, matcher: Matcher, assistant: Assistant, plan: Plan, question: str) -> None:
        self._matcher, self._assistant, self._plan = matcher, assistant, plan
        self._question, self._archive = question, matcher.archive
        self._answers: dict[str, str] = {}

    def claims(self, events: Sequence[str], stem: str | None) -> list[str]:
        return list(events)

    def one(self, claim: str, scope: Scope, phase: Phase) -> list[Match]:
        rows = self._rows(claim, phase, as_events=True)
        if phase in ("start of ", "end of "):
            rows = [as_one_end(self._archive, row, is_start=phase == "start of ") for row in rows]
        if phase == "start of " and self._has_ended(claim):
            rows = [self._as_begun(row) for row in rows]
        inside = self._inside(claim, rows, scope)
        return [Match(row) for row in sorted(inside, key=lambda row: not row.best_day)]

    def every(self, kind: str, scope: Scope, *, is_ordered: bool) -> list[Candidate]:
        rows = self._inside(kind, self._rows(kind, as_events=True), scope)
        if self._is_cut_short(rows):
            text = f'There may be more for "{kind}" than the model could read. Name a period.'
            raise UnansweredError(text, rows, "undecided")
        return rows

    def likeliest(self, kind: str, scope: Scope) -> list[Candidate]:
        return self._inside(kind, self._rows(kind, as_events=True), scope)

    def values(self, about: str) -> list[Candidate]:
        if not (rows := self._rows(about, as_events=False)):
            raise self._not_found(about, rows, Scope())
        return rows

    def held_then(self, about: str) -> Candidate | None:
        is_sought = ("", about) in self._sought
        return next(iter(self._rows(about, as_events=False)), None) if is_sought else None

    def mention(self, matter: str) -> Candidate:
        for offer, *_ in self._chosen["", matter]:
            return on_the_day_said(self._passage(offer))
        raise self._not_found(matter, [], Scope())

    def short_answer(self, question: str, row: Candidate) -> str | None:
        return self._answers.get(row.row_id)

    def reason(self, row: Candidate) -> str | None:
        return self._answers.get(row.row_id)

    def chosen_words(self, row: Candidate) -> str | None:
        return self._answers.get(row.row_id)

    def least_count(self, kind: str, events: Sequence[Candidate]) -> int:
        said = (self._answers.get(event.row_id, "") for event in events)
        places = (int(n) for words in said for n in numbers(words) if n.isdecimal())
        return max((place for place in places if place <= _HIGHEST_ORDINAL), default=0)

    def _has_ended(self, claim: str) -> bool:
        ends = self._rows(claim, "end of ", as_events=True)
        return any(row.status == "happened" for row in ends)

    def _as_begun(self, row: Candidate) -> Candidate:
        """What has ended did begin, and nothing says that its plan's day moved."""
        day = row.best_day if row.status == "planned" and row.precision == "day" else None
        return on_day(self._archive, row, day, "happened") if day else row

    def _rows(self, words: str, phase: Phase = "", *, as_events: bool) -> list[Candidate]:
        """What the model adds counts only if the source has it."""
        rows = []
        for chosen, choice, base in self._chosen[phase, words]:
            passage, offer = self._passage(chosen), self._as_stored(chosen, choice)
            if isinstance(offer, Sentence) or (as_events and _wants_a_date(offer, choice)):
                row = self._dated(passage, choice.time_words, offer, base)
            else:
                row = offer
            source = f"{told(row)} {passage.turn.text}".casefold()
            if choice.answer and choice.answer.casefold() in source:
                self._answers[row.row_id] = choice.answer
            rows.append(row)
        return rows

    def _as_stored(self, offer: Offer, choice: Choice) -> Offer:
        """A sentence that gave an event stands for it, with its status and its corrected days."""
        if isinstance(offer, Candidate):
            return offer
        ledger, words = self._archive.ledger, (choice.time_words or "").casefold()
        told_here = ledger.turn == offer.place
        events = {
            row.row_id: row
            for row in ledger.candidates(np.flatnonzero(told_here & ledger.visible))
            if row.type == "event" and not offer.is_free([(offer.turn.id, row.start, row.end)])
            if words in (row.time_phrase or "").casefold()
            if words or 2 * len(row.quote) > len(offer.text)
        }
        return events.popitem()[1] if len(events) == 1 else offer

    def _dated(
        self, passage: Sentence, words: str | None, offer: Offer, base: Offer | None
    ) -> Candidate:
        phrase = None if _adds_a_figure(words or "", passage.turn.text) else words
        if not phrase and isinstance(offer, Candidate):
            phrase = offer.time_phrase
        is_past = not self._plan.planned or getattr(offer, "status", None) == "happened"
        status: Status = "happened" if is_past else "planned"
        row = base if isinstance(base, Candidate) else None
        dated = partial(dated_by, self._archive, passage, passage, phrase, status)
        if not (isinstance(offer, Candidate) and offer.type == "event" and offer.best_day):
            return dated(row)
        # The words pick one day of a stored range, and may have been said before it.
        days = (each for each in (dated(row), dated(offer)) if each.best_day)
        return next((each for each in days if span_of(each).overlaps(span_of(offer))), offer)

    def _passage(self, offer: Offer) -> Sentence:
        return offer if isinstance(offer, Sentence) else Sentence.of(self._archive, offer)

    def _inside(self, words: str, rows: list[Candidate], scope: Scope) -> list[Candidate]:
        """In the model's order."""
        if not (inside := in_time(self._archive.ledger, rows, scope)):
            raise self._not_found(words, rows, scope)
        return [row for row in rows if row in inside]

    def _not_found(self, words: str, meant: list[Candidate], scope: Scope) -> UnansweredError:
        nearest = (Match(row, 0) for row in self._shown if isinstance(row, Candidate))
        return not_found(words, [*map(Match, meant), *nearest], scope.period)

    def _is_cut_short(self, chosen: list[Candidate]) -> bool:
        """The last rows that were shown are of the kind, so those that had no room may be too."""
        rows = [each for each in self._shown if isinstance(each, Candidate)]
        ledger = self._archive.ledger
        unshown = len(np.unique(ledger.row[ledger.visible])) - len(rows)
        is_last = any(row in chosen for row in rows[-len(rows) // _LAST_ONE_IN :])
        later = rows[len(rows) // 2 :]
        # At the rate of the later half, the few that were left out may not be likely to hold one.
        return is_last and 2 * unshown * sum(row in chosen for row in later) >= len(later)

    @cached_property
    def _sought(self) -> dict[tuple[Phase, str], str]:
        """Each phase and claim, as it is put to the model."""
        plan = self._plan
        phases: tuple[Phase, ...] = _PHASES if plan.operation == "duration" else ("",)
        single = [(phase, text) for text in plan.events for phase in phases]
        single += [("", text) for text in (plan.before, plan.after) if text]
        sought = {(phase, text): f"{phase}{text}" for phase, text in single}
        # Beside the events of an order, `about` is only the verb that they share.
        is_of_events = plan.operation in EVENTS_NAMED or (plan.operation == "order" and plan.events)
        if plan.about and not is_of_events:
            sought["", plan.about] = _ALL_WANTED.get(plan.operation, "") + plan.about
        return {key: text for key, text in sought.items() if not self._matcher.with_ids(key[1])}

    @cached_property
    def _shown(self) -> list[Offer]:
        """The nearest to each claim in turn, as many as the call has room for."""
        texts = dict.fromkeys(f"{text} {self._plan.period or ''}" for _, text in self._sought)
        mixed = chain(*zip_longest(*(self._offers(Search(self._matcher, each)) for each in texts)))
        distinct: dict[object, Offer] = {}
        for offer in filter(None, mixed):
            key = offer.row_id if isinstance(offer, Candidate) else (offer.place, offer.start)
            distinct.setdefault(key, offer)
        offers = list(distinct.values())
        sought = list(self._sought.values())
        return offers[: self._assistant.room_for(self._question, sought, self._lines(offers))]

    def _lines(self, offers: Sequence[Offer]) -> Iterator[list[str]]:
        """The nearest rows show whole sentences, and the farthest no quote, so that more fit."""
        for at, offer in enumerate(offers):
            row = offer if isinstance(offer, Candidate) and at < _IN_FULL else None
            line = _line(offer, self._archive.sentence_of(row) if row else "")
            yield line if at < _QUOTED else line[:2]

    def _offers(self, search: Search) -> Iterator[Offer]:
        ledger = self._archive.ledger
        places = search.nearest(np.ones(ledger.size, bool))
        firsts = np.sort(np.unique(ledger.row[places], return_index=True)[1])
        rows = ledger.candidates(places[firsts[:_MOST_OFFERED]])
        is_said = self._plan.operation == "said"
        sentences = iter(search.sentences(search.taken_by([] if is_said else rows)))
        step = 1 if is_said else _ROWS_A_SENTENCE
        for start in range(0, _MOST_OFFERED, step):
            yield from rows[start : start + step]
            yield from islice(sentences, 1)

    @cached_property
    def _chosen(self) -> dict[tuple[Phase, str], list[_Chosen]]:
        """The rows stand in the order said, so that the model reads them as a story."""
        shown = sorted(self._shown, key=lambda each: _order(self._passage(each)))
        line_of = dict(zip(map(id, self._shown), self._lines(self._shown), strict=True))
        lines = [line_of[id(each)] for each in shown]
        replies = self._assistant.choose(self._question, list(self._sought.values()), lines)
        return {
            key: [
                _Chosen(
                    shown[each.row - 1],
                    each,
                    shown[each.counts_from - 1] if each.counts_from else None,
                )
                for each in choices
            ]
            for key, choices in zip(self._sought, replies, strict=True)
        }


def _adds_a_figure(words: str, source: str) -> bool:
    """Another language may spell out "the 1st", but a year is the model's own."""
    added = missing_figures(words, source)
    is_read = added and is_english(source) and likeliest_language(source) == "en"
    return bool(is_read) or any(figure[2:] for figure in added)


def _wants_a_date(row: Candidate, choice: Choice) -> bool:
    """A stored day may have been corrected since, so the model's words never replace one."""
    is_loose = row.status == "happened" and (not row.best_day or row.precision == "range")
    return row.type == "fact" or (is_loose and bool(choice.time_words))


def _order(passage: Sentence) -> tuple[float, int, int]:
    said_at = passage.turn.said_at
    return said_at.timestamp() if said_at else 0, passage.place, passage.start


def _line(offer: Offer, sentence: str) -> list[str]:
    """Its status and days, what it says, and its quote unless that adds nothing."""
    if isinstance(offer, Sentence):
        said_at, words = offer.turn.said_at, f"{offer.turn.speaker}: {offer.text}"
        return [f"said {said_at.date()}" if said_at else "said", words[:_LONGEST_WORDS]]
    status = "old fact" if offer.superseded else offer.status
    attribute = f", {offer.attribute}:" if offer.attribute else ""
    row = f"{offer.subject}{attribute} {offer.predicate}"
    said = sentence if 0 < len(sentence) <= _LONGEST_WORDS else offer.quote
    quote = [] if said.casefold() in row.casefold() else [said[:_LONGEST_WORDS]]
    project = f" in {offer.project}" if offer.project else ""
    return [f"{status} {span_of(offer)}{project}", row[:_LONGEST_WORDS], *quote]
