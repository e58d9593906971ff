-- Rises with each merge that touches the mention, so that a reader can load only what is new to it.
ALTER TABLE mentions ADD COLUMN changed BIGINT DEFAULT 0;

-- Entries for a table of the index, which wait here until there are enough to be worth a write.
CREATE TABLE backlog (name VARCHAR NOT NULL, id VARCHAR NOT NULL, vector BLOB);

-- By these a text is found again with no need to unpack any. One that was redacted has the key 0.
CREATE MACRO bare(text) AS trim(text, E' \t\r\n');
CREATE MACRO text_key(text) AS if(contains(text, '[REDACTED]'), 0, md5_number_lower(bare(text)));
CREATE MACRO text_length(text) AS length(bare(text));
ALTER TABLE turns ADD COLUMN text_key UBIGINT;
ALTER TABLE turns ADD COLUMN text_length INTEGER;
UPDATE turns SET text_key = text_key(text), text_length = text_length(text);
