import { call } from "../lib/api.js";
import { h, update } from "../lib/dom.js";
import { counted } from "../lib/format.js";
import { href } from "../lib/route.js";
import { onStatus, refreshStatus, status } from "../lib/status.js";
import { action } from "../parts/actions.js";
import { card, empty, heading, nothing, tabs, time } from "../parts/blocks.js";
import { confirmCounted } from "../parts/bulk.js";
import { eventFilters, filterBar } from "../parts/forms.js";
import { steadyTable } from "../parts/steady-table.js";
import { windowLayout, windowList, windowsById } from "../parts/window-list.js";

/** @import { Child } from "../lib/dom.js" */
/** @import { Page, Query, StuckWindow } from "../lib/types.js" */

const VIEWS = { windows: "Open", quarantined: "Quarantined" };

const CLOSINGS = /** @type {const} */ ({
  flush: {
    verb: "Flush",
    done: "Flushed",
    style: "primary",
    effect: "They close now, and release what they would have at their deadlines.",
  },
  cancel: {
    verb: "Cancel",
    done: "Cancelled",
    style: "danger",
    effect: "The events that they hold are discarded, and no sink will get them.",
  },
});

/** @param {keyof typeof VIEWS} view @param {Child} lead */
export function windowsHeading(view, lead) {
  const views = tabs(
    "Windows",
    Object.entries(VIEWS).map(([path, name]) => [name, href(path), path === view]),
  );
  return heading(`${VIEWS[view]} windows`, lead, views);
}

/** @type {Page} */
export function windowsPage(query, signal) {
  const rules = status.sources.flatMap((source) => source.rules.map((rule) => rule.name));
  const filters = filterBar("windows", query, [
    ...eventFilters(),
    { name: "rule", label: "Rule", choices: rules },
    { name: "key", label: "Key" },
  ]);
  const none = () =>
    filters.filtered
      ? empty("No open window fits these filters")
      : empty("No open windows", "A window opens when a rule holds an event back.");
  const list = windowList(filters.query, none, signal);
  const lead = h("span");
  /** @param {keyof typeof CLOSINGS} how @param {string} [style] */
  const forAll = (how, style) =>
    action(
      "operator",
      `${CLOSINGS[how].verb} all${filters.filtered ? " that match" : ""}`,
      () => closeAll(how, filters.apply()).finally(list.reload),
      style,
    );
  const actions = h("div", { class: "actions" });
  onStatus(signal, () => {
    const total = status.open_windows;
    update(lead, `${counted(total, "window")} in all.`);
    update(actions, total > 0 && [forAll("flush"), forAll("cancel", "risky")]);
  });
  return [
    windowsHeading("windows", lead),
    ...stuckWindows(signal),
    filters.element,
    actions,
    h("div", { class: "card" }, list.element),
  ];
}

/** Says why windows are stuck, and lists them, whatever the filters are. @param {AbortSignal} signal */
function stuckWindows(signal) {
  const reasons = h("div", { class: "concerns" });
  const rows = steadyTable(windowLayout(refreshStatus), signal);
  const listed = card("Stuck", rows.element);
  onStatus(signal, async () => {
    update(reasons, status.stuck_windows.map(whyStuck));
    const ids = status.stuck_windows.map((window) => window.id);
    listed.hidden = ids.length === 0;
    // The banner reports a lost connection, and the rows stay as they were.
    const open = await windowsById(ids, signal).catch(() => null);
    if (open) rows.show(open, () => nothing("None."));
  });
  return [reasons, listed];
}

/** @param {StuckWindow} window */
function whyStuck({ id, source, rule, since, reason }) {
  const text = [`A window of ${source} · ${rule} is stuck since `, time(since), `: ${reason}`];
  return h("p", { class: "failure", "data-key": id }, text);
}

/** @param {keyof typeof CLOSINGS} how @param {{query: Query, words: string}} filter */
async function closeAll(how, { query, words }) {
  const scope = words ? `These are the windows with ${words}.` : "These are all open windows.";
  const rows = { path: "/pending", query, noun: "window", scope };
  const bound = await confirmCounted(rows, CLOSINGS[how]);
  if (!bound) return;
  let total = 0;
  /** @type {string | undefined} */
  let after;
  do {
    /** @type {{count: number, next?: string}} */
    const part = await call("POST", `/pending/${how}`, { body: { matching: query, bound, after } });
    total += part.count;
    after = part.next;
  } while (after);
  return `${CLOSINGS[how].done} ${counted(total, "window")}.`;
}
