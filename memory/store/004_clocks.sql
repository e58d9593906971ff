-- The earliest and the latest time of day; how many things, and how many times, with NULL where
-- the words leave that open; and the days on which a recurring event fell.
ALTER TABLE mentions ADD COLUMN first_time TIME;
ALTER TABLE mentions ADD COLUMN last_time TIME;
ALTER TABLE mentions ADD COLUMN things INTEGER DEFAULT 1;
ALTER TABLE mentions ADD COLUMN times INTEGER DEFAULT 1;
ALTER TABLE mentions ADD COLUMN days DATE[];
ALTER TABLE events ADD COLUMN first_time TIME;
ALTER TABLE events ADD COLUMN last_time TIME;
ALTER TABLE events ADD COLUMN things INTEGER DEFAULT 1;
ALTER TABLE events ADD COLUMN times INTEGER DEFAULT 1;
ALTER TABLE events ADD COLUMN days DATE[];

-- In seconds, where the source's stamp had an offset other than UTC: the speaker's own clock.
ALTER TABLE turns ADD COLUMN utc_offset INTEGER;
ALTER TABLE events ADD COLUMN utc_offset INTEGER;
