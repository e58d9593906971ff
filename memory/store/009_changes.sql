-- Rises with each merge that touches the mention, so that a reader can load only what is new to it.
ALTER TABLE mentions ADD COLUMN changed BIGINT DEFAULT 0;

-- Entries for a table of the index, which wait here until there are enough to be worth a write.
CREATE TABLE backlog (name VARCHAR NOT NULL, id VARCHAR NOT NULL, vector BLOB);
