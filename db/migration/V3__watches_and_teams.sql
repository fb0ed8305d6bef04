-- Format version 3. Each section below stands alone, and says what it adds or changes.

-- The end of an entity ---------------------------------------------------------------------------

ALTER TABLE events
  ADD collected   boolean,
  ADD ends_entity boolean;
COMMENT ON COLUMN events.collected IS 'True if it lists the window''s events, or summarizes them.';
COMMENT ON COLUMN events.ends_entity IS 'True if it ends its entity, as a deletion does.';

-- Restores and failovers -------------------------------------------------------------------------

CREATE TABLE incarnation (
  only_row          boolean PRIMARY KEY DEFAULT true CHECK (only_row),
  id                uuid NOT NULL,
  server_started_at timestamptz NOT NULL,
  timeline          bigint NOT NULL,
  table_oid         oid NOT NULL,
  written_by        xid NOT NULL
);
COMMENT ON TABLE incarnation IS 'One life of this database, which a restart, a failover or a restore ends. What a node has cached is true only within one.';
COMMENT ON COLUMN incarnation.timeline IS 'The server''s timeline, which a failover raises. 0 if the server does not tell.';
COMMENT ON COLUMN incarnation.written_by IS 'The transaction that wrote this row. Once a dump is restored, it differs from the row''s xmin, or table_oid from its tableoid.';

CREATE FUNCTION require_incarnation(known uuid) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
  IF NOT EXISTS (SELECT FROM incarnation WHERE only_row AND id = known AND xmin = written_by
                   AND tableoid = table_oid AND server_started_at = pg_postmaster_start_time()) THEN
    RAISE SQLSTATE '55L00' USING MESSAGE = 'it has been restarted, restored or replaced by a standby';
  END IF;
END $$;
COMMENT ON FUNCTION require_incarnation IS 'Every transaction of a node calls this first.';

CREATE TABLE database_changes (
  incarnation  uuid PRIMARY KEY,
  noticed_at   timestamptz NOT NULL,
  kind         text NOT NULL,
  intact_until timestamptz,
  lost_writes  boolean NOT NULL,
  skipped_ids  int8range NOT NULL
);
COMMENT ON TABLE database_changes IS 'Each restore and failover that a node has noticed, by the incarnation that it began.';
COMMENT ON COLUMN database_changes.intact_until IS 'The last heartbeat that the database still had.';
COMMENT ON COLUMN database_changes.lost_writes IS 'Whether a running node missed something that it had seen committed.';
COMMENT ON COLUMN database_changes.skipped_ids IS 'The event ids that were passed over, since lost events may have had them.';

CREATE FUNCTION ids_between(after bigint, through bigint) RETURNS bigint LANGUAGE sql STABLE AS $$
  SELECT greatest(0, through - after) - coalesce(sum(upper(skipped) - lower(skipped)), 0)
  FROM (SELECT skipped_ids * int8range(after, greatest(after, through), '(]') AS skipped FROM database_changes) overlap
$$;
COMMENT ON FUNCTION ids_between IS 'About how many events have ids above the first and up to the second.';

ALTER TABLE nodes ADD beats bigint NOT NULL DEFAULT 0;
COMMENT ON COLUMN nodes.beats IS 'Counts the node''s heartbeats, so that it can tell when the database has lost one.';

-- Writes -----------------------------------------------------------------------------------------

-- Waits for any write that a node of version 2 has under way.
SELECT lock_turn();

ALTER TABLE gateway RENAME era TO cache_epoch;
ALTER FUNCTION lock_turn() RENAME TO lock_writes;

-- Takes the write lock for a transaction that was planned in this cache epoch, and by an estimate of
-- the clock. Each statement in here has its own snapshot, so what is read after the lock is current.
CREATE FUNCTION begin_write(planned_epoch bigint, estimate timestamptz, mode text) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
  IF mode = 'exclusive' THEN
    PERFORM lock_writes();
  ELSE
    PERFORM pg_advisory_xact_lock_shared(1819634796, 'gateway'::regclass::int);
  END IF;
  IF mode = 'append' THEN
    PERFORM pg_advisory_xact_lock(1819634796, 'events'::regclass::int);
  END IF;
  PERFORM require(cache_epoch = planned_epoch AND gateway_now() BETWEEN estimate AND estimate + '5s') FROM gateway;
END $$;

-- A node of version 2 calls this before any write, and answers 503 to its error.
CREATE OR REPLACE FUNCTION take_turn(known_era bigint, estimate timestamptz, shared boolean) RETURNS void
LANGUAGE sql AS 'SELECT take_turn()';

ALTER TABLE sources ADD rules_version integer NOT NULL DEFAULT 2;
ALTER TABLE policies ADD version integer NOT NULL DEFAULT 2;
COMMENT ON COLUMN sources.rules_version IS 'The format of rules. A node that does not know it writes nothing, and asks to be upgraded.';
COMMENT ON COLUMN policies.version IS 'The format of settings, numbered as sources.rules_version is.';

-- A window is quarantined by position, so both tables get each column in the same order.
ALTER TABLE pending_events ADD quiet_micros bigint, ADD restarts integer NOT NULL DEFAULT 0;
ALTER TABLE quarantined_windows ADD quiet_micros bigint, ADD restarts integer NOT NULL DEFAULT 0;
COMMENT ON COLUMN pending_events.quiet_micros IS 'The length of the quiet period, if an event has set it.';
COMMENT ON COLUMN pending_events.restarts IS 'How many outages have started the window afresh.';

CREATE TABLE stuck_windows (
  id     uuid PRIMARY KEY,
  serial bigint NOT NULL,
  since  timestamptz NOT NULL,
  reason text NOT NULL
);
COMMENT ON TABLE stuck_windows IS 'Rows of pending_events that could be neither closed nor quarantined. A row here counts only while its window is open.';

CREATE FUNCTION readable(payload json) RETURNS json LANGUAGE plpgsql STABLE AS $$
BEGIN
  RETURN payload::text::json;
EXCEPTION WHEN internal_error THEN
  RETURN 'null';
END $$;
COMMENT ON FUNCTION readable IS 'A payload, or JSON''s null if its pages are damaged, so that one row does not fail a list.';

-- Queue classes and superseded dead letters -------------------------------------------------------

ALTER TABLE deliveries RENAME flow TO queue_class;
ALTER TABLE deliveries ADD retried boolean NOT NULL DEFAULT false;
COMMENT ON COLUMN deliveries.queue_class IS 'A sink shares its capacity between these: each source by its id, replays as -1, and retries as 0.';
COMMENT ON COLUMN deliveries.retried IS 'Whether it is a dead letter that was queued again, which a newer event may have superseded.';

-- Erasure ----------------------------------------------------------------------------------------

ALTER TABLE remembered_keys ADD entities text[];
COMMENT ON COLUMN remembered_keys.entities IS 'Whose events last had this key, once retention has removed that from fates. An erasure finds the key by it.';
COMMENT ON COLUMN fates.fate IS 'repeat, late or dropped: count events of the entity. held: count events of the entity joined a window whose key is not the entity. reverted, cancelled, erased or folded (under emit: first): a window of count events ended. erased_release: the event that it released was erased.';

-- The audit trail --------------------------------------------------------------------------------

CREATE TABLE audit (
  id     bigint PRIMARY KEY GENERATED ALWAYS AS IDENTITY,
  act    uuid NOT NULL UNIQUE,
  at     timestamptz NOT NULL DEFAULT clock_timestamp(),
  count  bigint NOT NULL,
  caller text NOT NULL,
  action text NOT NULL,
  target text NOT NULL
);
CREATE INDEX audit_age ON audit (at);
COMMENT ON TABLE audit IS 'Each act that changed something, written in the transaction of the change. It holds no entity or key.';
COMMENT ON COLUMN audit.act IS 'Names the act, so that several transactions add to one count.';
COMMENT ON COLUMN audit.caller IS 'The name of the token.';

-- A default that is set after its column was added rewrites no table.
ALTER TABLE pending_events ADD stored_at timestamptz NOT NULL DEFAULT 'epoch', ADD held_at timestamptz;
ALTER TABLE quarantined_windows ADD stored_at timestamptz, ADD held_at timestamptz;
ALTER TABLE pending_events ALTER stored_at SET DEFAULT clock_timestamp();
COMMENT ON COLUMN pending_events.stored_at IS 'When the row was inserted, under the write lock. It tells which windows a count saw.';
COMMENT ON COLUMN pending_events.held_at IS 'Likewise, when its held event was last replaced.';

ALTER TABLE replays ADD died_by timestamptz;
COMMENT ON COLUMN replays.died_by IS 'A retry of dead letters leaves those that died after this.';

ALTER TABLE activity
  ADD closed_in  bigint NOT NULL DEFAULT 0,
  ADD closed_out bigint NOT NULL DEFAULT 0;
COMMENT ON COLUMN activity.closed_in IS 'The events of windows that closed, and those that no window held.';
COMMENT ON COLUMN activity.closed_out IS 'The events that were released for those.';

-- Requests of failed attempts, leased pulling, and when sinks were paused or added ------------------

ALTER TABLE failed_attempts
  ADD request       json,
  ADD quotes_others boolean NOT NULL DEFAULT false;
CREATE INDEX failed_attempts_lists ON failed_attempts (sink_id, at) WHERE quotes_others;
COMMENT ON COLUMN failed_attempts.request IS 'The start of what was sent, with its secrets masked.';
COMMENT ON COLUMN failed_attempts.answer IS 'The start of the receiver''s answer.';
COMMENT ON COLUMN failed_attempts.quotes_others IS 'Whether request and answer may quote other events, as a worker''s reason may. The other events of a list have rows without them.';

ALTER TABLE pull_batches ADD leased boolean NOT NULL DEFAULT false;
ALTER TABLE deliveries ADD leased_by bigint;
COMMENT ON COLUMN deliveries.leased_by IS 'The pull batch that has it. It then waits as a retry that is due when the lease ends.';

ALTER TABLE sinks ADD paused_since timestamptz;

CREATE TABLE streaming_sinks (
  name        text PRIMARY KEY,
  added_after bigint NOT NULL
);
COMMENT ON TABLE streaming_sinks IS 'Each sink that has no backlog, and the last event before it was added.';
-- Version 2 did not record when such a sink was added, so those that it ran count from the start.
INSERT INTO streaming_sinks
SELECT DISTINCT substr(part, 7), 0 FROM nodes, json_object_keys(configuration) part
WHERE starts_with(part, 'sinks.') AND substr(part, 7) NOT IN (SELECT name FROM sinks);

-- Summaries, limits and quiet hours --------------------------------------------------------------

ALTER TABLE pending_events ADD summary text, ADD zone text, ADD waiting_for text, ADD history text;
ALTER TABLE quarantined_windows ADD summary text, ADD zone text, ADD waiting_for text, ADD history text;
ALTER TABLE remembered_keys ADD history text;
COMMENT ON COLUMN pending_events.summary IS 'The running figures of summarize, as JSON.';
COMMENT ON COLUMN pending_events.zone IS 'The time zone of not_during.';
COMMENT ON COLUMN pending_events.waiting_for IS 'limit or not_during, if the window is due and waits until flush_at.';
COMMENT ON COLUMN remembered_keys.history IS 'The times of the releases that count against limit, and of the last deletion, as JSON.';

-- Watches ----------------------------------------------------------------------------------------

ALTER TABLE sources ADD watches text;
COMMENT ON COLUMN sources.watches IS 'The watches in force, which every node applies. Null if there are none.';
ALTER TABLE sources ADD left_at timestamptz;
COMMENT ON COLUMN sources.left_at IS 'Since when no live node has had this source.';

-- As in pending_events, an event changes no indexed column unless its key fires or is resolved.
CREATE TABLE watched_keys (
  id        uuid PRIMARY KEY,
  version   bigint NOT NULL,
  wake_at   timestamptz,
  fired_at  timestamptz,
  outages   integer NOT NULL,
  size      integer NOT NULL,
  source    text NOT NULL,
  watch     text NOT NULL,
  key       text NOT NULL,
  state     bytea NOT NULL,
  entity_id text,
  event_id  text,
  data      json
) WITH (fillfactor = 50, autovacuum_vacuum_scale_factor = 0.05, autovacuum_vacuum_threshold = 1000,
        autovacuum_analyze_threshold = 1000000, vacuum_truncate = false);
CREATE INDEX watched_keys_wake ON watched_keys (wake_at) WHERE wake_at IS NOT NULL;
CREATE INDEX watched_keys_fired ON watched_keys (fired_at) WHERE fired_at IS NOT NULL;
COMMENT ON TABLE watched_keys IS 'The keys that watches wait on or have fired for. Change them through the admin API only.';
COMMENT ON COLUMN watched_keys.id IS 'A hash of source, watch and key.';
COMMENT ON COLUMN watched_keys.version IS 'Rises with each change of state, and is never used again for the key.';
COMMENT ON COLUMN watched_keys.wake_at IS 'When the promoter next looks. Never after the deadline, and moved lazily.';
COMMENT ON COLUMN watched_keys.outages IS 'How many rows of outages the state has allowed for. Later ones are applied when it is read.';
COMMENT ON COLUMN watched_keys.entity_id IS 'The entity of the key''s last event.';
COMMENT ON COLUMN watched_keys.event_id IS 'The id of the key''s last event, if the source is a stage.';
COMMENT ON COLUMN watched_keys.data IS 'The data of the key''s last event. Null for an expected key that has never reported.';

CREATE TABLE parked_keys (LIKE watched_keys);
COMMENT ON TABLE parked_keys IS 'The watched keys of sources that no live node has, until they return or retention passes.';

CREATE TABLE outages (
  number   integer PRIMARY KEY,
  micros   bigint NOT NULL,
  ended_at timestamptz NOT NULL,
  source   text
);
COMMENT ON TABLE outages IS 'Each time that no node ran, numbered from 1. A negative length is a step back of the clock.';
COMMENT ON COLUMN outages.source IS 'Set if other nodes ran, but none that had this source.';

CREATE TABLE watch_event_origins (
  released_id text NOT NULL,
  at          timestamptz NOT NULL,
  source      text NOT NULL,
  entity_id   text,
  event_id    text
);
CREATE INDEX watch_event_origins_age ON watch_event_origins (at);
CREATE INDEX watch_event_origins_entity ON watch_event_origins ((left(entity_id, 100) COLLATE "C"));
COMMENT ON TABLE watch_event_origins IS 'Whose data a watch''s event carries, where its key does not say, so that an erasure finds it.';
COMMENT ON COLUMN watch_event_origins.released_id IS 'The event_id of the watch''s event.';

-- Replication slots -------------------------------------------------------------------------------

ALTER TABLE fetchers ADD slot json;
COMMENT ON COLUMN fetchers.slot IS 'The replication slot that the source has at its server, and how much log that holds back. Only a reset clears it.';

-- Stages -----------------------------------------------------------------------------------------

CREATE TABLE stages (
  name           text PRIMARY KEY,
  sources        text[] NOT NULL,
  ever_from      text[] NOT NULL,
  cursor         bigint,
  keeps_entities boolean NOT NULL DEFAULT true
) WITH (fillfactor = 20);
COMMENT ON TABLE stages IS 'Each source that takes what other sources release.';
COMMENT ON COLUMN stages.ever_from IS 'Every source that it has ever taken from, so that history and erasure can follow.';
COMMENT ON COLUMN stages.cursor IS 'It has taken the events up to this id. Null once it has left the configuration.';
COMMENT ON COLUMN stages.keeps_entities IS 'Whether it has ever taken events with no map of entity_id, and so without stage_links.';

ALTER TABLE events ADD due_at timestamptz;
COMMENT ON COLUMN events.due_at IS 'When its stage would have released it with no lag. It counts as arriving at later stages then.';

CREATE VIEW stage_times AS
WITH RECURSIVE own AS (
  SELECT name, sources, least(gateway_now(), (
    SELECT min(coalesce(due_at, created_at))
    FROM (SELECT due_at, created_at FROM events WHERE id > cursor AND source = ANY (sources) ORDER BY id LIMIT 1000) untaken)) AS taken
  FROM stages s WHERE cursor IS NOT NULL
    AND NOT EXISTS (SELECT FROM sources WHERE name = s.name AND left_at < gateway_now() - interval '5 minutes')),
limits (name, until) AS (
  SELECT name, taken FROM own
  UNION
  SELECT later.name, least(until,
    (SELECT wake_at FROM pending_events p WHERE wake_at < until AND source = earlier.name
       AND NOT EXISTS (SELECT FROM stuck_windows WHERE id = p.id AND serial = p.serial) ORDER BY wake_at LIMIT 1),
    (SELECT wake_at FROM watched_keys WHERE wake_at < until AND source = earlier.name ORDER BY wake_at LIMIT 1))
  FROM limits earlier JOIN own later ON earlier.name = ANY (later.sources))
SELECT name, min(until) AS taken_until FROM limits GROUP BY name;
COMMENT ON VIEW stage_times IS 'The time up to which each stage has taken all releases, and the stages before it have made theirs. Its later deadlines wait.';

CREATE TABLE stage_links (
  id          uuid PRIMARY KEY,
  source      text NOT NULL,
  from_entity uuid NOT NULL,
  stage       text NOT NULL,
  to_entity   text NOT NULL,
  seen_at     timestamptz NOT NULL
);
CREATE INDEX stage_links_from ON stage_links (from_entity);
CREATE INDEX stage_links_seen ON stage_links (seen_at);
COMMENT ON TABLE stage_links IS 'Which entity a stage''s map gave to each entity''s events, so that history and erasure can follow.';
COMMENT ON COLUMN stage_links.from_entity IS 'A hash of the entity in its own source.';

CREATE TABLE stage_copies (
  original  bigint NOT NULL,
  at        timestamptz NOT NULL,
  window_id uuid,
  collected boolean NOT NULL,
  source    text NOT NULL,
  entity_id text,
  event_id  text NOT NULL
);
CREATE INDEX stage_copies_original ON stage_copies (original);
CREATE INDEX stage_copies_age ON stage_copies (at);
CREATE INDEX stage_copies_entity ON stage_copies ((left(entity_id, 100) COLLATE "C"));
COMMENT ON TABLE stage_copies IS 'Where a stage keeps a copy of a released event, unless its entity alone says whose data it has. Retention keeps the original meanwhile.';
