-- How a named model found one mention to bear on another. A mention's id is a hash of its passage
-- and its words. One that was judged has a row with no other, whatever else it has.
CREATE TABLE verdicts (
    mention_id VARCHAR NOT NULL, turn_id VARCHAR NOT NULL,
    other_id VARCHAR, other_turn_id VARCHAR, relation VARCHAR, model VARCHAR NOT NULL
);
