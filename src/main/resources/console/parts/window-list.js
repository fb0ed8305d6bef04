import { call } from "../lib/api.js";
import { h, update } from "../lib/dom.js";
import { brief, counted, duration, number } from "../lib/format.js";
import { serverNow } from "../lib/status.js";
import { repeat } from "../lib/timers.js";
import { action, ask } from "./actions.js";
import { identifier, time, twoLines } from "./blocks.js";
import { pagedList } from "./paged-list.js";
import { showEvent } from "./payload.js";

/** @import { OpenWindow, Query } from "../lib/types.js" */
/** @import { Layout } from "./table.js" */

const TICK_MS = 200;
const GONE = "That window had already closed.";

/** @param {Query} query @param {() => Node} none @param {AbortSignal} signal */
export function windowList(query, none, signal) {
  const list = pagedList({ path: "/pending", query, layout, none, live: true }, signal);
  repeat(TICK_MS, signal, () => {
    for (const timer of list.element.querySelectorAll("div"))
      if (timer.role === "timer") tick(timer);
  });
  return list;
}

/** @param {() => Promise<void>} reload @returns {Layout<OpenWindow>} */
function layout(reload) {
  /** @param {"flush" | "cancel"} how @param {OpenWindow} window @param {string} done */
  async function close(how, window, done) {
    /** @type {{count: number}} */
    const { count } = await call("POST", `/pending/${how}`, { body: { ids: [window.id] } });
    await reload();
    return count > 0 ? done : GONE;
  }

  /** @param {OpenWindow} window */
  async function cancel(window) {
    const loss = `The ${counted(window.count, "event")} held for “${brief(window.key || window.rule, 120)}” will be discarded, and no sink will get any.`;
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
      ["Closes in", countdown, "tight"],
      [
        "Actions",
        (window) => [
          action("View", () => view(window)),
          action("Flush", () => close("flush", window, "Window flushed.")),
          action("Cancel", () => cancel(window), "risky"),
        ],
        "actions",
      ],
    ],
  };
}

/** Fetches the window itself, since the list lacks the result of a merge or a collect. @param {OpenWindow} window */
async function view({ id }) {
  /** @type {OpenWindow} */
  const whole = await call("GET", `/pending/${id}`);
  await showEvent(`What its ${counted(whole.count, "event")} would release`, whole);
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
