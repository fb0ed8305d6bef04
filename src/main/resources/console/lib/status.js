import { call, messageOf } from "./api.js";
import { repeat } from "./timers.js";

/** @import { Status } from "./types.js" */

export const REFRESH_MS = 2000;

// A gateway that hangs keeps its connections open, so only a timeout detects it.
const STATUS_TIMEOUT_MS = 6000;

const changes = new EventTarget();
let clockOffset = 0;
let lastRequested = 0;
let lastApplied = 0;

/** @type {Status} */
export let status = {
  version: "",
  now: "",
  nodes: 0,
  open_windows: 0,
  last_event_id: 0,
  sources: [],
  sinks: [],
  quarantined_windows: 0,
  stuck_windows: [],
  live_nodes: [],
  differences: [],
  unmatched: [],
};

/** Why the status could not be refreshed, if so. @type {string | null} */
export let connectionError = null;

/** The time by the database's clock, which sets every deadline; the browser's may be off. */
export function serverNow() {
  return performance.timeOrigin + performance.now() + clockOffset;
}

export async function refreshStatus() {
  const requestNumber = ++lastRequested;
  /** @type {Status} */
  const fresh = await call("GET", "/status", { signal: AbortSignal.timeout(STATUS_TIMEOUT_MS) });
  if (requestNumber < lastApplied) return;
  lastApplied = requestNumber;
  status = fresh;
  connectionError = null;
  clockOffset += Date.parse(fresh.now) - serverNow();
  changes.dispatchEvent(new Event("change"));
}

/**
 * Keeps the status fresh. Resolves with the first answer, or when the signal aborts.
 * @param {AbortSignal} signal @param {(connectionError: string | null) => void} report
 */
export function followStatus(signal, report) {
  return new Promise((resolve) => {
    repeat(REFRESH_MS, signal, async () => {
      try {
        await refreshStatus();
        resolve(undefined);
      } catch (error) {
        connectionError = messageOf(error);
        changes.dispatchEvent(new Event("change"));
      }
      report(connectionError);
    }).then(resolve);
  });
}

/** @param {AbortSignal} signal @param {() => void} listener called now and after each refresh */
export function onStatus(signal, listener) {
  changes.addEventListener("change", listener, { signal });
  listener();
}
