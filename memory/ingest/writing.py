"""Sessions' work taken from the record, and its results put back."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any
from zoneinfo import ZoneInfo

from duckdb import DuckDBPyConnection as Connection

from yester.ingest.belonging import holds_in
from yester.ingest.corrections import Correction, corrected
from yester.ingest.extraction.interface import CONTEXT_TURNS, Excerpt, Extraction
from yester.ingest.jobs import Derived, ExtractorReply, Job, Outcome
from yester.ingest.merging import Merger
from yester.records.mentions import Mention
from yester.records.report import State
from yester.records.rows import Rows
from yester.records.transcript import Turn
from yester.store import Space, Write
from yester.store.corrections import all_corrections
from yester.store.extractions import read_extractions
from yester.store.mentions import look_up, where_held
from yester.store.meta import write_meta
from yester.store.progress import mark_done_or_empty, read_progress, settle_sessions
from yester.store.tables import Record, delete, insert
from yester.store.turns import read_sessions


def read_jobs(
    connection: Connection, ids: Collection[str], zone: ZoneInfo, *, again: bool
) -> list[Job]:
    sessions = read_progress(connection, ids)
    starts = {s["id"]: 0 if again else max(0, s["extracted_to"] - CONTEXT_TURNS) for s in sessions}
    turns = read_sessions(connection, starts, zone)
    corrections = all_corrections(connection) if again else []
    return [_job(session, turns[session["id"]], again, corrections) for session in sessions]


def _job(
    session: Mapping[str, Any], turns: list[Turn], again: bool, corrections: Sequence[Correction]
) -> Job:
    own = {turn.id for turn in turns}
    first_new = 0 if again else sum(turn.position < session["extracted_to"] for turn in turns)
    return Job(
        session["id"],
        session["own_id"],
        session["revision"],
        Excerpt(tuple(turns), first_new),
        session["indexed_to"],
        replaces=again and session["extracted_to"] > 0,
        corrections=[each for each in corrections if each["turn_id"] in own],
    )


def revisions(connection: Connection, ids: Iterable[str]) -> dict[str, int]:
    return {s["id"]: s["revision"] for s in read_progress(connection, ids)}


def commit(space: Space, outcomes: Sequence[Outcome]) -> list[Outcome]:
    """Store the outcomes whose sessions nobody has changed meanwhile, and return those."""
    write = Write.CHANGES if any(each.job.replaces for each in outcomes) else Write.INTERIM
    with space.writing(write) as connection:
        current = revisions(connection, (each.job.session_id for each in outcomes))
        fresh = [each for each in outcomes if current.get(each.job.session_id) == each.job.revision]
        replied = [each for each in fresh if each.reply]
        replaced = [each.job.session_id for each in replied if each.job.replaces]
        rows = [entry for each in replied for entry in each.row_entries]
        turns = [entry for each in fresh for entry in each.turn_entries]
        # An id names its text, so a row that is stored already keeps its vector.
        known = stored_mentions(connection, (entry.id for entry in rows))
        space.index.add(
            connection, {"turns": turns, "rows": [e for e in rows if e.id not in known]}
        )
        settle_sessions(connection, [_session_record(each) for each in fresh])
        store_replies(connection, [each.reply for each in replied if each.reply], replaced)
        derived = {each.job.session_id: each.derived for each in replied}
        store_derived(space, connection, derived, replaced)
    return fresh


def state_of(outcome: Outcome) -> State:
    if outcome.reply:
        return "done" if outcome.derived.mentions else "empty"
    return "failed" if outcome.cause and not outcome.stops_run else "pending"


def stored_mentions(connection: Connection, ids: Iterable[str]) -> set[str]:
    return look_up(connection, "id", "id", list(ids))


def store_derived(
    space: Space, connection: Connection, derived: Mapping[str, Derived], replaced: Collection[str]
) -> None:
    """Add sessions' rows, after dropping those that the `replaced` sessions had."""
    told = [mention for each in derived.values() for mention in each.mentions]
    mentions = corrected(connection, told)
    old_turns = sorted(look_up(connection, "turn_id", "session_id", replaced))
    if replaced:
        delete(connection, "rejections", "session_id", replaced)
    if replaced or len(mentions) < len(told):
        # Vectors may be left over, which the next change to the index then sweeps away.
        write_meta(connection, index="")
    merger = Merger.of(space, connection)
    if replaced and (moving := _turns_that_move(connection, mentions)):
        # They leave first, so that their former neighbours are weighed again without them.
        merger.update([], moving)
    merger.update(mentions, old_turns)
    insert(connection, "rejections", [r for each in derived.items() for r in _rejections(*each)])
    done = set() if replaced else {mention.receipt.session_id for mention in mentions}
    mark_done_or_empty(connection, derived.keys() - done)


def _turns_that_move(connection: Connection, mentions: Sequence[Mention]) -> set[str]:
    held = where_held(connection, [mention.id for mention in mentions])
    return {m.receipt.turn_id for m in mentions if m.id in held and held[m.id] != holds_in(m)}


def store_replies(
    connection: Connection, replies: Sequence[ExtractorReply], replaced: Collection[str]
) -> None:
    if replaced:
        delete(connection, "extractions", "session_id", replaced)
    insert(connection, "extractions", [_reply_record(reply) for reply in replies])


def read_replies(connection: Connection, ids: Collection[str]) -> dict[str, list[ExtractorReply]]:
    sessions = read_sessions(connection, dict.fromkeys(ids, 0))
    turns = {turn.id: turn for session in sessions.values() for turn in session}
    replies: dict[str, list[ExtractorReply]] = {id_: [] for id_ in ids}
    for row in read_extractions(connection, ids):
        excerpt = Excerpt(tuple(turns[id_] for id_ in row["turn_ids"]), row["first_new"])
        rows = Rows.model_validate_json(row["rows"])
        extraction = Extraction(rows, row["prompt_tokens"], row["completion_tokens"])
        reply = ExtractorReply(excerpt, row["extractor"], row["extractor_version"], extraction)
        replies[row["session_id"]].append(reply)
    return replies


def _session_record(outcome: Outcome) -> Record:
    read_to = outcome.job.excerpt.turns[-1].position + 1
    return {
        "id": outcome.job.session_id,
        "state": state_of(outcome),
        "reason": outcome.cause or " ".join(outcome.warnings) or None,
        "read_to": read_to,
        "extracted_to": read_to if outcome.reply else 0,
    }


def _reply_record(reply: ExtractorReply) -> Record:
    return {
        "session_id": reply.excerpt.turns[0].session_id,
        "turn_ids": [turn.id for turn in reply.excerpt.turns],
        "first_new": reply.excerpt.first_new,
        "extractor": reply.extractor,
        "extractor_version": reply.version,
        "rows": reply.extraction.rows.model_dump_json(),
        "prompt_tokens": reply.extraction.prompt_tokens,
        "completion_tokens": reply.extraction.completion_tokens,
    }


def _rejections(session_id: str, derived: Derived) -> list[Record]:
    return [
        {
            "session_id": session_id,
            "extractor": extractor,
            "row": rejection.row.model_dump_json(),
            "reason": rejection.reason,
            "detail": rejection.detail,
            "unsupported": rejection.unsupported,
        }
        for extractor, rejection in derived.rejections
    ]
