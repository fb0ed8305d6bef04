import { checkCount } from "../lib/counts.js";
import { entityIds, eventFor } from "../lib/events.js";
import { post } from "../lib/post.js";
import { elapsedMs } from "../lib/statistics.js";
import { formatNumber } from "../lib/table.js";
import { debounced, eventsHeld, LONG_WINDOW, source, untilQueued } from "./support/gateway.js";
import { fillHistory } from "./support/history.js";
import { postEach } from "./support/load.js";

const HOLDING = {
  plain: debounced(LONG_WINDOW),
  valued: debounced(LONG_WINDOW, { key: "entity_id", value: "data.status" }),
};

/** The first start on a database of an earlier release, with a million windows and ten million events. */
export async function upgrade(stage) {
  const { figures } = stage;
  const database = await stage.createDatabase();
  const sizes = {
    windowsOfEach: stage.scaled(500_000),
    history: stage.scaled(9_900_000),
    backlog: stage.scaled(100_000),
  };
  const sinkless = { database: { url: database.url }, sources: { ...HOLDING, history: source() } };
  const config = { ...sinkless, sinks: { out: { type: "http_pull", auth: "local" } } };
  await fillWindowsAndHistory(await stage.serveOther(sinkless), database, sizes);
  await fillBacklog(await stage.serveOther(config), database, sizes);
  await database.query("VACUUM ANALYZE");
  await database.query("CHECKPOINT");

  const migrationsMs = () =>
    database.number("SELECT sum(execution_time) FROM flyway_schema_history");
  const earlierMigrationsMs = await migrationsMs();
  let gateway;
  const secondsToStart = async () =>
    (await elapsedMs(async () => {
      gateway = await stage.serve(config);
    })) / 1000;
  const events = sizes.history + sizes.backlog;
  const what = `${formatNumber(2 * sizes.windowsOfEach)} windows and ${formatNumber(events)} events`;
  figures.add(`Ready, upgrading ${what}`, await secondsToStart(), "s");
  figures.add("Of that, the migration", ((await migrationsMs()) - earlierMigrationsMs) / 1000, "s");

  for (const name of Object.keys(HOLDING)) {
    await post(gateway.ingestUrl(name), JSON.stringify(eventFor("doc-1")));
    checkCount(`windows of ${name}`, await gateway.openWindowsOf(name), sizes.windowsOfEach);
    checkCount(`events held by ${name}`, await eventsHeld(database, name), sizes.windowsOfEach + 1);
  }
  checkCount("events owed", await gateway.backlogOf("out"), sizes.backlog);
  checkCount("events kept", await database.number("SELECT count(*) FROM events"), events);

  await gateway.stop();
  figures.add("Ready, at the next start", await secondsToStart(), "s");
}

async function fillWindowsAndHistory(earlier, database, { windowsOfEach, history }) {
  await fillHistory(database, "history", history);
  // These ids are in order, where real ones are hashes, since that is much quicker to fill.
  await database.query(
    `INSERT INTO seen_ids (id, seen_at, source_id)
     SELECT lpad(to_hex(n), 32, '0')::uuid, now(), (SELECT id FROM sources WHERE name = 'history')
     FROM generate_series(1, $1::int) n`,
    [history],
  );
  for (const name of Object.keys(HOLDING)) {
    await postEach(earlier.ingestUrl(name), entityIds("doc", windowsOfEach));
  }
  await earlier.stop();
}

/** A new sink starts after the history, so it is owed only these events. */
async function fillBacklog(earlier, database, { backlog }) {
  await postEach(earlier.ingestUrl("history"), entityIds("owed", backlog));
  await untilQueued(database);
  await earlier.stop();
}
