"""A second hearing for rows that only the local verifier rejects.

The model that wrote them judges them, among controls that code made untrue. It is believed only if
it rejects every control, so a model that agrees to anything cannot approve its own inventions.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from yester.ingest.extraction.model.advice import GAP
from yester.ingest.extraction.model.parts import Part, Piece, label_of
from yester.ingest.extraction.model.verifying import RowVerdicts, verdict_messages
from yester.ingest.grounding.claims import Claim
from yester.language.terms import terms
from yester.records.digests import digest
from yester.records.rows import EventRow, FactRow, Status

AGREEABLE = "The model also approved untrue rows, so those that grounding rejected stay rejected."
UNHEARD = "Rows that grounding rejected could not be appealed, and stay rejected."
_BEFORE, _AFTER, _EDGE = 200, 80, 80
"""Characters that are shown around a quote, and at each end of the two turns before it."""
_OPPOSITES: dict[Status, Status] = {
    "happened": "denied",
    "planned": "cancelled",
    "denied": "happened",
    "cancelled": "happened",
}
_STRANGERS = ("the tailor", "the ferryman", "the mayor")
_DEEDS = ("repainted the fence", "pawned the violin", "won the raffle")


@dataclass(frozen=True, slots=True)
class Appeal:
    claims: Sequence[Claim]

    @property
    def rows(self) -> list[EventRow | FactRow]:
        """With the controls, in an order that tells nothing."""
        every = [*(claim.row for claim in self.claims), *self._controls()]
        return sorted(every, key=lambda row: digest(row.model_dump_json()))

    def messages(self) -> list[dict[str, str]]:
        return verdict_messages(Part((), tuple(self._pieces())), self.rows)

    def upheld(self, reply: RowVerdicts) -> list[bool] | None:
        """For each claim, whether the model supports it. None if it supports a control."""
        rows, own = self.rows, [claim.row for claim in self.claims]
        supported = [rows[each.row] for each in reply.verdicts if each.verdict == "supported"]
        doubted = [rows[each.row] for each in reply.verdicts if each.verdict != "supported"]
        if any(row not in own for row in supported):
            return None
        return [row not in doubted for row in own]

    def _controls(self) -> Iterator[EventRow | FactRow]:
        """Another deed or value; and an event's opposite, or another person's fact."""
        shortest = sorted(self.claims, key=lambda claim: claim.end - claim.start)[:2]
        first, last = shortest[0], shortest[-1]
        field = "predicate" if isinstance(first.row, EventRow) else "value"
        yield first.row.model_copy(update={field: _unsaid(_DEEDS, first)})
        if isinstance(last.row, EventRow):
            yield last.row.model_copy(update={"status": _OPPOSITES[last.row.status]})
        else:
            yield last.row.model_copy(update={"subject": _unsaid(_STRANGERS, last)})

    def _pieces(self) -> Iterator[Piece]:
        """Only the words around each quote, and the ends of the turns that lead up to it."""
        turns = self.claims[0].transcript.turns
        shown: dict[int, tuple[int, int]] = {}
        for claim in self.claims:
            start, end = shown.get(claim.index, (claim.start, claim.end))
            around = max(0, claim.start - _BEFORE), claim.end + _AFTER
            shown[claim.index] = min(start, around[0]), max(end, around[1])
        before = {at for index in shown for at in range(max(0, index - 2), index)}
        for index in sorted(before | shown.keys()):
            turn = turns[index]
            # A person's opening says whether the rest is a story or another's text.
            start, end = shown.get(index, (len(turn.text) - _EDGE, len(turn.text)))
            text = turn.text[:end]
            if start > _EDGE:
                text = f"{text[:_EDGE] if turn.role == 'user' else ''} {GAP} {text[start:]}"
            if not turn.work:
                yield Piece(index, label_of(turn), text)


def _unsaid(choices: Sequence[str], claim: Claim) -> str:
    return min(choices, key=lambda words: len(claim.transcript.terms.intersection(terms(words))))
