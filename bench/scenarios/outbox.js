import { checkCount } from "../lib/counts.js";
import { elapsedMs } from "../lib/statistics.js";
import { formatNumber } from "../lib/table.js";
import { waitUntil } from "../lib/wait.js";
import { PATIENCE_MS } from "./support/gateway.js";

const HEAP_MB = 256;

/** How fast a backlog in an outbox becomes stored events. Each database has its own server. */
export async function outbox(stage) {
  const count = stage.scaled(1_000_000);
  const [own, app] = [await stage.createDatabase(), await stage.createDatabase()];
  const sources = { app: { type: "postgres", url: app.url, outbox: "outbox" } };
  await stage.serve({ database: { url: own.url }, sources }, HEAP_MB);
  await waitUntil("the table", () => app.number("SELECT to_regclass('outbox') IS NOT NULL"));

  // One transaction, so that the whole backlog appears at once.
  await app.query(
    `INSERT INTO outbox (event_type, entity_id, data)
     SELECT 'order.updated', 'order:' || n % 10000, json_build_object('n', n, 'text', repeat('x', 180))
     FROM generate_series(1, $1) n`,
    [count],
  );
  const isEmpty = () => app.number("SELECT min(id) IS NULL FROM outbox");
  const ms = await elapsedMs(() => waitUntil("the outbox to drain", isEmpty, PATIENCE_MS, 200));
  checkCount("events stored", await own.number("SELECT count(*) FROM events"), count);
  const title = `Draining ${formatNumber(count)} rows of 200 bytes in ${HEAP_MB} MB`;
  stage.figures.add(title, (1000 * count) / ms, "rows/s", { atLeast: 30_000 });
}
