"""A benchmark from a git history: bodies are the memories, and subjects the queries."""

import random
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from pathlib import Path
from statistics import median
from typing import NamedTuple

from pydantic import BaseModel

from yester import Memory
from yester.errors import InputError, YesterError
from yester.eval.cases import Case
from yester.records.statistics import Interval, rate

SHORTEST_BODY = 40
ORDER_QUESTIONS = 100


class Commit(NamedTuple):
    at: datetime
    subject: str
    body: str


class GitFigures(BaseModel):
    commit: str
    memories: int
    in_top: dict[int, Interval]
    median_results: float
    """How many results it took to reach the right body."""
    order_right: Interval | None
    order_wrong: Interval | None

    def lines(self) -> Iterator[str]:
        yield f"At {self.commit}: {self.memories} commits with a body."
        yield from (
            f"Right body in the top {k}: {share.as_percent()}" for k, share in self.in_top.items()
        )
        yield f"Results that it took, median: {self.median_results:g}"
        if self.order_right and self.order_wrong:
            yield (
                f"Which came first: {self.order_right.as_percent()} right, "
                f"{self.order_wrong.as_percent()} wrong"
            )


def score_commits(repository: Path, ref: str, limit: int) -> GitFigures:
    pinned = _git(
        repository, "rev-parse", "--verify", "--end-of-options", f"{ref}^{{commit}}"
    ).strip()
    log = _git(
        repository,
        "log",
        "-z",
        "--no-merges",
        "--no-show-signature",
        f"-{limit}",
        "--format=%at%n%s%n%b",
        pinned,
    )
    entries = (f"{entry}\n".split("\n", 2) for entry in log.split("\0") if entry)
    commits = [
        Commit(datetime.fromtimestamp(int(at), UTC), subject, body.strip())
        for at, subject, body in entries
    ]
    described = [
        commit for commit in commits if len(commit.body) >= SHORTEST_BODY and commit.subject
    ]
    if not described:
        raise YesterError(f"None of these commits has a body of {SHORTEST_BODY} characters.")
    with tempfile.TemporaryDirectory() as home:
        ranks = _ranks(Path(home), described)
        verdicts = _orders(Path(home), commits)
    return GitFigures(
        commit=pinned,
        memories=len(described),
        in_top={k: rate(sum(rank <= k for rank in ranks), len(ranks)) for k in (1, 3, 8)},
        median_results=median(ranks),
        order_right=rate(verdicts.count(True), len(verdicts)) if verdicts else None,
        order_wrong=rate(verdicts.count(False), len(verdicts)) if verdicts else None,
    )


def _ranks(home: Path, commits: Sequence[Commit]) -> list[int]:
    memory = _remembering(home, "bodies", [(commit.at, commit.body) for commit in commits])
    session_of = dict(map(tuple, memory.sql("SELECT name, id FROM sessions").rows))
    ranks = []
    for number, commit in enumerate(commits):
        found = memory.search(commit.subject, limit=len(commits), now=commits[0].at)
        places = (
            at
            for at, turn in enumerate(found, 1)
            if turn.session_id == session_of.get(f"s{number}")
        )
        ranks.append(next(places, len(commits)))
    return ranks


def _orders(home: Path, commits: Sequence[Commit]) -> list[bool | None]:
    """None where no answer was given. Only commits of different days can be told apart."""
    chance = random.Random(0)
    drawn = (chance.sample(commits, 2) for _ in range(20 * ORDER_QUESTIONS * (len(commits) > 1)))
    apart = (
        tuple(pair)
        for pair in drawn
        if pair[0].at.date() != pair[1].at.date() and all(c.subject for c in pair)
    )
    pairs = list(dict.fromkeys(apart))[:ORDER_QUESTIONS]
    told = [
        (commit.at, f"Today I committed `{commit.subject.replace('`', '')}`.") for commit in commits
    ]
    memory = _remembering(home, "subjects", told)
    verdicts = []
    for pair in pairs:
        answer = memory.order([commit.subject for commit in pair], pick="first")
        verdicts.append(
            min(pair).subject.startswith(str(answer.value).rstrip("…")) if answer.value else None
        )
    return verdicts


def _remembering(home: Path, space: str, texts: Sequence[tuple[datetime, str]]) -> Memory:
    sessions = [
        {"started_at": at.isoformat(), "messages": [{"role": "user", "content": text}]}
        for at, text in texts
    ]
    Case(id=space, sessions=sessions, questions=[]).write_transcript(home / f"{space}.jsonl")
    memory = Memory(home, space=space, timezone="UTC", model="builtin")
    memory.consolidate(home / f"{space}.jsonl")
    return memory


def _git(repository: Path, *arguments: str) -> str:
    done = subprocess.run(
        ["git", "-C", str(repository), *arguments],
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        check=False,
    )
    if done.returncode:
        raise InputError(f"git cannot read {repository}: {done.stderr.strip()}")
    return done.stdout
