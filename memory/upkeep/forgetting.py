"""Takes turns out of the record, with everything that was made from them."""

from collections import defaultdict
from functools import partial

from duckdb import DuckDBPyConnection as Connection

from yester.errors import YesterError
from yester.ingest import metadata
from yester.ingest.batching.tickets import batches_out
from yester.ingest.extracting import batches, reply_cache
from yester.ingest.rebuilding import rederive
from yester.ingest.rehearsing import write_embedding
from yester.ingest.tally import Tally
from yester.ingest.tombstones import bury, bury_name, bury_session
from yester.ingest.writing import read_replies, store_replies
from yester.models.embedding import Embedder
from yester.resources import Resources
from yester.store import Space, erasing
from yester.store.forgotten import mark_forgotten
from yester.store.health import ask_for_scrub
from yester.store.projects import label_sessions
from yester.store.sessions import all_sessions, find_sessions
from yester.store.turns import read_turns
from yester.upkeep.discarding import discard, is_unreadable
from yester.upkeep.models import GONE_FOLDER, Forgotten
from yester.upkeep.phrases import SoughtWords
from yester.upkeep.pruning import without
from yester.upkeep.scrubbing import settle
from yester.upkeep.selection import Request, chosen_turns, described
from yester.upkeep.status import DAMAGE


def forget(resources: Resources, request: Request, dry_run: bool) -> Forgotten:
    try:
        return _from_the_record(resources, request, dry_run)
    except DAMAGE:
        if request.everything and is_unreadable(resources.space):
            return discard(resources.space, dry_run)
        raise


def _from_the_record(resources: Resources, request: Request, dry_run: bool) -> Forgotten:
    if dry_run:
        with resources.space.reading() as connection:
            return described(connection, request, chosen_turns(connection, request))
    try:
        return _carry_out(resources.space, resources.embedder, request)
    finally:
        resources.space.drop_cache()


def _carry_out(space: Space, embedder: Embedder, request: Request) -> Forgotten:
    """One transaction, which leaves a mark by which `settle` then cleans the files."""
    if not request.everything:
        space.verifier.load()
    forgotten = write_embedding(space, embedder, partial(_forget, space, request))
    forgotten.unreached += batches_out(space)
    missed = settle(space, embedder)
    forgotten.unreached += [fault or GONE_FOLDER.format(folder) for folder, fault in missed.items()]
    if any(missed.values()):
        raise YesterError(
            f"The stores have forgotten it, but notes may still hold it. "
            f"{' '.join(forgotten.unreached)} Mend that, and run the command again."
        )
    if request.everything:
        space.erase()
    return forgotten


def _forget(
    space: Space, request: Request, connection: Connection, embedder: Embedder
) -> Forgotten:
    turns = chosen_turns(connection, request)
    forgotten = described(connection, request, turns).model_copy(update={"sample": []})
    gone: dict[str, list[str]] = defaultdict(list)
    for turn_id, session_id in turns.items():
        gone[session_id].append(turn_id)
    touched = set(gone)
    if request.phrase:
        touched |= erasing.sessions_extracted_with(connection, request.phrase.is_in_json)
    _drop_cached_replies(space, request, touched)
    for ids in batches({id_: len(gone[id_]) for id_ in sorted(touched)}):
        turn_ids = [turn_id for id_ in ids for turn_id in gone[id_]]
        _bury(connection, request, ids, turn_ids)
        if not request.everything:
            _prune(connection, ids, turn_ids, request.phrase)
            rederive(space, connection, embedder, ids, Tally())
    if request.phrase:
        _scrub_names(connection, request.phrase)
        for ids in batches(dict.fromkeys(_scrub_labels(connection, request.phrase), 1)):
            rederive(space, connection, embedder, ids, Tally())
    if request.name:
        mark_forgotten(connection, [request.name])
    if request.everything:
        erasing.delete_everything(connection)
    erasing.delete_empty_sessions(connection)
    ask_for_scrub(connection)
    return forgotten


def _bury(connection: Connection, request: Request, ids: list[str], turn_ids: list[str]) -> None:
    sessions = {session.id: session for session in find_sessions(connection, ids)}
    turns = read_turns(connection, turn_ids)
    phrase = request.phrase
    sought = {turn.id for turn in turns if phrase and phrase.is_in(turn.text)}
    bury(connection, sessions, turns, sought)
    if request.session or request.project:
        for id_, last in {turn.session_id: turn for turn in turns}.items():
            bury_session(connection, sessions[id_], last)


def _prune(
    connection: Connection, ids: list[str], turn_ids: list[str], phrase: SoughtWords | None
) -> None:
    stored = (reply for replies in read_replies(connection, ids).values() for reply in replies)
    gone = set(turn_ids)
    store_replies(connection, [each for r in stored if (each := without(r, gone, phrase))], ids)
    erasing.delete_turns(connection, turn_ids, ids)


def _scrub_names(connection: Connection, phrase: SoughtWords) -> None:
    for session in all_sessions(connection):
        if phrase.is_in(session.name):
            bury_name(connection, session)
            erasing.rename_session(connection, session.id, session.id, session.id)
    erasing.clear_correction_words(connection, phrase.is_in)
    erasing.clear_run_reasons(connection, phrase.is_in)


def _scrub_labels(connection: Connection, phrase: SoughtWords) -> list[str]:
    """Return the sessions that lose their project."""
    changed, unfiled = [], []
    for session in all_sessions(connection):
        project = None if phrase.is_in(session.project or "") else session.project
        left = metadata.without(session.metadata, phrase.is_in_json)
        if (project, left) != (session.project, session.metadata):
            changed.append({"id": session.id, "project": project, "metadata": left})
        if project != session.project:
            unfiled.append(session.id)
    label_sessions(connection, changed)
    return unfiled


def _drop_cached_replies(space: Space, request: Request, sessions: set[str]) -> None:
    cache = reply_cache(space)
    if request.everything:
        cache.clear()
        return
    for id_ in sessions:
        cache.forget(id_)
    if request.phrase:
        cache.forget_matching(request.phrase.is_in_json)
