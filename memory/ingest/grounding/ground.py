"""Sorting an extractor's rows into kept and rejected."""

from yester.ingest.extraction.interface import Excerpt
from yester.ingest.grounding.claims import Claim
from yester.ingest.grounding.details import check_names, check_numbers, check_time
from yester.ingest.grounding.form import check_form
from yester.ingest.grounding.passages import Passage, Source
from yester.ingest.grounding.people import check_people
from yester.ingest.grounding.polarity import check_instruction, check_negation, check_status
from yester.ingest.grounding.support import check_support
from yester.ingest.grounding.verdicts import Grounding, Rejection
from yester.ingest.pasted import is_marked_pasted, may_instruct
from yester.models.embedding import Embedder
from yester.records.mentions import Grounded
from yester.records.rows import EventRow, FactRow, Rows

_IN_ANY_LANGUAGE = (check_instruction, check_time, check_names, check_numbers)
_IN_ENGLISH = (check_negation, check_status, check_people)


def ground(rows: Rows, excerpt: Excerpt, embedder: Embedder) -> Grounding:
    """Keep the rows that the excerpt's new turns support; say why each other row was rejected.

    The embedder is called only for a row with words that the source lacks.
    """
    source, result = Source(excerpt), Grounding([], [])
    seen: set[str] = set()
    every: list[EventRow | FactRow] = [*rows.events, *rows.facts]
    for row in every:
        passage = source.locate(row.quote, row.turn)
        if passage is None:
            result.rejected.append(Rejection(row, "quote", "the quote is not in the source"))
            continue
        row = row.model_copy(update={"turn": passage.index, "quote": passage.quote})
        key = row.model_dump_json(exclude={"questions"})
        is_rule = isinstance(row, FactRow) and row.kind == "instruction"
        if passage.index < excerpt.first_new:
            result.rejected.append(Rejection(row, "context", "the quote is from a context turn"))
        elif key in seen:
            result.rejected.append(Rejection(row, "duplicate", "the row repeats an earlier one"))
        elif is_marked_pasted(passage.turn, passage.start, passage.end):
            result.rejected.append(Rejection(row, "speaker", "the words were pasted"))
        elif is_rule and not may_instruct(excerpt.turns, passage.index, passage.start, passage.end):
            result.rejected.append(Rejection(row, "instruction", "not plainly the user's words"))
        elif rejection := _check(Claim(row, passage), embedder):
            result.rejected.append(rejection)
        else:
            result.kept.append(_grounded(row, passage))
        seen.add(key)
    return result


def _check(claim: Claim, embedder: Embedder) -> Rejection | None:
    parts = claim.subject, claim.body, claim.passage.quote_words
    if any(all(word.is_mark for word in part) for part in parts):
        return claim.reject("empty", "the row's subject, quote, predicate or value has no words")
    checks = _IN_ANY_LANGUAGE + (_IN_ENGLISH if claim.passage.is_english else ())
    found = next((rejection for check in checks if (rejection := check(claim))), None)
    return found or check_support(claim, embedder) or check_form(claim)


def _grounded(row: EventRow | FactRow, at: Passage) -> Grounded[EventRow] | Grounded[FactRow]:
    # Each branch gives the type checker one of the two kinds.
    if isinstance(row, EventRow):
        return Grounded(row, at.turn, at.start, at.end)
    return Grounded(row, at.turn, at.start, at.end)
