-- Deliveries -------------------------------------------------------------------------------------

ALTER TABLE sinks
   DROP COLUMN holder, DROP COLUMN epoch, DROP COLUMN filter_node, DROP COLUMN filter_after,
  ADD COLUMN version       bigint NOT NULL DEFAULT 0,
  ADD COLUMN clock         timestamptz NOT NULL DEFAULT now(),
  ADD COLUMN failing_since timestamptz;
COMMENT ON TABLE sinks IS 'Each sink that has a backlog. Whoever changes its deliveries locks its row.';
COMMENT ON COLUMN sinks.filter IS 'The filter that was configured last, in words.';
COMMENT ON COLUMN sinks.version IS 'Rises with each change that the node which delivers must read before it goes on.';
COMMENT ON COLUMN sinks.clock IS 'The time of the last round. It is the database''s, but never steps back; due times go by it.';
COMMENT ON COLUMN sinks.failing_since IS 'The first failed attempt since the last delivery.';

CREATE TABLE sink_filters (
  id      bigint PRIMARY KEY GENERATED ALWAYS AS IDENTITY,
  sink_id integer NOT NULL,
  node    uuid NOT NULL,
  after   bigint NOT NULL,
  through bigint,
  lapsed  boolean NOT NULL DEFAULT false,
  filter  json NOT NULL
);
CREATE INDEX sink_filters_sink ON sink_filters (sink_id, id);
CREATE INDEX sink_filters_open ON sink_filters (node) WHERE through IS NULL;
CREATE INDEX sink_filters_lapsed ON sink_filters (node) WHERE lapsed;
COMMENT ON TABLE sink_filters IS 'The filter that each node had for each sink. A sink takes an event if any filter that covers its id does.';
COMMENT ON COLUMN sink_filters.through IS 'The last event that it covers; null while the node runs with it.';
COMMENT ON COLUMN sink_filters.lapsed IS 'Another node ended it, for want of a heartbeat.';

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

ALTER TABLE replays ADD COLUMN filter_id bigint;
COMMENT ON COLUMN replays.filter_id IS 'A filter that had lapsed although its node lived. Only what it alone takes is queued.';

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
