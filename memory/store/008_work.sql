-- The kind of work that a turn records, if nobody said it.
ALTER TABLE turns ADD COLUMN work VARCHAR;
