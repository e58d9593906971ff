-- Mentions are linked by the verifier. The stored rows keep answering until a run remakes them.
CREATE TABLE linked_mentions AS SELECT
    * EXCLUDE (keys, seeks, looks_ahead, telling, parent_key, anchor_key),
    coalesce(telling ->> 0, 'past') AS tense,
    coalesce((telling ->> 1)::BOOLEAN, false) AS revises,
    -- The words for the event that it is dated against, and its status and date before a pin.
    NULL::VARCHAR AS anchor,
    nullif(telling ->> 4, 'null') AS unpinned,
    -- Facts of one family are values of one attribute.
    thread AS family,
    -- How it bears on its parent, the fact that it replaces or ends, and events that it is not.
    NULL::VARCHAR AS bearing,
    NULL::VARCHAR AS replaced_id,
    '' AS unlike_ids,
    -- How alike a newcomer must be to become its neighbour, and a hash of what was weighed.
    0 AS reach,
    '' AS weighed
FROM mentions;
DROP TABLE mentions;
ALTER TABLE linked_mentions RENAME TO mentions;
ALTER TABLE events DROP COLUMN thread;
