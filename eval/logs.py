"""A benchmark from one's own transcripts: earlier lines that a later reply turned out to need."""

import json
import os
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from statistics import mean
from zoneinfo import ZoneInfo

from pydantic import BaseModel

from yester import Memory
from yester.diff.sampling import from_files
from yester.errors import YesterError
from yester.formats import Problem
from yester.language.lexicon import rarity
from yester.language.terms import content_words
from yester.query.fences import one_line
from yester.query.recall.evidence import LONGEST_MESSAGE
from yester.records.report import OnProgress, Progress
from yester.records.statistics import Interval, rate
from yester.records.transcript import Turn

SHARED_WORDS = 3
TURNS_BEFORE = 3
UNCOMMON = 0.7
"""About one in 100,000 words of English, or rarer."""


@dataclass(frozen=True, slots=True)
class Probe:
    """A user's message, the turns before it, and the earlier lines that count as its answer."""

    place: int
    recent: list[str]
    lines: list[str]


class LogFigures(BaseModel):
    probes: int
    arrived: Interval
    tokens: int
    unread: list[str]
    """Bad lines and files, which the figures leave out."""

    def lines(self) -> Iterator[str]:
        yield f"Messages whose reply drew on an earlier line: {self.probes}."
        yield (
            f"Such a line arrived for {self.arrived.as_percent()}, in "
            f"{self.tokens:,} tokens on average."
        )
        yield from (f"Not read: {each}" for each in self.unread)


def score_logs(
    paths: Sequence[str | os.PathLike[str]], budget: int, limit: int, on_progress: OnProgress
) -> LogFigures:
    bad: list[Problem] = []
    jobs = from_files(paths, ZoneInfo("UTC"), bad.append)
    unread = [f"{each.source}: {each.cause}" for each in bad]
    read = [turn for job in jobs for turn in job.excerpt.turns]
    turns = sorted(read, key=lambda turn: turn.said_at or datetime.min.replace(tzinfo=UTC))
    found = list(find_probes(turns))
    if not found:
        raise YesterError(
            "No reply in these transcripts draws on an earlier line, so there is nothing to score."
            + "".join(f"\nNot read: {each}" for each in unread)
        )
    probes, hits, tokens = found[:: -(-len(found) // limit)], 0, []
    with tempfile.TemporaryDirectory() as home:
        memory, known = Memory(home, space="logs", timezone="UTC", model="builtin"), 0
        for probe in probes:
            _replay(memory, Path(home) / "so-far.jsonl", turns[: probe.place], known)
            message, known = turns[probe.place], probe.place
            context = memory.recall(
                message.text[-LONGEST_MESSAGE:],
                now=message.said_at,
                budget=budget,
                recent=probe.recent,
            )
            hits += any(line in one_line(context.text) for line in probe.lines)
            tokens.append(context.tokens)
            on_progress(Progress("scoring", len(tokens), len(probes)))
    return LogFigures(
        probes=len(probes),
        arrived=rate(hits, len(probes)),
        tokens=round(mean(tokens)),
        unread=unread,
    )


def find_probes(turns: Sequence[Turn]) -> Iterator[Probe]:
    """`turns` are in the order said. Only lines from before a message can answer it."""
    by_place = {(turn.session_id, turn.position): turn for turn in turns}
    lines_with: dict[str, set[str]] = defaultdict(set)
    for place, turn in enumerate(turns):
        reply = by_place.get((turn.session_id, turn.position + 1))
        if reply and turn.role == "user" and reply.speaker != turn.speaker:
            earlier = (
                by_place.get((turn.session_id, turn.position - back))
                for back in range(TURNS_BEFORE, 0, -1)
            )
            recent = [each.text for each in earlier if each]
            brought = _uncommon(reply.text) - _uncommon(" ".join([turn.text, *recent]))
            counts = Counter(line for word in brought for line in lines_with.get(word, ()))
            if lines := [line for line, count in counts.items() if count >= SHARED_WORDS]:
                yield Probe(place, recent, lines)
        for line in map(one_line, turn.text.splitlines()):
            for word in _uncommon(line):
                lines_with[word].add(line)


def _uncommon(text: str) -> set[str]:
    return {word for word in content_words(text) if word.isalpha() and rarity(word) >= UNCOMMON}


def _replay(memory: Memory, path: Path, said: Sequence[Turn], known: int) -> None:
    """Bring the memory up to date with the sessions that have grown."""
    grown = {turn.session_id for turn in said[known:]}
    sessions = defaultdict(list)
    for turn in (turn for turn in said if turn.session_id in grown):
        at = turn.said_at and turn.said_at.isoformat()
        sessions[turn.session_id].append(
            {"role": turn.role, "name": turn.name, "content": turn.text, "timestamp": at}
        )
    path.write_text(
        "".join(json.dumps({"id": id_, "messages": some}) + "\n" for id_, some in sessions.items())
    )
    memory.consolidate(path)
