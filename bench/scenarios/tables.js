import { setTimeout as sleep } from "node:timers/promises";
import pg from "pg";
import { onCleanup } from "../lib/cleanup.js";
import { checkCount } from "../lib/counts.js";
import { startPostgres } from "../lib/postgres.js";
import { startReceiver } from "../lib/receiver.js";
import { elapsedMs, quantile } from "../lib/statistics.js";
import { formatNumber } from "../lib/table.js";
import { waitUntil } from "../lib/wait.js";
import { debeziumRate } from "./support/debezium.js";
import { eventsHeld, LONG_WINDOW, PATIENCE_MS, webhook } from "./support/gateway.js";

const HOLD = [{ match: "*", strategy: "debounce", window: LONG_WINDOW, key: "entity_id" }];
const TRANSACTION_ROWS = 100;

/** A PostgreSQL source beside Debezium's embedded engine, on one backlog. Needs Maven. */
export async function tables(stage) {
  const rows = 10_000;
  const count = stage.scaled(10_000) * TRANSACTION_ROWS;
  const shop = await createShop(rows);
  const database = await stage.createDatabase();
  const config = configOf(database, shop, { coalesce: HOLD });
  await (await serve(stage, config)).stop();
  await shop.query("SELECT pg_create_logical_replication_slot('debezium', 'pgoutput')");
  await shop.query(`DO $$ BEGIN
    FOR n IN 0..${count / TRANSACTION_ROWS - 1} LOOP
      SET LOCAL synchronous_commit = off;
      UPDATE orders SET version = version + 1
      WHERE id BETWEEN n * ${TRANSACTION_ROWS} % ${rows} + 1 AND n * ${TRANSACTION_ROWS} % ${rows} + ${TRANSACTION_ROWS};
      COMMIT;
    END LOOP; END $$`);
  await shop.query("CHECKPOINT");

  const peer = { url: shop.url, slot: "debezium", publication: "lull_shop", count };
  const debezium = await debeziumRate({ java: stage.java, ...peer });
  stage.figures.add("Debezium, to a consumer that keeps nothing", debezium, "events/s");
  const gateway = await stage.serve(config);
  const rate = await rateOf(() => eventsHeld(database, "shop"), count);
  stage.figures.addShare(`${formatNumber(count)} updates into windows`, rate, debezium, 2);
  await gateway.stop();

  await measureLatency(stage);
}

/** A snapshot, and one transaction that is larger than the heap, in 512 MB. */
export async function bulk(stage) {
  const rows = stage.scaled(1_000_000);
  const shop = await createShop(rows);
  const database = await stage.createDatabase();
  await stage.serve(configOf(database, shop, { start: "snapshot" }), 512);
  const released = () => database.number("SELECT coalesce(max(id), 0) FROM events");
  const title = `${formatNumber(rows)} rows in 512 MB`;
  stage.figures.add(`A snapshot of ${title}`, await rateOf(released, rows), "events/s");
  await shop.query("UPDATE orders SET version = 1");
  const rate = await rateOf(async () => (await released()) - rows, rows);
  stage.figures.add(`One transaction of ${title}`, rate, "events/s");
  checkCount("events stored", await database.number("SELECT count(*) FROM events"), 2 * rows);
}

/** Each change is a transaction of its own, timed from just before its commit. */
async function measureLatency(stage) {
  const perSecond = 1000;
  const shop = await createShop(0);
  const receiver = await startReceiver();
  const config = configOf(await stage.createDatabase(), shop, {});
  await serve(stage, { ...config, sinks: { hook: webhook(receiver) } });
  const writers = new pg.Pool({ connectionString: shop.url, max: 8 });
  onCleanup(() => writers.end());

  async function latencies(firstId, count) {
    const start = performance.now();
    const sentAt = [];
    const inserts = [];
    for (let n = 0; n < count; n++) {
      const wait = start + (1000 * n) / perSecond - performance.now();
      if (wait > 0) {
        await sleep(wait);
      }
      sentAt.push(performance.now());
      inserts.push(writers.query("INSERT INTO orders (id) VALUES ($1)", [firstId + n]));
    }
    await Promise.all(inserts);
    const arrivals = await receiver.takeArrivals(sentAt.map((_, n) => `orders:${firstId + n}`));
    return arrivals.map((arrivedAt, n) => arrivedAt - sentAt[n]);
  }
  // The first round warms the JIT compiler up.
  const warmUp = stage.scaled(20) * perSecond;
  await latencies(0, warmUp);
  const times = await latencies(warmUp, stage.scaled(10) * perSecond);
  const title = `Commit to webhook at ${formatNumber(perSecond)} a second`;
  stage.figures.add(`${title}, p50`, quantile(times, 0.5), "ms");
  stage.figures.add(`${title}, p99`, quantile(times, 0.99), "ms", { atMost: 50 });
}

/** The application's database, on a server of its own, with rows of about 200 bytes. */
async function createShop(rows) {
  const shop = await (await startPostgres({ settings: { wal_level: "logical" } })).createDatabase();
  await shop.query(`
    CREATE TABLE orders (
      id int PRIMARY KEY, version int DEFAULT 0, status text DEFAULT 'open',
      total numeric(10, 2) DEFAULT 19.99, placed_at timestamptz DEFAULT now(),
      note text DEFAULT repeat('x', 160)
    ) WITH (autovacuum_enabled = off);
    INSERT INTO orders (id) SELECT generate_series(1, ${rows})`);
  return shop;
}

function configOf(database, shop, settings) {
  const source = { type: "postgres", url: shop.url, tables: "orders", ...settings };
  return { database: { url: database.url }, sources: { shop: source } };
}

async function serve(stage, config) {
  const gateway = await stage.serve(config);
  const listens = async () =>
    (await gateway.call("GET /api/status")).sources[0].fetch.state === "connected";
  await waitUntil("the source to listen", listens);
  return gateway;
}

/** The rate from the first events that `progress` counts until it has counted `total`. */
async function rateOf(progress, total) {
  await waitUntil("the first events", async () => (await progress()) > 0, PATIENCE_MS);
  const first = await progress();
  const isDone = async () => (await progress()) >= total;
  const ms = await elapsedMs(() => waitUntil(`${total} events`, isDone, PATIENCE_MS, 100));
  checkCount("events", await progress(), total);
  return (1000 * (total - first)) / ms;
}
