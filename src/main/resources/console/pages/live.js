import { h, update } from "../lib/dom.js";
import { parseAnswer } from "../lib/json.js";
import { connectionError, onStatus, REFRESH_MS, status } from "../lib/status.js";
import { readStream } from "../lib/stream.js";
import { repeat, sleep } from "../lib/timers.js";
import { badge, empty } from "../parts/blocks.js";
import { releasedLayout } from "../parts/event-layouts.js";
import { steadyTable } from "../parts/steady-table.js";
import { eventsHeading } from "./events.js";

/** @import { Envelope, Page } from "../lib/types.js" */

const ROWS = 100;
const DRAW_MS = 400;
const MAX_LAG = 5000;

/** @type {Page} */
export function livePage(_query, signal) {
  const state = h("span", { role: "status" }, badge("Connecting", "plain"));
  const gap = h("small");
  const list = steadyTable(releasedLayout(), signal);
  const toggle = h("button", { type: "button", onclick: pauseOrResume }, "Pause");
  /** @type {string[]} Events are parsed only when drawn. On a busy gateway most never are. */
  let arrived = [];
  /** @type {Envelope[]} */
  let shown = [];
  let cursor = 0;
  /** @type {AbortController | null} */
  let reading = null;
  let connection = new AbortController();

  /** @param {AbortSignal} stop */
  async function follow(stop) {
    while (!stop.aborted) {
      try {
        connection = new AbortController();
        if (await read(AbortSignal.any([stop, connection.signal]))) continue;
      } catch {
        // A broken stream is reopened like one that ended; the banner gives the cause.
      }
      if (stop.aborted) return;
      update(state, badge("Reconnecting", "warn"));
      await sleep(REFRESH_MS, stop);
    }
  }

  /** Returns true if it stopped because it fell behind, and should skip ahead. @param {AbortSignal} stop */
  async function read(stop) {
    cursor = Math.max(cursor, status.last_event_id - ROWS);
    for await (const frames of readStream(cursor, stop)) {
      if (stop.aborted) return false;
      for (const { event, id, data } of frames) {
        if (event === "info" && !connectionError) update(state, badge("Live", "good"));
        if (event === "gap") update(gap, `There is a gap: ${data}.`);
        if (event === "message") {
          cursor = Number(id);
          arrived.push(data);
        }
      }
      arrived = arrived.slice(-ROWS);
      if (status.last_event_id - cursor > MAX_LAG) return true;
    }
    return false;
  }

  function draw() {
    const fresh = arrived.map((text) => /** @type {Envelope} */ (parseAnswer(text)));
    arrived = [];
    shown = [...fresh.reverse(), ...shown].slice(0, ROWS);
    list.show(shown, () => empty("Waiting for events", "Each one appears here as it is released."));
  }

  function pauseOrResume() {
    if (reading) {
      reading.abort();
      reading = null;
      draw();
      update(state, badge("Paused", "warn"));
    } else {
      reading = new AbortController();
      follow(AbortSignal.any([signal, reading.signal]));
    }
    update(toggle, reading ? "Pause" : "Resume");
  }

  draw();
  pauseOrResume();
  // A stream to a gateway that hangs stays open and looks quiet, so a failed status reopens it.
  let wasDisconnected = false;
  onStatus(signal, () => {
    if (connectionError || wasDisconnected) connection.abort();
    wasDisconnected = connectionError !== null;
  });
  repeat(DRAW_MS, signal, () => arrived.length > 0 && draw());
  return [
    eventsHeading("live", `The latest ${ROWS} released events. Open one to see its journey.`),
    h("div", { class: "toolbar" }, toggle, state, gap),
    h("div", { class: "card" }, list.element),
  ];
}
