import { Logger, makeWorkerUtils, run } from "graphile-worker";
import { deliver, keyOf, POOL_SIZE, settings, windowMsOf } from "./gateway.js";

const { storeUrl, rules, concurrency } = settings;
const hasShortWindow = rules.some(({ windowMs }) => windowMs <= 1_000);

const preset = {
  worker: {
    connectionString: storeUrl,
    maxPoolSize: POOL_SIZE,
    concurrentJobs: concurrency,
    // Only polling finds a delayed job, so it polls hard where lateness is what counts.
    pollInterval: hasShortWindow ? 1 : 50,
    localQueue: { size: 500 },
    completeJobBatchDelay: 0,
    failJobBatchDelay: 0,
    // The default logger prints a line for every job.
    logger: new Logger(() => (level, message) => level === "error" && console.error(message)),
  },
};

await run({ preset, taskList: { deliver }, noHandleSignals: true });
const queue = await makeWorkerUtils({ preset });

export const addOne = (event) => queue.addJob("deliver", event, specFor(event));

export const addMany = (events) =>
  queue.addJobs(events.map((payload) => ({ identifier: "deliver", payload, ...specFor(payload) })));

export const held = () => queue.withPgClient(countHeld);

function specFor(event) {
  const windowMs = windowMsOf(event);
  return windowMs === 0 ? {} : { jobKey: keyOf(event), runAt: new Date(Date.now() + windowMs) };
}

async function countHeld(client) {
  // A job's revision rises each time an event replaces it.
  const { rows } = await client.query(`
    SELECT count(*)::int AS windows, coalesce(sum(revision + 1), 0)::int AS events
    FROM graphile_worker.jobs`);
  return rows[0];
}
