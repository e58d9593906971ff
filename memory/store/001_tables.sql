-- No keys or indexes: they cost disk and time on every open, and writers take turns anyway.

-- The record.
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
-- A correction belongs to a passage. Its words only tell apart rows that share the passage.
CREATE TABLE corrections (
    turn_id VARCHAR NOT NULL, quote_start INTEGER NOT NULL, quote_end INTEGER NOT NULL,
    type VARCHAR NOT NULL, words VARCHAR NOT NULL, retracted BOOLEAN NOT NULL, status VARCHAR,
    first_day DATE, last_day DATE, made_at TIMESTAMPTZ NOT NULL
);

-- What is derived from the record.
CREATE TABLE mentions (
    id VARCHAR, type VARCHAR, row_id VARCHAR,
    turn_id VARCHAR, session_id VARCHAR, position INTEGER, speaker VARCHAR, role VARCHAR,
    said_at TIMESTAMPTZ, said_on DATE, quote VARCHAR, quote_start INTEGER, quote_end INTEGER,
    subject VARCHAR, predicate VARCHAR, attribute VARCHAR, kind VARCHAR, status VARCHAR,
    time_phrase VARCHAR, first_day DATE, last_day DATE, best_day DATE, precision VARCHAR,
    dated VARCHAR, ongoing BOOLEAN, date_order_assumed BOOLEAN, pinned BOOLEAN,
    extractor VARCHAR, extractor_version VARCHAR,
    -- What is embedded, and the stems that the `about` filter looks in.
    text VARCHAR, stems VARCHAR,
    -- The order of saying, the keys under which neighbours find it, and what merging compares.
    moment BIGINT, place BIGINT, keys INTEGER[], seeks BOOLEAN, looks_ahead BOOLEAN,
    telling VARCHAR,
    -- What it retells and is dated against, and the key under which each was found.
    thread VARCHAR, parent_id VARCHAR, parent_key INTEGER, anchor_id VARCHAR, anchor_key INTEGER
);
CREATE TABLE events (
    id VARCHAR, subject VARCHAR, predicate VARCHAR, status VARCHAR,
    first_day DATE, last_day DATE, best_day DATE, precision VARCHAR, dated VARCHAR,
    time_phrase VARCHAR, ongoing BOOLEAN, date_order_assumed BOOLEAN,
    said_at TIMESTAMPTZ, mention_id VARCHAR, thread VARCHAR
);
CREATE TABLE facts (
    id VARCHAR, subject VARCHAR, attribute VARCHAR, value VARCHAR, kind VARCHAR,
    first_day DATE, last_day DATE, dated VARCHAR, superseded BOOLEAN, thread VARCHAR
);
