"""Asks the named model how rows from different sessions bear on each other, and stores that."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pyarrow.compute as pc
from pydantic import BaseModel, ConfigDict

from yester.errors import RunStoppedError, SessionFailedError, TokenCapError
from yester.formats import Problem
from yester.ingest.merging import Merger
from yester.ingest.merging.grouping import Group, groups
from yester.ingest.merging.tellings import Telling
from yester.ingest.merging.verdicts import SIDES, Verdict
from yester.ingest.tally import Tally
from yester.ingest.writing import stored_mentions
from yester.language.terms import points_back
from yester.models.chat import Chat
from yester.models.requests import Reply
from yester.prompts import as_messages
from yester.records.report import OnProgress, Progress
from yester.store import Space, Write
from yester.store.mentions import read_mentions
from yester.store.tables import Record, insert
from yester.store.vectors import STEPS
from yester.store.verdicts import read_unjudged

_LONGEST_WORDS = 200
_MAX_OUTPUT = 2000
_GROUPS_A_COMMIT = 16


class Link(BaseModel):
    model_config = ConfigDict(extra="forbid")

    row: int
    relation: Verdict
    other: int


class Verdicts(BaseModel):
    model_config = ConfigDict(extra="forbid")

    links: list[Link]


def judge(
    space: Space, chat: Chat, only: set[str] | None, tally: Tally, on_progress: OnProgress
) -> None:
    """Rows whose call fails keep the verifier's links, and are asked about in the next run."""
    waiting = _waiting(space, chat.server.model, only)
    with ThreadPoolExecutor(chat.server.concurrency) as pool:
        for start in range(0, len(waiting), _GROUPS_A_COMMIT):
            some = waiting[start : start + _GROUPS_A_COMMIT]
            with space.reading() as connection:
                ids = {id_ for group in some for id_ in (*group.judged, *group.shown)}
                records = read_mentions(connection, "id", ids)
            tellings = {record["id"]: Telling.of(record) for record in records}
            turns = {record["id"]: record["turn_id"] for record in records}
            whole = [group for group in some if tellings.keys() >= {*group.judged, *group.shown}]
            shown = ([tellings[id_] for id_ in group.shown] for group in whole)
            replies = list(pool.map(partial(_ask, chat), shown))
            found = [
                {**record, "model": chat.server.model}
                for group, reply in zip(whole, replies, strict=True)
                if isinstance(reply, Reply)
                for record in _records(group, reply.parsed, turns)
            ]
            _store(space, found)
            on_progress(Progress("relating", start + len(some), len(waiting)))
            if not _count(replies, tally):
                return


def _waiting(space: Space, model: str, sessions: set[str] | None) -> list[Group]:
    with space.reading() as connection:
        outline = read_unjudged(connection, model, sessions)
        if not pc.any(outline["waits"]).as_py():
            return []
        matrix, slots = space.index.rounded(connection, "rows", outline["id"])
    return list(groups(outline, matrix[slots].astype("float32") / STEPS))


def _ask(chat: Chat, shown: Sequence[Telling]) -> Reply[Verdicts] | Exception:
    if not shown:
        return Reply(Verdicts(links=[]), 0, 0)
    rows = [[number, *_line(each)] for number, each in enumerate(shown, 1)]
    try:
        reply = chat.complete(as_messages("relate_rows", rows), Verdicts, max_output=_MAX_OUTPUT)
    except (SessionFailedError, RunStoppedError) as error:
        return error
    named = (number for link in reply.parsed.links for number in (link.row, link.other))
    if not all(1 <= number <= len(rows) for number in named):
        return SessionFailedError(f"{chat.server.model} linked rows that it was not shown.")
    return reply


def _line(telling: Telling) -> list[str]:
    """The quote is shown where the row may have left out an "again" or an "actually"."""
    dating = telling.dating
    days = str(dating.span) if dating.anchor is None else f"? {telling.time_phrase}"
    is_news = telling.amends or dating.anchor is not None or points_back(telling.quote)
    words = [telling.claim, *[telling.quote] * is_news]
    status = ("ended fact" if telling.ended else "fact") if telling.kind else telling.status
    return [f"{status} {days}", *(each[:_LONGEST_WORDS] for each in words)]


def _records(group: Group, verdicts: Verdicts, turns: dict[str, str]) -> Iterator[Record]:
    def record(id_: str, other: str | None = None, relation: str | None = None) -> Record:
        others = {"other_id": other, "other_turn_id": other and turns[other]}
        return {"mention_id": id_, "turn_id": turns[id_], **others, "relation": relation}

    yield from map(record, group.judged)
    for link in verdicts.links:
        if link.row != link.other:
            pair = [link.row, link.other]
            later, other = pair if link.relation in SIDES else sorted(pair, reverse=True)
            ids = group.shown[later - 1], group.shown[other - 1]
            if not set(ids).isdisjoint(group.judged):
                yield record(*ids, link.relation)


def _store(space: Space, records: Sequence[Record]) -> None:
    """Not of what was forgotten while the model was asked."""
    if not records:
        return
    with space.writing(Write.INTERIM) as connection:
        ends = [{each["mention_id"], each["other_id"]} - {None} for each in records]
        stored = stored_mentions(connection, {str(id_) for each in ends for id_ in each})
        kept = [each for each, ids in zip(records, ends, strict=True) if ids <= stored]
        insert(connection, "verdicts", kept)
        Merger.of(space, connection).relink({str(each["mention_id"]) for each in kept})


def _count(replies: Sequence[Reply[Verdicts] | Exception], tally: Tally) -> bool:
    """Whether to go on."""
    report = tally.report
    for reply in replies:
        if isinstance(reply, Reply):
            report.prompt_tokens += reply.prompt_tokens
            report.completion_tokens += reply.completion_tokens
    errors = [each for each in replies if isinstance(each, Exception)]
    for error in {str(each): each for each in errors}.values():
        if isinstance(error, TokenCapError):
            report.warnings.append(f"Some rows still wait for verdicts. {error}")
        else:
            tally.problem(Problem("verdicts across sessions", str(error).removesuffix(".")))
    return not any(isinstance(each, RunStoppedError) for each in errors)
