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
