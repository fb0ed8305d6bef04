import { entityIds, eventFor, requestBodies } from "../lib/events.js";
import { postAll } from "../lib/post.js";
import { startHttpReceiver } from "../lib/receiver.js";
import { max, repeat } from "../lib/statistics.js";
import { RATE } from "./ingest.js";

const ENTITIES = 40_000;
const IN_ORDER = 2_000;
const PER_REQUEST = 500;
const CONNECTIONS = 8;

/** Events a second, from the first post to the last webhook received, with no window between. */
export function delivery(workload) {
  // Short passes, so that a slow system overruns the warm-up by little.
  const warm = (setup, name) => deliver(setup, entityIds(name, ENTITIES / 4));
  return timed(workload, warm, (setup, name) => deliver(setup, entityIds(name, ENTITIES)));
}

/** The same for the events of one entity, each of which waits for the one before. */
export function oneEntity(workload) {
  const startReceiver = () => startHttpReceiver((event) => event.event_id);
  return timed({ ...workload, startReceiver }, deliverInOrder, deliverInOrder);
}

export async function deliver({ gateway, receiver }, entities) {
  const events = entities.map((entityId) => eventFor(entityId));
  const bodies = requestBodies(events, PER_REQUEST);
  const startedAt = performance.now();
  await postAll(gateway.ingestUrl, bodies, CONNECTIONS);
  const endedAt = max(await receiver.takeArrivals(entities));
  return { rate: (entities.length * 1000) / (endedAt - startedAt) };
}

async function deliverInOrder({ gateway, receiver }, name) {
  const ids = entityIds(name, IN_ORDER);
  const events = ids.map((id) => eventFor("doc", { event_id: id }));
  const bodies = requestBodies(events, PER_REQUEST);
  const startedAt = performance.now();
  await postAll(gateway.ingestUrl, bodies, 1);
  const arrivedAt = await receiver.takeArrivals(ids);
  if (arrivedAt.some((time, index) => time < arrivedAt[index - 1])) {
    throw new Error("An event overtook an earlier one");
  }
  return { rate: (IN_ORDER * 1000) / (max(arrivedAt) - startedAt) };
}

function timed(workload, warm, run) {
  async function measure(setup) {
    const warmUntil = performance.now() + setup.options.warmUp * 1000;
    for (let pass = 0; performance.now() < warmUntil; pass++) {
      await warm(setup, `warm${pass}`);
    }
    return repeat(setup.options.runs, (index) => run(setup, `run${index}`));
  }
  return { ...workload, ...RATE, rules: [], measure };
}
