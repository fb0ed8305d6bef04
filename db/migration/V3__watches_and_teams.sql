-- Format version 3. Each section below stands alone, and says what it adds or changes.

-- The end of an entity ---------------------------------------------------------------------------

ALTER TABLE events
  ADD collected   boolean,
  ADD ends_entity boolean;
COMMENT ON COLUMN events.collected IS 'True if its data is a list of the window''s events.';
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
  lost_writes  boolean NOT NULL
);
COMMENT ON TABLE database_changes IS 'Each restore and failover that a node has noticed, by the incarnation that it began.';
COMMENT ON COLUMN database_changes.intact_until IS 'The last heartbeat that the database still had.';
COMMENT ON COLUMN database_changes.lost_writes IS 'Whether a running node missed something that it had seen committed.';

ALTER TABLE nodes ADD beats bigint NOT NULL DEFAULT 0;
COMMENT ON COLUMN nodes.beats IS 'Counts the node''s heartbeats, so that it can tell when the database has lost one.';
