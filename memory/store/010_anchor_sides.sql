-- Which end of its anchor a mention counts from, if a model said so.
ALTER TABLE mentions ADD COLUMN anchor_side VARCHAR;
