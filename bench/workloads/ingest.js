import { checkCount } from "../lib/counts.js";
import { entityIds, eventFor, requestBodies } from "../lib/events.js";
import { postAll } from "../lib/post.js";
import { max, repeat, sum } from "../lib/statistics.js";
import { formatNumber } from "../lib/table.js";
import { runWrk } from "../lib/wrk.js";

// A JIT compiler that shares two cores with the load needs about this long.
export const WARM_UP_SECONDS = 15;

// Long enough that nothing is released while ingest is measured.
export const LONG_WINDOW_MS = 7 * 86_400_000;

export const RATE = {
  unit: "events/s",
  figure: "rate",
  describe: ({ rate }) => formatNumber(rate),
};

/** A workload that measures how many events a second are acknowledged into windows. */
export function ingest({
  keys = 10_000,
  perRequest = 1,
  connections = 64,
  nodes = 1,
  eventOf = (entityId) => eventFor(entityId),
  resentShare = 0,
  rule,
  ...workload
}) {
  async function measure({ gateway, startNode, options }) {
    const gateways = [gateway, ...(await repeat(nodes - 1, startNode))];
    const bodies = requestBodies(entityIds("doc", keys).map(eventOf), perRequest);
    const pass = (seconds) => Promise.all(gateways.map(loadFor(bodies, seconds)));

    const warm = options.warmUp > 0 ? await pass(options.warmUp) : [];
    const passes = await repeat(options.runs, () => pass(options.seconds));

    const acknowledged = [warm, ...passes].flat().map(({ requests }) => requests * perRequest);
    checkCounts(await gateway.held(), acknowledged);
    const rateOf = ({ requests, seconds }) => (requests * perRequest) / seconds;
    return passes.map((loads) => ({ rate: sum(loads.map(rateOf)) }));
  }

  /** Every node gets every key, each starting at another. */
  function loadFor(bodies, seconds) {
    return ({ ingestUrl }, index) => {
      const first = Math.floor((bodies.length * index) / nodes);
      return runWrk({
        url: ingestUrl,
        bodies: [...bodies.slice(first), ...bodies.slice(0, first)],
        connections: connections / nodes,
        seconds,
      });
    };
  }

  function checkCounts(held, acknowledgedByPass) {
    // Each pass starts again at the first key.
    checkCount("windows held", held.windows, Math.min(keys, max(acknowledgedByPass)), keys);
    if (held.events !== undefined) {
      const acknowledged = sum(acknowledgedByPass);
      // wrk ends each pass with up to one unanswered request on every connection.
      const inFlight = acknowledgedByPass.length * connections * perRequest;
      const resent = acknowledged * resentShare;
      const most = acknowledged + inFlight - resent + keys * resentShare;
      // These rules release a key's first event at once, or drop one that was overtaken.
      const mayNotHold = rule?.emit || rule?.value ? keys : rule?.time ? inFlight : 0;
      checkCount("events held", held.events, acknowledged - resent - mayNotHold, most);
    }
  }

  return {
    ...workload,
    ...RATE,
    rules: [{ match: "*", windowMs: LONG_WINDOW_MS, ...rule }],
    measure,
  };
}

/** A workload in which each event is for a window that another node opened. */
export function coldCache(workload) {
  const bodiesFor = (entities, perRequest = 1) =>
    requestBodies(
      entities.map((entityId) => eventFor(entityId)),
      perRequest,
    );

  async function measure({ gateway, startNode, options }) {
    const pass = (entities, seconds) =>
      runWrk({ url: gateway.ingestUrl, bodies: bodiesFor(entities), connections: 64, seconds });
    const warm = await pass(entityIds("warm", 10_000), options.warmUp);
    // More keys than a run can reach, so that none comes twice.
    const keys = Math.ceil((2.5 * options.seconds * warm.requests) / warm.seconds);
    const entitiesByRun = await repeat(options.runs, (run) => entityIds(`run${run}`, keys));
    const other = await startNode();
    await postAll(other.ingestUrl, bodiesFor(entitiesByRun.flat(), 500), 4);
    await other.stop();
    const { windows } = await gateway.held();

    const runs = await repeat(options.runs, (run) => pass(entitiesByRun[run], options.seconds));

    checkCount("windows held", (await gateway.held()).windows, windows);
    checkCount("requests in a run", max(runs.map(({ requests }) => requests)), 1, keys);
    return runs.map(({ requests, seconds }) => ({ rate: requests / seconds }));
  }

  return { ...workload, ...RATE, rules: [{ match: "*", windowMs: LONG_WINDOW_MS }], measure };
}
