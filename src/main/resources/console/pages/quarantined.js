import { call } from "../lib/api.js";
import { h, update } from "../lib/dom.js";
import { brief, counted, number } from "../lib/format.js";
import { onStatus, refreshStatus, status } from "../lib/status.js";
import { action, ask } from "../parts/actions.js";
import { empty, identifier, reason, time, twoLines } from "../parts/blocks.js";
import { confirmCounted } from "../parts/bulk.js";
import { pagedList } from "../parts/paged-list.js";
import { windowsHeading } from "./windows.js";

/** @import { Page, Quarantined } from "../lib/types.js" */
/** @import { Layout } from "../parts/table.js" */

const ROWS = { path: "/quarantined", noun: "window" };
const LOSS = "No sink will get the events that are held.";

/** @type {Page} */
export function quarantinedPage(_query, signal) {
  /** @param {"retry" | "discard"} how @param {object} body */
  async function settle(how, body) {
    /** @type {{count: number}} */
    const { count } = await call("POST", `/quarantined/${how}`, { body });
    await Promise.all([list.reload(), refreshStatus()]);
    return `${how === "retry" ? "Retried" : "Discarded"} ${counted(count, "window")}.`;
  }

  async function retryAll() {
    const effect = "One that still cannot be closed comes back here.";
    const bound = await confirmCounted(ROWS, { verb: "Retry", effect, style: "primary" });
    return bound && settle("retry", { all: true, bound });
  }

  async function discardAll() {
    const bound = await confirmCounted(ROWS, { verb: "Discard", effect: LOSS });
    return bound && settle("discard", { all: true, bound });
  }

  /** @param {Quarantined} window */
  async function discard({ id, count }) {
    const question = `Discard this window of ${counted(count, "event")}?`;
    if (await ask(question, LOSS, "Discard events")) return settle("discard", { ids: [id] });
  }

  /** @returns {Layout<Quarantined>} */
  const layout = () => ({
    key: (window) => window.id,
    columns: [
      ["Entity", (window) => twoLines(identifier(window.entity_id), brief(window.event_type, 120))],
      ["Rule", (window) => twoLines(window.rule, window.source)],
      ["Events", (window) => number(window.count), "number"],
      ["Since", (window) => time(window.quarantined_at), "tight"],
      ["Reason", (window) => reason(window.reason)],
      [
        "Actions",
        (window) => [
          action("operator", "Retry", () => settle("retry", { ids: [window.id] })),
          action("operator", "Discard", () => discard(window), "risky"),
        ],
        "actions",
      ],
    ],
  });
  const none = () =>
    empty("No quarantined windows", "A window waits here, whole, if it cannot be closed.");
  const list = pagedList({ path: "/quarantined", layout, none, live: true }, signal);

  const actions = h("div", { class: "actions" });
  onStatus(signal, () =>
    update(
      actions,
      status.quarantined_windows > 0 && [
        action("operator", "Retry all", retryAll),
        action("operator", "Discard all", discardAll, "risky"),
      ],
    ),
  );

  return [
    windowsHeading("quarantined", "Windows that could not be closed. All others carry on."),
    actions,
    h("div", { class: "card" }, list.element),
  ];
}
