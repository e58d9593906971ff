"""With no named model, the verifier says what a question's words mean."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from itertools import islice
from typing import NamedTuple, get_args

from yester.language.particulars import CARDINAL_WORDS, ORDINAL_WORDS, conflict
from yester.language.spelling import mended
from yester.language.terms import plain_words
from yester.models.verifier import Verifier
from yester.query.asking.finding import (
    AS_LIKELY,
    LIKELY,
    MOST_CANDIDATES,
    Match,
    Phase,
    UnansweredError,
    in_time,
    not_found,
    with_other_values,
)
from yester.query.asking.matching import Matcher
from yester.query.asking.phrasing import (
    split_ordinal,
    split_period,
    with_names,
    with_shared_end,
    with_stem,
)
from yester.query.asking.planning import Planner
from yester.query.asking.plans import Plan
from yester.query.asking.reports import answer_in, is_agents, reported, weighed
from yester.query.asking.rereading import first_mention, redated, reread
from yester.query.asking.sentences import as_one_end
from yester.query.asking.verifying import DOUBTFUL, Trial
from yester.query.asking.wording import span_of, told
from yester.query.search.ledger import Candidate, Ledger
from yester.query.search.postings import forms
from yester.records.rows import Status
from yester.store.answers import Scope


class _Rounds(NamedTuple):
    """How many rows the verifier reads before it is asked whether to go on, and how often."""

    at_once: int
    most: int


FOR_ONE, FOR_SEVERAL = _Rounds(2, 3), _Rounds(4, 2)
IN_A_FEW_DAYS = 0.2
"""Little happens in so short a period, so a lower chance still marks the event that is meant."""
_FEW_DAYS = 7
_NEXT = re.compile(r"(?<=\s)next (?=\w)")
_HOW_MANY = re.compile(rf"\b({'|'.join(CARDINAL_WORDS)}|[2-9]) ", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class LocalFinder:
    matcher: Matcher
    verifier: Verifier
    planner: Planner

    def plan(self, question: str) -> Plan:
        ledger = self._ledger

        def was_said(word: str) -> bool:
            return word in ledger.people.values() or bool(
                len(self.matcher.archive.turn_words.holding(forms(word)))
            )

        return self.planner.plan(mended(question, was_said))

    def claims(self, events: Sequence[str], stem: str | None) -> list[str]:
        texts = [with_stem(with_shared_end(text, events), stem) for text in events]
        return [with_names(text, texts) for text in texts]

    def one(self, claim: str, scope: Scope, phase: Phase) -> list[Match]:
        phase = "" if phase == "length of " else phase
        timeless, period = split_period(claim)
        if period and plain_words(timeless):
            span = self.matcher.span_of(period, planned="planned" in scope.statuses)
            claim, scope = timeless, replace(scope, period=span)
        if "planned" in scope.statuses:
            # Which one is next is a matter of dates.
            claim = _NEXT.sub("", claim)
        kind, nth = split_ordinal(claim)
        try:
            if nth is None or nth >= 0:
                return self._one(self._trial(claim, phase), scope)
        except UnansweredError:
            if nth is None:
                raise
        read = self._all_of(self._trial(kind), scope)
        alike = [each for each in read if each.fits and each.candidate.best_day]
        ranked = in_time(self._ledger, [each.candidate for each in alike], scope)
        if not ranked and nth in (0, -1):
            return self._one(self._trial(kind, phase), scope)
        if nth >= len(ranked):
            raise not_found(claim, alike, scope.period)
        _check_end(claim, ranked[nth], read, nth)
        return [Match(ranked[nth])]

    def every(self, kind: str, scope: Scope, *, is_ordered: bool) -> list[Candidate]:
        stated = _HOW_MANY.search(kind) if is_ordered else None
        kind = _HOW_MANY.sub("", kind) if stated else kind
        read = self._all_of(trial := self._trial(kind), scope)
        read = [each for each in read if not any(_outdoes(other, each) for other in read)]
        found = [each.candidate for each in read if each.fits]
        if not found:
            raise not_found(kind, trial.with_nearest(read), scope.period)
        if stated:
            number = int(CARDINAL_WORDS.get(stated[1].lower(), stated[1]))
            found = [each for each in found if each.best_day]
            if len(found) != number:
                text = f'I could not tell which {number} events are "{kind}".'
                raise UnansweredError(text, found)
        elif doubtful := [m.candidate for m in read if not m.fits and m.chance >= DOUBTFUL]:
            text = f'I could not tell whether {told(doubtful[0])} is also "{kind}".'
            raise UnansweredError(text, [*found, *doubtful[:MOST_CANDIDATES]], "undecided")
        return found

    def likeliest(self, kind: str, scope: Scope) -> list[Candidate]:
        trial = self._trial(kind)
        read = self._all_of(trial, scope)
        least = IN_A_FEW_DAYS if 0 < (scope.period.days or 0) <= _FEW_DAYS else LIKELY
        fitting = [each for each in read if each.chance >= least]
        if not any(each.candidate.best_day for each in fitting):
            fitting += [m for m in self._reread(trial, fitting, scope) if m.candidate.best_day]
        if not fitting:
            raise not_found(kind, trial.with_nearest(read), scope.period)
        best = max(each.chance for each in fitting)
        return [each.candidate for each in fitting if best - each.chance <= AS_LIKELY]

    def values(self, about: str) -> list[Candidate]:
        """A change may have been told in words that gave a fact, an event, or no row at all."""
        ledger, trial = self._ledger, self._trial(about)
        rounds = trial.rounds(ledger.with_status(["fact", "happened"]), FOR_SEVERAL.at_once)
        read = _one_a_row([each for some in islice(rounds, FOR_SEVERAL.most) for each in some])
        rows = [each.candidate for each in read if each.fits]
        rows += self._changes(trial, rows, [each.candidate for each in read if not each.fits])
        found = reread(trial, rows + with_other_values(ledger, rows))
        if not (rows := rows + [each.candidate for each in found]):
            raise not_found(about, trial.with_nearest(read))
        return rows

    def held_then(self, about: str) -> Candidate | None:
        return None

    def mention(self, matter: str) -> Candidate:
        if not (found := first_mention(self._trial(matter))):
            raise UnansweredError(f'I found no mention for "{matter}".', [])
        return found

    def short_answer(self, question: str, row: Candidate) -> str | None:
        if is_agents(row):
            return answer_in(self.matcher.archive, row, question, self.planner)
        if (answer := self.planner.short_answer(question, row.quote)) or row.found:
            return answer
        return self.planner.short_answer(question, self.matcher.archive.sentence_of(row))

    def reason(self, row: Candidate) -> str | None:
        return next((each.reason for each in self._ledger.rows.facts([row.row_id])), None)

    def chosen_words(self, row: Candidate) -> str | None:
        return None

    def least_count(self, kind: str, events: Sequence[Candidate]) -> int:
        ordinals = [
            (event, word)
            for event in events
            for word in plain_words(event.quote)
            if ORDINAL_WORDS.get(word, 0) > len(events)
        ]
        if not ordinals:
            return 0
        trial = self._trial(kind)
        supports = trial.verify([(trial.scene(e), f"for the {word} time") for e, word in ordinals])
        told_so = zip(ordinals, supports, strict=True)
        return max((ORDINAL_WORDS[word] for (_, word), s in told_so if s.told >= LIKELY), default=0)

    @property
    def _ledger(self) -> Ledger:
        return self.matcher.archive.ledger

    def _trial(self, claim: str, phase: Phase = "") -> Trial:
        return Trial(self.matcher, self.verifier, claim, phase)

    def _all_of(self, trial: Trial, scope: Scope) -> list[Match]:
        """The best mention of each row that was read. Reading stops where nothing more fits."""
        read: list[Match] = []
        fruitless = 0
        for some in trial.rounds(self._ledger.in_rows(scope.members()), FOR_SEVERAL.at_once):
            read += some
            fruitless = 0 if any(each.chance >= DOUBTFUL for each in some) else fruitless + 1
            if fruitless == FOR_SEVERAL.most:
                break
        return _one_a_row(read)

    def _one(self, trial: Trial, scope: Scope) -> list[Match]:
        read: list[Match] = []
        best: list[Match] = []
        allowed = self._ledger.in_rows(replace(scope, statuses=get_args(Status)).members())
        for some in islice(trial.rounds(allowed, FOR_ONE.at_once), FOR_ONE.most):
            read = _one_a_row(read + [_in_phase(trial, weighed(trial, each)) for each in some])
            if _is_settled(best := _ranked(read, scope), scope):
                return self._checked(trial, best, read)
        if best:
            best[0] = redated(trial, best[0])
        if not _is_settled(best, scope):
            fitting = [each for each in read if each.fits]
            best += (weighed(trial, each) for each in self._reread(trial, fitting, scope))
            best = _ranked(best, scope) or _ranked(reported(trial, scope), scope)
        if not best or any(_gainsays(each, best[0]) for each in read):
            raise not_found(trial.claim, trial.with_nearest(read), scope.period)
        return self._checked(trial, best, read)

    def _checked(self, trial: Trial, best: list[Match], read: list[Match]) -> list[Match]:
        """Against a correction that merging missed, and against a plan that fits by name."""
        row = best[0].candidate
        named = trial.names_in(row)
        for other in (each for each in read if each.fits and each.candidate.row_id != row.row_id):
            if (
                row.status == "happened" != other.candidate.status
                and not named
                and trial.names_in(other.candidate)
            ):
                raise not_found(trial.claim, [other, *read])
        later = (each for each in trial.retrospects(row) if each.fits)
        return [each for each in later if best[0].chance - each.chance <= AS_LIKELY][:1] + best

    def _changes(
        self, trial: Trial, rows: list[Candidate], others: list[Candidate]
    ) -> list[Candidate]:
        """ "It went up to 75" is little like the question, but plainly replaces "rent is 62"."""
        newest = max(rows, key=lambda row: row.said_on or date.min, default=None)
        if newest is None or newest.said_on is None:
            return []
        later = [row for row in others if (row.said_on or date.min) > newest.said_on]
        pairs = [(trial.scene(newest), trial.scene(row)) for row in later]
        related = zip(later, self.verifier.relate(pairs), strict=True)
        return [row for row, relation in related if relation.new_value >= LIKELY]

    def _reread(self, trial: Trial, settled: list[Match], scope: Scope) -> list[Match]:
        rows = [each.candidate for each in settled]
        found = reread(trial, rows, planned="planned" in scope.statuses)
        inside = in_time(self._ledger, [each.candidate for each in found], scope) if found else []
        return [each for each in found if each.candidate in inside]


def _in_phase(trial: Trial, match: Match) -> Match:
    is_start = trial.phase == "start of "
    if not (trial.phase and match.fits) or (is_start and match.candidate.status != "happened"):
        return match
    return match._replace(candidate=as_one_end(trial.archive, match.candidate, is_start=is_start))


def _one_a_row(matches: Sequence[Match]) -> list[Match]:
    """Each row's likeliest mention, in the order in which search offered the rows."""
    best: dict[str, Match] = {}
    for match in matches:
        known = best.setdefault(match.candidate.row_id, match)
        best[match.candidate.row_id] = max(known, match, key=lambda each: each.chance)
    return list(best.values())


def _ranked(matches: list[Match], scope: Scope) -> list[Match]:
    """Among those about as likely, the one with the best date comes first."""
    fitting = [each for each in matches if each.fits and each.candidate.status in scope.statuses]
    top = max((each.chance for each in fitting), default=0)

    def rank(match: Match) -> tuple[object, ...]:
        row = match.candidate
        is_wanted = row.status == scope.statuses[0]
        dated = bool(row.best_day), row.dated == "stated", row.precision == "day"
        is_near = top - match.chance <= AS_LIKELY
        return is_near, is_wanted, *dated[:2], round(match.chance, 1), dated[2]

    return sorted(fitting, key=rank, reverse=True)


def _gainsays(denial: Match, match: Match) -> bool:
    """A later "payments never went down" fits better than the outage of something else."""
    row, other = denial.candidate, match.candidate
    is_later = bool(row.said_on and other.said_on and row.said_on >= other.said_on)
    return row.status in ("denied", "cancelled") and is_later and denial.chance > match.chance


def _check_end(claim: str, end: Candidate, read: list[Match], nth: int) -> None:
    """Raise if an event that may be of the kind could come before the first, or after the last."""
    day = end.best_day or date.min
    for row in (each.candidate for each in read if each.chance >= DOUBTFUL):
        first, last = row.first_day or row.last_day or day, row.last_day or day
        if row.turn != end.turn and (last > day if nth < 0 else nth == 0 and first < day):
            text = f'I could not tell whether "{claim}" is {told(end)} or {told(row)}.'
            raise UnansweredError(text, [end, row], "undecided")


def _is_settled(ranked: list[Match], scope: Scope) -> bool:
    if not ranked:
        return False
    row = ranked[0].candidate
    is_dated = bool(row.best_day) and row.dated == "stated"
    return is_dated and row.status == scope.statuses[0] and ranked[0].chance >= 1 - AS_LIKELY


def _outdoes(one: Match, other: Match) -> bool:
    """ "Joined the dance marathon" is the event, and "danced for six hours" a part of it."""
    own, others = one.candidate, other.candidate
    is_beside = own.turn == others.turn and span_of(own).overlaps(span_of(others))
    if not is_beside or (own.first_time != others.first_time and others.best_day):
        return False
    is_better = (one.fits, bool(own.best_day), one.chance) > (
        other.fits,
        bool(others.best_day),
        other.chance,
    )
    return is_better and not conflict(own.predicate, others.predicate)
