import { h } from "../lib/dom.js";
import { brief } from "../lib/format.js";
import { indented } from "../lib/json.js";
import { dialog } from "./actions.js";
import { facts } from "./blocks.js";

/** @import { Child } from "../lib/dom.js" */
/** @import { Held, RawJson } from "../lib/types.js" */

// A payload may be 25 MB, which would freeze the tab.
const MAX_SHOWN = 100_000;

/** @param {RawJson} json */
export function payload(json) {
  const view = h("pre", { class: "payload", tabindex: 0 });
  let remaining = MAX_SHOWN;
  for (const [kind, token] of indented(json)) {
    const text = brief(token, remaining);
    view.append(kind === "layout" ? text : h("span", { class: kind }, text));
    remaining -= token.length;
    if (remaining < 0) break;
  }
  const save = h("button", { type: "button", onclick: () => download(json) }, "Download all of it");
  return [view, remaining < 0 && h("div", { class: "pager" }, h("small", {}, "Cut short."), save)];
}

/** @param {Held} event @returns {[string, Child][]} */
export function identity(event) {
  return [
    ["Event type", h("code", {}, event.event_type)],
    ["Entity id", event.entity_id === null ? "none" : h("code", {}, event.entity_id)],
    ["Event id", h("code", {}, event.event_id)],
  ];
}

/** Shows an event that was not released, and so has no page of its own.
 * @param {string} title @param {Held} event @param {string} [note] */
export function showEvent(title, event, note) {
  return dialog(title, [
    note && h("p", { class: "note" }, note),
    facts(identity(event)),
    ...payload(event.data),
  ]);
}

/** @param {RawJson} json */
function download(json) {
  const href = URL.createObjectURL(new Blob([json], { type: "application/json" }));
  h("a", { href, download: "payload.json" }).click();
  URL.revokeObjectURL(href);
}
