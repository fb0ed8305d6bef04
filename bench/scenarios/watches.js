import { setTimeout as sleep } from "node:timers/promises";
import { checkCount } from "../lib/counts.js";
import { entityIds } from "../lib/events.js";
import { elapsedMs } from "../lib/statistics.js";
import { waitUntil } from "../lib/wait.js";
import { debounced, eventsHeld, LONG_WINDOW, PATIENCE_MS } from "./support/gateway.js";
import { ingestLoad, postEach, ratesInTurn, SHAPES } from "./support/load.js";

const HEAP_MB = 512;
const SILENT_AFTER_MS = 6_000;

function watched(window) {
  const watch = { name: "quiet", match: "*", strategy: "silence", window, release_as: "silent" };
  return { ...debounced(LONG_WINDOW), watch: [watch] };
}

/** What a watch costs a source, a million watched keys, and 100,000 that fall silent together. */
export async function watches(stage) {
  const database = await stage.createDatabase();
  const sources = {
    plain: debounced(LONG_WINDOW),
    watched: watched(LONG_WINDOW),
    silent: watched(`${SILENT_AFTER_MS}ms`),
  };
  const gateway = await stage.serve({ database: { url: database.url }, sources }, HEAP_MB);
  await compareIngest(stage, database, gateway);
  await fallSilent(stage, database, gateway);
  await holdMany(stage, database, gateway);
}

async function compareIngest(stage, database, gateway) {
  const loads = ["plain", "watched"].map((name) => ingestLoad(stage, gateway.ingestUrl(name)));
  await loads[1].warmUp(16);
  await loads[0].warmUp(2);
  for (const shape of SHAPES) {
    const [baseline, rate] = await ratesInTurn(stage, loads, shape);
    stage.figures.add(`Plain debounce, ${shape.title}`, baseline, "events/s");
    stage.figures.addShare(`With a watch too, ${shape.title}`, rate, baseline, 0.7);
  }
  loads[1].check(await eventsHeld(database, "watched"));
}

/** The keys report as fast as the gateway takes them, so they also fall silent at that pace. */
async function fallSilent(stage, database, gateway) {
  const keys = stage.scaled(100_000);
  await postEach(gateway.ingestUrl("silent"), entityIds("sensor", keys));
  await sleep(SILENT_AFTER_MS);
  const isOver = async () => (await waitingIn(database, "silent")) === 0;
  await waitUntil("the keys to fire", isOver, PATIENCE_MS, 1000);
  const [{ released, seconds }] = await database.query(`
    SELECT count(*)::int AS released,
           date_part('epoch', max(created_at) - min(occurred_at)) AS seconds
    FROM events WHERE source = 'silent'`);
  checkCount("keys fired", released, keys);
  stage.figures.add(`${keys} fall silent: first deadline to last release`, seconds, "s", {
    atMost: 5,
  });
}

async function holdMany(stage, database, gateway) {
  const keys = stage.scaled(1_000_000);
  const rate = await postEach(gateway.ingestUrl("watched"), entityIds("doc", keys));
  checkCount("keys watched", await waitingIn(database, "watched"), keys);
  stage.figures.add(`Starting ${keys} keys in a ${HEAP_MB} MB heap`, rate, "events/s");
  for (const path of ["watches", "watches?state=waiting", "watches?key=doc-1", "status"]) {
    await gateway.call(`GET /api/${path}`);
    const ms = await elapsedMs(() => gateway.call(`GET /api/${path}`));
    stage.figures.add(`GET /api/${path} among them`, ms, "ms");
  }
}

function waitingIn(database, source) {
  const query = "SELECT sum(change) FROM tallies WHERE counted = 'waiting_keys' AND subject = $1";
  return database.number(query, [source]);
}
