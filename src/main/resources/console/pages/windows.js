import { call } from "../lib/api.js";
import { h, update } from "../lib/dom.js";
import { counted } from "../lib/format.js";
import { href } from "../lib/route.js";
import { onStatus, status } from "../lib/status.js";
import { action, ask } from "../parts/actions.js";
import { empty, heading, tabs } from "../parts/blocks.js";
import { eventFilters, filterBar } from "../parts/forms.js";
import { windowList } from "../parts/window-list.js";

/** @import { Child } from "../lib/dom.js" */
/** @import { Page, Query } from "../lib/types.js" */

const VIEWS = { windows: "Open", quarantined: "Quarantined" };

const CLOSINGS = /** @type {const} */ ({
  flush: {
    verb: "Flush",
    done: "Flushed",
    style: "primary",
    effect: "What they hold is released now.",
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
  onStatus(signal, () =>
    update(
      lead,
      `${counted(status.open_windows, "window")} in all. Flush releases one now; cancel discards it.`,
    ),
  );
  /** @param {keyof typeof CLOSINGS} how @param {string} [style] */
  const forAll = (how, style) =>
    action(
      `${CLOSINGS[how].verb} all${filters.filtered ? " that match" : ""}`,
      () => closeAll(how, filters.query).finally(list.reload),
      style,
    );
  return [
    windowsHeading("windows", lead),
    filters.element,
    h("div", { class: "actions" }, forAll("flush"), forAll("cancel", "risky")),
    h("div", { class: "card" }, list.element),
  ];
}

/** @param {keyof typeof CLOSINGS} how @param {Query} matching */
async function closeAll(how, matching) {
  const { verb, done, style, effect } = CLOSINGS[how];
  /** @type {{count: number}} */
  const found = await call("GET", "/pending/count", { query: matching });
  if (found.count === 0) return "No open window matches.";
  const windows = counted(found.count, "window");
  if (!(await ask(`${verb} ${windows}?`, effect, `${verb} ${windows}`, style))) return;
  let total = 0;
  /** @type {string | undefined} */
  let after;
  do {
    /** @type {{count: number, next?: string}} */
    const part = await call("POST", `/pending/${how}`, { body: { matching, after } });
    total += part.count;
    after = part.next;
  } while (after);
  return `${done} ${counted(total, "window")}.`;
}
