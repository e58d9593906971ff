"""The work done in a project: what the log records, and the gist of each closing report."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from math import sqrt

from yester.formats.work import plan_title
from yester.ingest.deeds import CODE, FEWEST_WORDS, deed_in, leans
from yester.ingest.extraction.interface import Excerpt
from yester.language.lexicon import rarity
from yester.language.sentences import split_sentences
from yester.language.terms import content_words, term
from yester.records.mentions import Grounded
from yester.records.rows import EventRow, Rows
from yester.records.transcript import Turn

LOG = "log"
"""What the receipt of a recorded piece of work names as its extractor."""
MOST_OF_A_REPORT = 3
_OF_A_REQUEST = 400
"""Characters. A long request opens with what it is for, and goes on to every step."""
_REFERENCE = re.compile(r"(?<= as )[0-9a-f]{7}|https://\S+")


def recorded(excerpt: Excerpt) -> list[Grounded[EventRow]]:
    """An event for each turn that records work. No model reads it."""
    return [
        Grounded(_event(at, line, line[0].lower() + line[1:]), turn, 0, len(line))
        for at, turn in enumerate(excerpt.turns)
        if turn.work and at >= excerpt.first_new
        for line in turn.text.splitlines()[:1]
    ]


def achieved(rows: Rows, excerpt: Excerpt) -> Rows:
    """The tagger's rows, with those of an agent in a project cut down to what it achieved."""
    turns = excerpt.turns
    telling = {at for at in range(len(turns)) if may_tell(turns, at)}
    reported: dict[int, list[EventRow]] = defaultdict(list)
    events = []
    for row in (each for each in rows.events if each.turn in telling):
        if turns[row.turn].project and _is_vague(row):
            continue
        if not _is_agents(turns[row.turn]) or (row.time_phrase and row.subject == "assistant"):
            events.append(row)
        elif row.status == "happened" and not row.time_phrase:
            reported[row.turn].append(row)
    events += (row for at, some in reported.items() for row in _gist(turns, at, some))
    return Rows(events=events, facts=[row for row in rows.facts if row.turn in telling])


def may_tell(turns: Sequence[Turn], at: int) -> bool:
    """A plan that is handed over is intent, and what an agent says between tools may yet fail."""
    turn = turns[at]
    if turn.work or (turn.project and plan_title(turn.text)):
        return False
    if not _is_agents(turn):
        return True
    said = (turns[after] for after in range(at + 1, len(turns)) if not turns[after].work)
    return next((each.role == "user" for each in said), True)


def _is_vague(row: EventRow) -> bool:
    """ "Merged the other PR" is an aside to the agent, and no news to anyone else."""
    is_aside = row.subject != "assistant" and not row.time_phrase
    # What is said to be so now, of a thing, describes the code.
    describes = row.subject != "user" and row.predicate.startswith(("is ", "are "))
    return is_aside and (describes or leans(f"{row.subject} {row.predicate}"))


def _is_agents(turn: Turn) -> bool:
    return bool(turn.project) and not turn.is_embedded


def _gist(turns: Sequence[Turn], at: int, rows: list[EventRow]) -> list[EventRow]:
    """The few sentences that bear most on what was asked for. A clause alone is often a scrap."""
    text = turns[at].text
    told = [ref for turn in turns if turn.work for ref in _REFERENCE.findall(turn.text)]
    deeds = {
        text[start:end]: deed
        for start, end in _sentences_of(text, rows)
        if (deed := deed_in(text, start, end))
        and not any(reference in text[start:end] for reference in told)
    }
    asked = _request(turns, at)

    def bearing(sentence: str) -> float:
        said = set(content_words(sentence))
        return sum(rarity(word) for word in said if term(word) in asked) / sqrt(len(said) + 2)

    # A sentence that ends in a colon only leads in to the news.
    first = [sentence for sentence in deeds if not sentence.endswith(":")][:1]
    bearing_on_it = sorted(filter(bearing, deeds), key=bearing, reverse=True)
    chosen = list(dict.fromkeys(first + bearing_on_it))[:MOST_OF_A_REPORT]
    return [_event(at, sentence, deed) for sentence, deed in deeds.items() if sentence in chosen]


def _sentences_of(text: str, rows: list[EventRow]) -> Iterator[tuple[int, int]]:
    starts, at = [], 0
    for row in rows:
        at = max(at, text.find(row.quote, at))
        starts.append(at)
    # No sentence ends inside code.
    for start, end in split_sentences(CODE.sub(lambda code: "x" * len(code[0]), text)):
        if bisect_left(starts, start) < bisect_left(starts, end):
            yield start, end


def _request(turns: Sequence[Turn], at: int) -> set[str]:
    """The terms of the last thing that the user said at any length: not of "yes, do it"."""
    said = (turn.text[:_OF_A_REQUEST] for turn in reversed(turns[:at]) if turn.role == "user")
    words = next((each for each in map(content_words, said) if len(each) >= FEWEST_WORDS), [])
    return set(map(term, words))


def _event(at: int, quote: str, predicate: str) -> EventRow:
    return EventRow(
        turn=at,
        quote=quote,
        subject="assistant",
        predicate=predicate,
        time_phrase=None,
        status="happened",
        revises=False,
        is_today=True,
    )
