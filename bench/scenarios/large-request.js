import { checkCount } from "../lib/counts.js";
import { entityIds, eventFor } from "../lib/events.js";
import { post } from "../lib/post.js";
import { elapsedMs, max, median, repeat } from "../lib/statistics.js";
import { debounced, eventsHeld, LONG_WINDOW, source } from "./support/gateway.js";
import { atPace, bodiesFor } from "./support/load.js";

const HEAP_MB = 512;
const REQUESTS = 5;
const PROBES_A_SECOND = 50;

/** How long another source waits while one request opens or changes 100,000 windows. */
export async function largeRequest(stage) {
  const database = await stage.createDatabase();
  // The probe's events are released at once, for which they need the write lock to themselves.
  const sources = { large: debounced(LONG_WINDOW), probe: source() };
  const gateway = await stage.serve({ database: { url: database.url }, sources }, HEAP_MB);
  const windows = stage.scaled(100_000);
  const body = Buffer.from(bodiesFor(entityIds("doc", windows), windows)[0]);

  const waits = [];
  const probe = async (index) => {
    const event = JSON.stringify(eventFor(`probe-${index}`));
    waits.push(await elapsedMs(() => post(gateway.ingestUrl("probe"), event)));
  };
  let isOver = false;
  const sending = repeat(REQUESTS, () =>
    elapsedMs(() => post(gateway.ingestUrl("large"), body)),
  ).finally(() => {
    isOver = true;
  });
  const [requestsMs] = await Promise.all([sending, atPace(PROBES_A_SECOND, () => isOver, probe)]);

  checkCount("events held", await eventsHeld(database, "large"), REQUESTS * windows);
  stage.figures.add("The large request, median", median(requestsMs), "ms");
  stage.figures.add("Another source's longest wait", max(waits), "ms", { atMost: 500 });
}
