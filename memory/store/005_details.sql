-- A row's time fields as the one English phrase that the date grammar read.
ALTER TABLE mentions ADD COLUMN time_words VARCHAR;
ALTER TABLE events ADD COLUMN time_words VARCHAR;

-- That a telling says its value no longer holds, and why a decision was made.
ALTER TABLE mentions ADD COLUMN ended BOOLEAN;
ALTER TABLE mentions ADD COLUMN reason VARCHAR;
ALTER TABLE facts ADD COLUMN reason VARCHAR;
