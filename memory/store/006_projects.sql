-- A session's metadata is a JSON object.
ALTER TABLE sessions ADD COLUMN project VARCHAR;
ALTER TABLE sessions ADD COLUMN metadata VARCHAR;

-- Where a mention was told, and where it holds: there too, unless it is a fact about the person.
ALTER TABLE mentions ADD COLUMN project VARCHAR;
ALTER TABLE mentions ADD COLUMN holds_in VARCHAR;
ALTER TABLE events ADD COLUMN project VARCHAR;
ALTER TABLE facts ADD COLUMN project VARCHAR;
