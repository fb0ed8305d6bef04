import { call } from "../lib/api.js";
import { h, update } from "../lib/dom.js";
import { brief, counted, duration, number } from "../lib/format.js";
import { serverNow } from "../lib/status.js";
import { repeat } from "../lib/timers.js";
import { action, ask } from "./actions.js";
import { identifier, time, twoLines } from "./blocks.js";
import { pagedList } from "./paged-list.js";
import { showEvent } from "./payload.js";

/** @import { Listing, OpenWindow, Query } from "../lib/types.js" */
/** @import { Layout } from "./table.js" */

const TICK_MS = 200;
const RELEASES_NOTHING =
  "Closed now, the window would end without an event: it released its first when it opened, or its value is back where it began. This is what it holds.";
const WAITING_FOR = {
  limit: "Held back by its rule's limit",
  not_during: "Held back by not_during",
};
const GONE = "That window had already closed.";

/** @param {Query} query @param {() => Node} none @param {AbortSignal} signal */
export function windowList(query, none, signal) {
  const options = { path: "/pending", query, none, live: true, byKeys: windowsById };
  const list = pagedList({ ...options, layout: windowLayout }, signal);
  countDown(list.element, signal);
  return list;
}

/** Those of these windows that are still open. @param {string[]} ids @param {AbortSignal} signal */
export async function windowsById(ids, signal) {
  if (ids.length === 0) return [];
  /** @type {Listing<OpenWindow>} */
  const { items } = await call("GET", "/pending", { query: { id: ids.join() }, signal });
  return items;
}

/** Keeps the countdowns within an element running. @param {HTMLElement} element @param {AbortSignal} signal */
export function countDown(element, signal) {
  repeat(TICK_MS, signal, () => {
    for (const timer of element.querySelectorAll("div")) if (timer.role === "timer") tick(timer);
  });
}

/** @param {() => Promise<void>} reload @returns {Layout<OpenWindow>} */
export function windowLayout(reload) {
  /** @param {"flush" | "cancel"} how @param {OpenWindow} window @param {string} done */
  async function close(how, window, done) {
    /** @type {{count: number}} */
    const { count } = await call("POST", `/pending/${how}`, { body: { ids: [window.id] } });
    await reload();
    return count > 0 ? done : GONE;
  }

  /** @param {OpenWindow} window */
  async function cancel(window) {
    const loss = `It has taken ${counted(window.count, "event")} for “${brief(window.key || window.rule, 120)}” so far. All that it holds will be discarded.`;
    if (!(await ask("Cancel this window?", loss, "Discard events"))) return;
    return close("cancel", window, "Window cancelled.");
  }

  return {
    key: (window) => window.id,
    columns: [
      ["Entity", (window) => twoLines(identifier(window.entity_id), brief(window.event_type, 120))],
      ["Rule", (window) => twoLines(window.rule, `${window.source} · ${window.strategy}`)],
      ["Key", (window) => identifier(window.key)],
      ["Events", (window) => number(window.count), "number"],
      ["Opened", (window) => time(window.first_seen_at), "tight"],
      [
        "Closes in",
        (window) => [
          countdown(window),
          window.waiting_for && h("small", {}, WAITING_FOR[window.waiting_for]),
        ],
        "tight",
      ],
      [
        "Actions",
        (window) => [
          action("viewer", "View", () => view(window)),
          action("operator", "Flush", () => close("flush", window, "Window flushed.")),
          action("operator", "Cancel", () => cancel(window), "risky"),
        ],
        "actions",
      ],
    ],
  };
}

/** Fetches the window itself, since the list lacks the result of a merge or a collect. @param {OpenWindow} window */
async function view({ id }) {
  /** @type {OpenWindow & {releases: boolean}} */
  const whole = await call("GET", `/pending/${id}`);
  const events = counted(whole.count, "event");
  await (whole.releases
    ? showEvent(`What its ${events} would release`, whole)
    : showEvent(`Its ${events} would release nothing`, whole, RELEASES_NOTHING));
  return undefined;
}

/** @param {OpenWindow} window */
function countdown(window) {
  const timer = h("div", {
    role: "timer",
    title: window.flush_at,
    "data-from": Date.parse(window.last_seen_at),
    "data-until": Date.parse(window.flush_at),
  });
  tick(timer);
  return timer;
}

/** @param {HTMLElement} timer */
function tick(timer) {
  const until = Number(timer.getAttribute("data-until"));
  const max = Math.max(1, until - Number(timer.getAttribute("data-from")));
  const left = Math.max(0, until - serverNow());
  update(
    timer,
    h("progress", { max, value: left, "aria-hidden": "true" }),
    left > 0 ? duration(Math.ceil(left / 1000)) : "due",
  );
}
