import { call, messageOf } from "./api.js";
import { session } from "./session.js";
import { repeat } from "./timers.js";

/** @import { Caller, Status } from "./types.js" */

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
  database_change: null,
  abandoned_slots: [],
};

/** Why the status could not be refreshed, if so. @type {string | null} */
export let connectionError = null;

/** The time by the database's clock, which sets every deadline; the browser's may be off. */
export function serverNow() {
  return performance.timeOrigin + performance.now() + clockOffset;
}

export async function refreshStatus() {
  const requestNumber = ++lastRequested;
  const signal = AbortSignal.timeout(STATUS_TIMEOUT_MS);
  /** @type {[Status, Caller]} */
  const [fresh, caller] = await Promise.all([
    call("GET", "/status", { signal }),
    call("GET", "/me", { signal }),
  ]);
  if (requestNumber < lastApplied) return;
  lastApplied = requestNumber;
  status = fresh;
  session.caller = caller;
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
