import { fileURLToPath } from "node:url";
import { startLull } from "./lib/lull.js";
import { freePort } from "./lib/ports.js";
import { startRedis } from "./lib/redis.js";
import { startService } from "./lib/service.js";
import { isHealthy } from "./lib/wait.js";

const SINK_CONCURRENCY = 64;

/*
 * A system has a `store`, on which `start` runs a node. A node has `ingestUrl`, `stop()`, `output()`
 * for its log, and `held()` for the number of open `windows` and, if it counts them, of the `events`
 * in those windows.
 */

const postgres = async (database) => database;

export const SYSTEMS = [
  lullAs("lull", "Lull's jar", ({ java, jar }) => ({ java, jar })),
  lullAs("lull-archive", "Lull's archive", ({ launcher }) => ({ launcher })),
  lullAs("lull-other", "The other jar", ({ java, otherJar }) => ({ java, jar: otherJar })),
  {
    name: "bullmq-redis",
    title: "BullMQ on Redis",
    store: (_database, env) => startRedis({ env }),
    start: (setup) => peer("bullmq-redis.js", setup),
  },
  {
    name: "bullmq-postgres",
    title: "BullMQ on PostgreSQL",
    store: postgres,
    start: (setup) => peer("bullmq-postgres.js", setup),
  },
  {
    name: "graphile",
    title: "graphile-worker",
    store: postgres,
    start: (setup) => peer("graphile.js", setup),
  },
  {
    name: "graphile-batched",
    title: "graphile-worker, batched",
    store: postgres,
    start: (setup) => peer("graphile-batched.js", setup),
  },
];

function lullAs(name, title, programOf) {
  const start = (setup) => lull(programOf(setup.options), setup);
  return { name, title, isLull: true, store: postgres, start };
}

async function lull(program, { database, storeUrl, webhookUrl, rules, options }) {
  const coalesce = rules.map(({ windowMs, ...rule }) => ({
    strategy: "debounce",
    window: `${windowMs}ms`,
    ...rule,
  }));
  const config = {
    database: { url: storeUrl },
    sources: { bench: { type: "http", coalesce } },
    sinks: { out: { type: "webhook", url: webhookUrl, concurrency: SINK_CONCURRENCY } },
  };
  const { url, output, stop } = await startLull({ ...program, jvmFlags: options.jvmFlags, config });
  const held = async () => {
    const [counts] = await database.query(`
      SELECT count(*)::int AS windows, coalesce(sum(count), 0)::int AS events
      FROM pending_events`);
    return counts;
  };
  return { ingestUrl: `${url}/ingest/bench`, output, stop, held };
}

async function peer(script, { storeUrl, webhookUrl, rules }) {
  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  const settings = { port, storeUrl, webhookUrl, rules, concurrency: SINK_CONCURRENCY };
  const { output, stop } = await startService({
    name: script,
    command: process.execPath,
    args: [fileURLToPath(new URL(`peers/${script}`, import.meta.url)), JSON.stringify(settings)],
    isReady: () => isHealthy(url),
  });
  const held = async () => (await fetch(`${url}/held`)).json();
  return { ingestUrl: `${url}/ingest/bench`, output, stop, held };
}
