"""Sorting an extractor's rows into kept and rejected."""

from yester.embedding import Embedder
from yester.extraction.interface import Excerpt
from yester.grounding.quotes import QuoteFinder, fold
from yester.grounding.verdicts import Grounding, Rejection
from yester.mentions import Grounded
from yester.rows import EventRow, FactRow, Rows


def ground(rows: Rows, excerpt: Excerpt, embedder: Embedder) -> Grounding:
    """Keep the rows that the excerpt's new turns support; say why each other row was rejected."""
    finders = [QuoteFinder(turn.text) for turn in excerpt.turns]
    result = Grounding([], [])
    seen = set()
    every: list[EventRow | FactRow] = [*rows.events, *rows.facts]
    for row in every:
        order = sorted(range(len(finders)), key=lambda index: abs(index - row.turn))
        place = next(((i, at) for i in order if (at := finders[i].find(row.quote))), None)
        if place is None:
            result.rejected.append(Rejection(row, "quote", "the quote is not in the source"))
            continue
        index, (start, end) = place
        turn = excerpt.turns[index]
        row = row.model_copy(update={"turn": index, "quote": turn.text[start:end]})
        near = (
            turn.text[max(0, start - 600) : end + 600]
            + excerpt.turns[max(0, index - 1)].text[-600:]
        )
        if index < excerpt.first_new:
            result.rejected.append(Rejection(row, "context", "the quote is from a context turn"))
        elif (key := row.model_dump_json()) in seen:
            result.rejected.append(Rejection(row, "duplicate", "the row repeats an earlier one"))
        elif row.time_phrase and fold(row.time_phrase) not in fold(near):
            result.rejected.append(Rejection(row, "time", "the time phrase is not in the source"))
        else:
            seen.add(key)
            result.kept.append(Grounded(row, turn, start, end))
    return result
