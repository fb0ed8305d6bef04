import { setTimeout as sleep } from "node:timers/promises";
import { entityIds, eventFor, requestBodies } from "../lib/events.js";
import { post } from "../lib/post.js";
import { quantile, repeat } from "../lib/statistics.js";
import { formatNumber } from "../lib/table.js";
import { LONG_WINDOW_MS } from "./ingest.js";

const WINDOW_MS = 1_000;
const PER_SECOND = 200;
// Faster than the measured pace, at which a JIT compiler would need minutes to settle.
const WARM_UP_PER_SECOND = 500;
// Peers keep deadlines in whole milliseconds, so they can be that much early.
const EARLIEST_MS = -2;

const HELD = { type: "document.held", keys: 10_000, perRequest: 50, requestsPerSecond: 100 };

/**
 * How long after its window ended an event reaches the receiver, timed from its post. If it
 * `isBusy`, the system meanwhile takes other events into windows that stay open.
 */
export function lateness({ isBusy, ...workload }) {
  async function measure(setup) {
    const events = entityIds("held", HELD.keys).map((id) =>
      eventFor(id, { event_type: HELD.type }),
    );
    const held = requestBodies(events, HELD.perRequest);
    async function pass(prefix, perSecond, seconds) {
      // The other load lasts until the last window has closed.
      const requests = isBusy ? HELD.requestsPerSecond * (seconds + WINDOW_MS / 1000) : 0;
      const bodies = Array.from({ length: requests }, (_, index) => held[index % held.length]);
      const [figures] = await Promise.all([
        trickle(setup, entityIds(prefix, perSecond * seconds), perSecond),
        postAtPace(setup.gateway.ingestUrl, bodies, HELD.requestsPerSecond),
      ]);
      return figures;
    }
    if (setup.options.warmUp > 0) {
      await pass("warm", WARM_UP_PER_SECOND, setup.options.warmUp);
    }
    return repeat(setup.options.runs, (run) =>
      pass(`run${run}`, PER_SECOND, setup.options.seconds),
    );
  }

  return {
    ...workload,
    unit: "ms",
    figure: "p99",
    isLowerBetter: true,
    describe: ({ p99, p50 }) => `${formatNumber(p99, 1)} (p50 ${formatNumber(p50, 1)})`,
    rules: [
      { match: HELD.type, windowMs: LONG_WINDOW_MS },
      { match: "*", windowMs: WINDOW_MS },
    ],
    measure,
  };
}

async function trickle({ gateway, receiver }, entities, perSecond) {
  const bodies = entities.map((entityId) => JSON.stringify(eventFor(entityId)));
  const postedAt = await postAtPace(gateway.ingestUrl, bodies, perSecond);
  const arrivedAt = await receiver.takeArrivals(entities);
  const lateMs = arrivedAt.map((time, index) => time - postedAt[index] - WINDOW_MS);
  if (lateMs.some((ms) => ms < EARLIEST_MS)) {
    throw new Error("An event arrived before its window had ended");
  }
  return { p99: quantile(lateMs, 0.99), p50: quantile(lateMs, 0.5) };
}

/** Gives the time of each post. None waits for an earlier answer, so a stall hides nothing. */
function postAtPace(url, bodies, perSecond) {
  return Promise.all(
    bodies.map(async (body, index) => {
      await sleep((index * 1000) / perSecond);
      const postedAt = performance.now();
      await post(url, body);
      return postedAt;
    }),
  );
}
