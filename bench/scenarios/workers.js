import { request } from "undici";
import { checkCount } from "../lib/counts.js";
import { entityIds } from "../lib/events.js";
import { elapsedMs, median, repeat } from "../lib/statistics.js";
import { source, untilQueued } from "./support/gateway.js";
import { postEach } from "./support/load.js";

const WORKERS = 8;
const BATCH = 100;
const WARM_UP_PASSES = 2;
const PASSES = 3;

/** Workers that share a pull sink by leases, and do nothing with the events but count them. */
export async function workers(stage) {
  const database = await stage.createDatabase();
  const gateway = await stage.serve({
    database: { url: database.url },
    sources: { jobs: source() },
    sinks: { work: { type: "http_pull", auth: "local" } },
  });
  const url = gateway.ingestUrl("jobs");
  let passes = 0;
  const nextEntities = () => entityIds(`pass${passes++}`, stage.scaled(100_000));

  async function fromBacklog() {
    const entities = nextEntities();
    await postEach(url, entities);
    await untilQueued(database);
    return (entities.length * 1000) / (await elapsedMs(() => takeAll(gateway, entities.length)));
  }

  await repeat(WARM_UP_PASSES, fromBacklog);
  const title = `${WORKERS} workers with batches of ${BATCH}`;
  const rate = median(await repeat(PASSES, fromBacklog));
  stage.figures.add(`${title}, from a backlog`, rate, "events/s", { atLeast: 20_000 });

  const entities = nextEntities();
  const live = await postEach(url, entities, () => takeAll(gateway, entities.length));
  stage.figures.add(`${title}, first post to last mark`, live, "events/s");
  checkCount("events still owed", await gateway.backlogOf("work"), 0);
}

async function takeAll(gateway, count) {
  const seen = new Set();
  let taken = 0;

  async function call(method, route) {
    const { statusCode, body } = await request(`${gateway.url}/work/${route}`, { method });
    if (statusCode !== 200) {
      throw new Error(`${route} answered ${statusCode}: ${await body.text()}`);
    }
    return /** @type {any} */ (await body.json());
  }

  async function work() {
    while (taken < count) {
      const batch = await call("GET", `extract?lease=30s&batch_size=${BATCH}&wait=50ms`);
      for (const event of batch.events) {
        seen.add(event.id);
      }
      taken += batch.events.length;
      if (batch.batch_id !== null) {
        await call("POST", `mark-processed?batch_id=${batch.batch_id}`);
      }
    }
  }

  await Promise.all(Array.from({ length: WORKERS }, work));
  checkCount("events handed out", taken, count);
  checkCount("different events handed out", seen.size, count);
}
