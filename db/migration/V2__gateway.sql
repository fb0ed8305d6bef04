-- Nodes ------------------------------------------------------------------------------------------

-- With no default for these, a node of version 1 cannot renew its heartbeat.
ALTER TABLE nodes
  ADD host          text NOT NULL DEFAULT '',
  ADD configuration json NOT NULL DEFAULT '{}',
  ADD started_at    timestamptz NOT NULL DEFAULT now();
ALTER TABLE nodes ALTER configuration DROP DEFAULT;
COMMENT ON COLUMN nodes.configuration IS 'A short hash of each source and sink that the node runs.';

CREATE TABLE leases (
  job    text PRIMARY KEY,
  holder uuid,
  epoch  bigint NOT NULL DEFAULT 0
);
COMMENT ON TABLE leases IS 'Which node runs each sink and fetching source, for as long as its heartbeat lasts.';
COMMENT ON COLUMN leases.epoch IS 'Rises with each new holder, so that a former one can commit nothing.';

CREATE FUNCTION require(condition boolean) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
  IF condition IS NOT TRUE THEN
    RAISE serialization_failure USING MESSAGE = 'the rows have changed meanwhile';
  END IF;
END $$;
COMMENT ON FUNCTION require IS 'Rolls back a write that was worked out from rows that have since changed.';

-- Windows ----------------------------------------------------------------------------------------

ALTER TABLE pending_events
  ADD serial bigint NOT NULL DEFAULT 0,
  ADD pauses boolean NOT NULL DEFAULT false;
COMMENT ON COLUMN pending_events.serial IS 'Tells this window from the key''s others. Its own id is id with the last 64 bits XOR this.';
COMMENT ON COLUMN pending_events.pauses IS 'Whether an outage stops its clock: it is on a value, or in event time.';
COMMENT ON COLUMN pending_parts.window_id IS 'The window''s own id.';

UPDATE pending_events SET pauses = true
WHERE policy_id IN (
  SELECT id FROM policies WHERE settings LIKE '%"time":"event"%' OR settings NOT LIKE '%,"value":null,%');
CREATE INDEX pending_events_pausing ON pending_events (policy_id) WHERE pauses;

ALTER TABLE pending_parts ADD unique_value text;
COMMENT ON COLUMN pending_parts.unique_value IS 'What the rule''s unique_by gave. Of equal ones the last is released, in the place of the first.';

CREATE TABLE quarantined_windows (
  window_id      uuid PRIMARY KEY,
  quarantined_at timestamptz NOT NULL,
  reason         text NOT NULL,
  LIKE pending_events
);
COMMENT ON TABLE quarantined_windows IS 'Windows that could not be closed, whole, until they are retried or discarded. Their parts stay in pending_parts.';

ALTER TABLE sources
  ADD rules        text,
  ADD rules_node   uuid,
  ADD edited_at    timestamptz,
  ADD edited_until timestamptz;
COMMENT ON COLUMN sources.rules IS 'The rules in force, which every node applies, whatever its own file says.';
COMMENT ON COLUMN sources.rules_node IS 'The node that put them in force. Once it is gone, a node with others may.';
COMMENT ON COLUMN sources.edited_until IS 'Until then, windows from before edited_at may be open.';

ALTER TABLE gateway
  ADD era      bigint NOT NULL DEFAULT 0,
  ADD erasures bigint NOT NULL DEFAULT 0;
COMMENT ON COLUMN gateway.erasures IS 'Rises with each erasure, so that nodes drop the events that they have in memory.';
COMMENT ON COLUMN gateway.era IS 'Rises when rules, deadlines or windows change wholesale, so that nodes drop what they have cached.';

-- History ----------------------------------------------------------------------------------------
-- It hangs on rows that are written anyway: a seen id names its window, and so does the event that
-- the window releases. Only what leaves no other row gets one in fates.

ALTER TABLE gateway ADD history_after bigint NOT NULL DEFAULT 0;
UPDATE gateway SET history_after = greatest((SELECT max(id) FROM events), trimmed_through);
COMMENT ON COLUMN gateway.history_after IS 'Events up to this id were released before history was kept.';

ALTER TABLE events
  ADD rule         text,
  ADD closed_by    text,
  ADD window_id    uuid,
  ADD window_count bigint,
  ADD opened_at    timestamptz;
CREATE INDEX events_window ON events (window_id) WHERE window_count > 1 OR closed_by = 'opened';
COMMENT ON COLUMN events.rule IS 'The rule that released it, if any.';
COMMENT ON COLUMN events.closed_by IS 'What made that rule release it.';
COMMENT ON COLUMN events.window_id IS 'Its window. That of a lone event is found by event_id instead.';
COMMENT ON COLUMN events.window_count IS 'How many events the window had taken.';
COMMENT ON COLUMN events.opened_at IS 'The window''s first_seen_at.';

ALTER TABLE seen_ids
  ADD plain_id  uuid,
  ADD outcome   text,
  ADD rule      text,
  ADD window_id uuid,
  ADD resent    integer NOT NULL DEFAULT 0;
CREATE INDEX seen_ids_plain ON seen_ids (plain_id) WHERE plain_id IS NOT NULL;
COMMENT ON TABLE seen_ids IS 'A hash of each event id that was accepted, and what became of its event on arrival.';
COMMENT ON COLUMN seen_ids.plain_id IS 'The hash of source and event_id alone, where id has more in it.';
COMMENT ON COLUMN seen_ids.outcome IS 'passed, held, repeat, late or dropped. Null if it came before history was kept.';
COMMENT ON COLUMN seen_ids.rule IS 'The rule that found it a repeat or late. That of a held event is its window''s.';
COMMENT ON COLUMN seen_ids.resent IS 'How often it came again as a duplicate.';

CREATE TABLE fates (
  at        timestamptz NOT NULL,
  count     bigint NOT NULL,
  fate      text NOT NULL,
  source    text NOT NULL,
  rule      text,
  entity_id text,
  window_id uuid,
  opened_at timestamptz
);
CREATE INDEX fates_age ON fates (at);
CREATE INDEX fates_entity ON fates ((left(entity_id, 100) COLLATE "C"), at) WHERE entity_id IS NOT NULL;
CREATE INDEX fates_window ON fates (window_id) WHERE window_id IS NOT NULL AND fate <> 'held';
COMMENT ON TABLE fates IS 'What happened to events without an event being released for it.';
COMMENT ON COLUMN fates.fate IS 'repeat, late or dropped: count events of the entity. held: count events of the entity joined a window whose key is not the entity. reverted, cancelled or folded (under emit: first): a window of count events ended.';

CREATE INDEX rejected_events_entity ON rejected_events ((left(entity_id, 100) COLLATE "C"));
CREATE INDEX rejected_events_event_id ON rejected_events ((left(event_id, 100) COLLATE "C"));

ALTER TABLE activity ADD rejected bigint NOT NULL DEFAULT 0;

-- Turns ------------------------------------------------------------------------------------------

CREATE FUNCTION gateway_now() RETURNS timestamptz LANGUAGE sql AS 'SELECT clock_timestamp()';
COMMENT ON FUNCTION gateway_now IS 'The clock that windows and heartbeats go by.';

-- Whatever changes windows or appends events holds this lock, of which each schema has its own.
CREATE FUNCTION lock_turn() RETURNS void LANGUAGE sql AS $$
  SELECT pg_advisory_xact_lock(1819634796, 'gateway'::regclass::int) -- "lull"
$$;

-- Takes the lock for a turn that was worked out in this era, and by an estimate of the clock. Each
-- statement in here has a snapshot of its own, so what is read after the lock is current.
CREATE FUNCTION take_turn(known_era bigint, estimate timestamptz) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
  PERFORM lock_turn();
  PERFORM require(era = known_era AND gateway_now() BETWEEN estimate AND estimate + '5s') FROM gateway;
END $$;

-- A node of version 1 calls this before any write, and answers 503 to this error.
DROP FUNCTION take_turn();
DROP SEQUENCE turns;
CREATE FUNCTION take_turn() RETURNS void LANGUAGE plpgsql AS $$
BEGIN
  RAISE object_not_in_prerequisite_state USING MESSAGE = 'a newer Lull has upgraded this database';
END $$;
