import { checkCount } from "../lib/counts.js";
import { entityIds, eventFor } from "../lib/events.js";
import { post } from "../lib/post.js";
import { startReceiver } from "../lib/receiver.js";
import { elapsedMs, max, repeat } from "../lib/statistics.js";
import { formatNumber } from "../lib/table.js";
import { WARM_UP_SECONDS } from "../workloads/ingest.js";
import { reportOperations, timeOperations } from "./support/admin-calls.js";
import { debounced, eventsHeld, LONG_WINDOW, source, webhook } from "./support/gateway.js";
import { fillFailures, fillHistory } from "./support/history.js";
import { atPace, ingestLoad, KEYS, postEach, SHAPES } from "./support/load.js";

const HEAP_MB = 512;
const TRICKLE_A_SECOND = 500;
const SOURCES = {
  busy: debounced(LONG_WINDOW),
  idle: debounced(LONG_WINDOW),
  trickle: debounced(LONG_WINDOW),
  history: source(),
};
const SMALL = { windows: 100, events: 1000 };

/** Ingest, operating and the promoter, with a million windows and ten million events. */
export async function growth(stage) {
  const small = await timeWhileSmall(stage);
  const database = await stage.createDatabase();
  const config = { database: { url: database.url }, sources: SOURCES };
  const sizes = { windows: stage.scaled(1_000_000), events: stage.scaled(10_000_000) };

  const sinkless = await stage.serve(config, HEAP_MB);
  await compareIngest(stage, database, sinkless, sizes);
  await sinkless.stop();

  const { gateway, times } = await timeWithSinks(stage, database, sizes);
  reportOperations(stage.figures, small, times);
  await drain(stage.figures, database, gateway, sizes.windows);
}

async function timeWhileSmall(stage) {
  const database = await stage.createDatabase();
  const sinkless = await stage.serve({ database: { url: database.url }, sources: SOURCES });
  await fill(database, sinkless, SMALL);
  await sinkless.stop();
  const { gateway, times } = await timeWithSinks(stage, database, SMALL);
  await gateway.stop();
  return times;
}

async function timeWithSinks(stage, database, { windows, events }) {
  // A new sink starts after the history. "out" queues all that is released from now on.
  const sinks = {
    out: { type: "http_pull", auth: "local" },
    hook: webhook(await startReceiver(), { sources: "history" }),
  };
  const sources = { ...SOURCES, ticker: { type: "mock", interval: LONG_WINDOW } };
  const gateway = await stage.serve({ database: { url: database.url }, sources, sinks }, HEAP_MB);
  await gateway.call("POST /api/sinks/hook/pause");
  await fillFailures(database, "hook", Math.ceil(events / 100));
  const keys = Math.min(windows, KEYS);
  await ingestLoad(stage, gateway.ingestUrl("busy"), { keys }).warmUp(6);
  return { gateway, times: await timeOperations(gateway, events) };
}

/** Gives the rate at which the windows opened. */
async function fill(database, gateway, { windows, events }) {
  await fillHistory(database, "history", events);
  const opening = await postEach(gateway.ingestUrl("idle"), entityIds("doc", windows));
  checkCount("windows open", await gateway.openWindowsOf("idle"), windows);
  return opening;
}

async function compareIngest(stage, database, gateway, sizes) {
  const { figures } = stage;
  const load = ingestLoad(stage, gateway.ingestUrl("busy"));
  const rates = () => repeat(SHAPES.length, (index) => load.rate(SHAPES[index]));
  await load.warmUp(WARM_UP_SECONDS);
  const empty = await rates();

  const opening = await fill(database, gateway, sizes);
  figures.add(`Opening ${formatNumber(sizes.windows)} windows`, opening, "events/s");
  // Or the fill's gigabytes would be written out in the middle of a measurement.
  await database.query("CHECKPOINT");
  await load.warmUp(2);
  const grown = await rates();

  load.check(await eventsHeld(database, "busy"));
  for (const [index, { title }] of SHAPES.entries()) {
    figures.add(`Empty, ${title}`, empty[index], "events/s");
    figures.addShare(`Grown, ${title}`, grown[index], empty[index], 0.8);
  }
}

async function drain(figures, database, gateway, windows) {
  // The windows fall due at the commit. A new cache epoch tells the gateway that they have changed.
  await database.query(`
    UPDATE pending_events SET flush_at = now(), wake_at = now(), quiet_at = now()
    WHERE source = 'idle';
    SELECT lock_writes();
    UPDATE gateway SET cache_epoch = cache_epoch + 1`);

  let isDrained = false;
  const latencies = [];
  const trickle = async (index) => {
    const body = JSON.stringify(eventFor(`doc-${index}`));
    latencies.push(await elapsedMs(() => post(gateway.ingestUrl("trickle"), body)));
  };
  const draining = gateway.untilClosed("idle").finally(() => {
    isDrained = true;
  });
  const trickling = elapsedMs(() => atPace(TRICKLE_A_SECOND, () => isDrained, trickle));
  const [trickleMs] = await Promise.all([trickling, draining]);

  // First release to last, since the promoter sees the update only at its next poll.
  const [{ released, seconds }] = await database.query(`
    SELECT count(*)::int AS released,
           date_part('epoch', max(created_at) - min(created_at)) AS seconds
    FROM events WHERE source = 'idle'`);
  checkCount("windows released", released, windows);
  checkCount("events trickled in", await eventsHeld(database, "trickle"), latencies.length);
  figures.add("Drain, all due at once", windows / seconds, "windows/s", { atLeast: 50_000 });
  const title = `Ingest meanwhile, of ${TRICKLE_A_SECOND} a second offered`;
  figures.add(title, (latencies.length * 1000) / trickleMs, "events/s");
  figures.add("Its worst latency", max(latencies), "ms");
}
