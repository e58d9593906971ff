-- The words of its turn just before a mention's quote, since unpacking many turns is slow.
ALTER TABLE mentions ADD COLUMN lead_in VARCHAR DEFAULT '';
UPDATE mentions SET lead_in = turns.text[greatest(1, quote_start - 119):quote_start]
FROM turns WHERE turns.id = turn_id AND quote_start > 0;
