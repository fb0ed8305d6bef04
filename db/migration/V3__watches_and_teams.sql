-- Format version 3. Each section below stands alone, and says what it adds or changes.

-- The end of an entity ---------------------------------------------------------------------------

ALTER TABLE events
  ADD collected   boolean,
  ADD ends_entity boolean;
COMMENT ON COLUMN events.collected IS 'True if its data is a list of the window''s events.';
COMMENT ON COLUMN events.ends_entity IS 'True if it ends its entity, as a deletion does.';
