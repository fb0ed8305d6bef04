-- Waits for a turn that a node of version 1 may be in.
SELECT pg_advisory_xact_lock(1819634796);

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

-- lz4 compresses a large payload several times faster, and that happens under the lock.
DO $$
BEGIN
  ALTER TABLE pending_events ALTER data SET COMPRESSION lz4;
  ALTER TABLE pending_parts ALTER data SET COMPRESSION lz4;
  ALTER TABLE events ALTER data SET COMPRESSION lz4;
EXCEPTION WHEN feature_not_supported THEN
  NULL;
END $$;

-- History ----------------------------------------------------------------------------------------
-- It hangs on rows that are written anyway: a seen id names its window, and so does the event that
-- the window releases. Only what leaves no other row gets one in fates.

ALTER TABLE gateway
  ADD history_after  bigint NOT NULL DEFAULT 0,
  ADD set_back_after bigint[] NOT NULL DEFAULT '{}';
COMMENT ON COLUMN gateway.set_back_after IS 'The last event id before each time that the clock was set back. Between these, times rise with ids.';
UPDATE gateway SET history_after = greatest((SELECT max(id) FROM events), trimmed_through);
COMMENT ON COLUMN gateway.history_after IS 'Events up to this id were released before history was kept.';

ALTER TABLE events
  ADD rule         text,
  ADD closed_by    text,
  ADD window_id    uuid,
  ADD window_count bigint,
  ADD opened_at    timestamptz,
  ADD merged       boolean;
CREATE INDEX events_window ON events (window_id) WHERE window_count > 1 OR closed_by = 'opened';
-- For an erasure, which must find the events that collect others.
CREATE INDEX events_collected ON events (source, id) WHERE strpos(meta::text, '"items":') > 0;
COMMENT ON COLUMN events.rule IS 'The rule that released it, if any.';
COMMENT ON COLUMN events.closed_by IS 'What made that rule release it.';
COMMENT ON COLUMN events.window_id IS 'Its window. That of a lone event is found by event_id instead.';
COMMENT ON COLUMN events.window_count IS 'How many events the window had taken.';
COMMENT ON COLUMN events.merged IS 'True if its data is a merge of the window''s events.';
COMMENT ON COLUMN events.opened_at IS 'The window''s first_seen_at.';

-- Filled in the background, so that neither an upgrade nor a turn waits for it.
CREATE TABLE event_summaries (
  block       bigint NOT NULL,
  source      text NOT NULL,
  event_types text[]
);
CREATE INDEX event_summaries_block ON event_summaries (block);
ALTER TABLE gateway ADD summarized_below bigint NOT NULL DEFAULT 0;
COMMENT ON TABLE event_summaries IS 'The sources and types that each block of events may have, by which a search passes over the others.';
COMMENT ON COLUMN event_summaries.block IS 'The id of each of its events, divided by 10,000.';
COMMENT ON COLUMN event_summaries.event_types IS 'Null means any.';
COMMENT ON COLUMN gateway.summarized_below IS 'The events with lower ids are in event_summaries.';

ALTER TABLE seen_ids
  ADD plain_id  uuid,
  ADD outcome   text,
  ADD rule      text,
  ADD window_id uuid,
  ADD resent    integer NOT NULL DEFAULT 0;
CREATE INDEX seen_ids_plain ON seen_ids (plain_id) WHERE plain_id IS NOT NULL;
COMMENT ON TABLE seen_ids IS 'A hash of each event id that was accepted, and what became of its event on arrival.';
COMMENT ON COLUMN seen_ids.plain_id IS 'The hash of source and event_id alone, where id has more in it.';
COMMENT ON COLUMN seen_ids.outcome IS 'passed, held, repeat, late, dropped or erased. Null if it came before history was kept.';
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

-- Deliveries -------------------------------------------------------------------------------------

ALTER TABLE sinks
   DROP COLUMN holder, DROP COLUMN epoch, DROP COLUMN filter_node, DROP COLUMN filter_after,
  ADD COLUMN version       bigint NOT NULL DEFAULT 0,
  ADD COLUMN clock         timestamptz NOT NULL DEFAULT now(),
  ADD COLUMN failing_since timestamptz;
COMMENT ON TABLE sinks IS 'Each sink that has a backlog. Whoever changes its deliveries locks its row.';
COMMENT ON COLUMN sinks.filter IS 'The filter that was configured last, in words.';
COMMENT ON COLUMN sinks.version IS 'Rises with each change that the node which delivers must read before it goes on, and with each new holder of the lease.';
COMMENT ON COLUMN sinks.clock IS 'The time of the last round. It is the database''s, but never steps back; due times go by it.';
COMMENT ON COLUMN sinks.failing_since IS 'The first failed attempt since the last delivery.';

CREATE TABLE sink_filters (
  id      bigint PRIMARY KEY GENERATED ALWAYS AS IDENTITY,
  sink_id integer NOT NULL,
  node    uuid NOT NULL,
  after   bigint NOT NULL,
  through bigint,
  filter  json NOT NULL
);
CREATE INDEX sink_filters_sink ON sink_filters (sink_id, id);
CREATE INDEX sink_filters_open ON sink_filters (node) WHERE through IS NULL;
COMMENT ON TABLE sink_filters IS 'The filter that each node had for each sink. A sink takes an event if any filter that covers its id does.';
COMMENT ON COLUMN sink_filters.through IS 'The last event that it covers; null while it is in force.';

DROP INDEX deliveries_due;
ALTER TABLE deliveries
  ADD COLUMN flow       integer NOT NULL DEFAULT 0,
  ADD COLUMN size       integer NOT NULL DEFAULT 0,
  ADD COLUMN list_limit integer;
UPDATE deliveries d
SET size = e.size,
    flow = CASE WHEN attempts > 0 THEN 0 WHEN requeued_at IS NOT NULL THEN -1 ELSE e.source_id END,
    list_limit = CASE WHEN attempts > 0 THEN 1 END
FROM events e WHERE e.id = d.event;
ALTER TABLE deliveries ALTER COLUMN flow DROP DEFAULT, ALTER COLUMN size DROP DEFAULT;
CREATE INDEX deliveries_due ON deliveries (sink_id, flow, due_at, event) WHERE due_at IS NOT NULL;
COMMENT ON COLUMN deliveries.attempts IS 'The failed attempts that count against the event.';
COMMENT ON COLUMN deliveries.flow IS 'Flows take turns: each source by its id, replays as -1, and retries as 0.';
COMMENT ON COLUMN deliveries.size IS 'Its event''s, so that a read can be bounded before it touches a payload.';
COMMENT ON COLUMN deliveries.list_limit IS 'The longest list that it may go in, since a longer one failed.';

-- A row for each delivery would cost as much as the queue itself.
CREATE TABLE delivery_history (
  bucket  bigint NOT NULL,
  at      timestamptz,
  sink_id integer NOT NULL,
  outcome text NOT NULL,
  events  bigint[] NOT NULL
);
INSERT INTO delivery_history
SELECT event >> 8, NULL, sink_id, reason, array_agg(event) FROM skipped_deliveries GROUP BY 1, 3, 4;
DROP TABLE skipped_deliveries;
CREATE INDEX delivery_history_bucket ON delivery_history (bucket);
CREATE INDEX delivery_history_recent ON delivery_history (sink_id, at) WHERE at IS NOT NULL;
COMMENT ON TABLE delivery_history IS 'How deliveries ended, with one row for those that ended together.';
COMMENT ON COLUMN delivery_history.bucket IS 'The id of each of its events, divided by 256.';
COMMENT ON COLUMN delivery_history.at IS 'Null where version 1 kept no time.';
COMMENT ON COLUMN delivery_history.outcome IS 'delivered, superseded, expired, dead, discarded or not_matched.';

CREATE TABLE failed_attempts (
  event   bigint NOT NULL,
  at      timestamptz NOT NULL,
  sink_id integer NOT NULL,
  millis  integer NOT NULL,
  status  integer,
  reason  text NOT NULL,
  answer  text NOT NULL,
  PRIMARY KEY (event, sink_id, at)
) WITH (autovacuum_vacuum_scale_factor = 0.05, vacuum_truncate = false);
CREATE INDEX failed_attempts_recent ON failed_attempts (sink_id, at);
COMMENT ON TABLE failed_attempts IS 'The last ten failed attempts of each event at each sink.';
COMMENT ON COLUMN failed_attempts.answer IS 'The start of the receiver''s answer. Empty for a list, whose answer may quote other events.';

-- Each source's last 100 requests that were answered with an error. No row holds a credential.
CREATE TABLE refused_requests (
  id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  at timestamptz NOT NULL,
  -- Empty for a request to a source that does not exist.
  source text NOT NULL,
  method text NOT NULL,
  status smallint NOT NULL,
  reason text NOT NULL,
  -- The start of the body, if the credential was good and the source keeps nothing private.
  body text
);

CREATE INDEX refused_requests_by_source ON refused_requests (source, at, id);

-- Sources that fetch ------------------------------------------------------------------------------

CREATE TABLE fetchers (
  id              integer PRIMARY KEY GENERATED ALWAYS AS IDENTITY,
  source          text NOT NULL UNIQUE,
  public_id       uuid NOT NULL DEFAULT gen_random_uuid(),
  session         bigint NOT NULL DEFAULT 0,
  node            uuid,
  type            text,
  settings        text,
  origin          uuid,
  cursor          json NOT NULL DEFAULT 'null',
  resets          bigint NOT NULL DEFAULT 0,
  polls_asked     bigint NOT NULL DEFAULT 0,
  polls_served    bigint NOT NULL DEFAULT 0,
  state           text NOT NULL DEFAULT 'starting',
  next_at         timestamptz,
  pause_millis    bigint NOT NULL DEFAULT 0,
  last_success_at timestamptz,
  failing_since   timestamptz,
  error           text,
  advice          text
) WITH (fillfactor = 30);
COMMENT ON TABLE fetchers IS 'Where each source that fetches stands. Change it through the admin API only.';
COMMENT ON COLUMN fetchers.public_id IS 'Names the source to others, as in an MQTT client id. A reset keeps it.';
COMMENT ON COLUMN fetchers.session IS 'Rises whenever the state is read to start from, or reset. Only the latest reader can write, so a commit in doubt cannot land later.';
COMMENT ON COLUMN fetchers.node IS 'The node of the latest session.';
COMMENT ON COLUMN fetchers.settings IS 'A digest of the settings. Other settings are tried at once, whatever the schedule.';
COMMENT ON COLUMN fetchers.origin IS 'A digest of the address or account that the cursor and snapshots are about.';
COMMENT ON COLUMN fetchers.polls_asked IS 'Counts requests to poll now, from any node. One is open while it is above polls_served.';
COMMENT ON COLUMN fetchers.pause_millis IS 'The longest that a new holder waits for next_at, even if the clock has stepped back. Nothing for a plain backoff.';

CREATE TABLE snapshots (
  fetcher_id integer NOT NULL,
  key        text COLLATE "C" NOT NULL,
  entity     uuid,
  value      json NOT NULL,
  PRIMARY KEY (fetcher_id, key)
) WITH (fillfactor = 80);
CREATE INDEX snapshots_entity ON snapshots (fetcher_id, entity) WHERE entity IS NOT NULL;
COMMENT ON TABLE snapshots IS 'What a source last saw of each thing, to tell what has changed. Written in the transaction of its events.';
COMMENT ON COLUMN snapshots.entity IS 'A hash of the entity whose erasure removes the row.';

CREATE TABLE fetch_warnings (
  fetcher_id integer NOT NULL,
  subject    uuid NOT NULL,
  at         timestamptz NOT NULL,
  what       text NOT NULL,
  advice     text NOT NULL,
  PRIMARY KEY (fetcher_id, subject)
);
COMMENT ON TABLE fetch_warnings IS 'What a source could not fetch, though it goes on. The newest hundred of a week are kept.';
COMMENT ON COLUMN fetch_warnings.subject IS 'A hash of what it is about, such as an entity.';

-- Turns ------------------------------------------------------------------------------------------

CREATE FUNCTION gateway_now() RETURNS timestamptz LANGUAGE sql AS 'SELECT clock_timestamp()';
COMMENT ON FUNCTION gateway_now IS 'The clock that windows and heartbeats go by.';

-- Whatever changes windows or appends events holds this lock, of which each schema has its own.
CREATE FUNCTION lock_turn() RETURNS void LANGUAGE sql AS $$
  SELECT pg_advisory_xact_lock(1819634796, 'gateway'::regclass::int) -- "lull"
$$;

-- Takes the lock for a turn that was worked out in this era, and by an estimate of the clock. Each
-- statement in here has a snapshot of its own, so what is read after the lock is current.
CREATE FUNCTION take_turn(known_era bigint, estimate timestamptz, shared boolean) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
  IF shared THEN
    PERFORM pg_advisory_xact_lock_shared(1819634796, 'gateway'::regclass::int);
  ELSE
    PERFORM lock_turn();
  END IF;
  PERFORM require(era = known_era AND gateway_now() BETWEEN estimate AND estimate + '5s') FROM gateway;
END $$;

-- A node of version 1 calls this before any write, and answers 503 to this error.
DROP FUNCTION take_turn();
DROP SEQUENCE turns;
CREATE FUNCTION take_turn() RETURNS void LANGUAGE plpgsql AS $$
BEGIN
  RAISE object_not_in_prerequisite_state USING MESSAGE = 'a newer Lull has upgraded this database';
END $$;
