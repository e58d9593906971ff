"""The record's tables. A migration's place in the list is the format version that it makes."""

from collections.abc import Callable

from duckdb import DuckDBPyConnection as Connection

from yester.errors import StoreError
from yester.store.meta import read_meta, write_meta


def _001_record(connection: Connection) -> None:
    # No keys or indexes: they cost disk and time on every open, and writers take turns anyway.
    connection.execute("""
        CREATE TABLE sessions (
            id VARCHAR NOT NULL, format VARCHAR NOT NULL, own_id VARCHAR NOT NULL,
            state VARCHAR NOT NULL, reason VARCHAR,
            -- Positions below these are stored, extracted and in the index.
            stored_to INTEGER NOT NULL, extracted_to INTEGER NOT NULL, indexed_to INTEGER NOT NULL,
            -- Raised with each result, so that a run sees when another got there first.
            revision INTEGER NOT NULL
        );
        CREATE TABLE turns (
            id VARCHAR NOT NULL, session_id VARCHAR NOT NULL, position INTEGER NOT NULL,
            role VARCHAR NOT NULL, name VARCHAR, said_at TIMESTAMPTZ,
            text VARCHAR NOT NULL USING COMPRESSION zstd,
            -- The source gave a time with no offset, which a change of zone must reread.
            wall_time TIMESTAMP
        );
        CREATE TABLE extractions (
            session_id VARCHAR NOT NULL, turn_ids VARCHAR[] NOT NULL, first_new INTEGER NOT NULL,
            extractor VARCHAR NOT NULL, extractor_version VARCHAR NOT NULL,
            rows VARCHAR NOT NULL USING COMPRESSION zstd,
            prompt_tokens BIGINT NOT NULL, completion_tokens BIGINT NOT NULL
        );
        CREATE TABLE rejections (
            session_id VARCHAR NOT NULL, extractor VARCHAR NOT NULL, row VARCHAR NOT NULL,
            reason VARCHAR NOT NULL, detail VARCHAR NOT NULL, unsupported VARCHAR[] NOT NULL
        );
        CREATE TABLE runs (
            started_at TIMESTAMPTZ NOT NULL, finished_at TIMESTAMPTZ NOT NULL,
            command VARCHAR NOT NULL, extractor VARCHAR NOT NULL,
            prompt_tokens BIGINT NOT NULL, completion_tokens BIGINT NOT NULL,
            report VARCHAR NOT NULL
        );
        CREATE TABLE files (
            path_hash VARCHAR NOT NULL, mark VARCHAR NOT NULL, session_ids VARCHAR[] NOT NULL
        );
        -- Salted hashes of the sessions and turns that must not be imported again.
        CREATE TABLE forgotten (hash VARCHAR NOT NULL);
    """)


MIGRATIONS: list[Callable[[Connection], None]] = [_001_record]


def format_version(connection: Connection) -> int:
    """Refuses a format that this release does not know."""
    version = int(read_meta(connection).get("format", 0))
    if version > len(MIGRATIONS):
        raise StoreError(
            f"This space has format {version}, and this yester reads up to {len(MIGRATIONS)}. "
            "Upgrade yester; the space was not changed."
        )
    return version


def migrate(connection: Connection) -> None:
    """Runs inside the caller's transaction, so it is all or nothing."""
    for migration in MIGRATIONS[format_version(connection) :]:
        migration(connection)
    write_meta(connection, format=str(len(MIGRATIONS)))
