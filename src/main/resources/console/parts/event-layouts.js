import { h } from "../lib/dom.js";
import { brief, number } from "../lib/format.js";
import { href } from "../lib/route.js";
import { identifier, reason, time, twoLines } from "./blocks.js";
import { showEvent } from "./payload.js";

/** @import { Envelope, Rejected } from "../lib/types.js" */
/** @import { Layout } from "./table.js" */

const BY_A_WATCH = ["silence", "timeout", "threshold", "repeat", "resolved"];

/**
 * What an event stands for. Senders can write to `meta` too, so it counts only where a rule released
 * the event, and its values are checked.
 * @param {Envelope} event
 */
export function coalescing(event) {
  const meta = event.source.rule ? JSON.parse(event.meta) : null;
  const count = BY_A_WATCH.includes(event.source.closed_by ?? "")
    ? meta?.count
    : meta?.coalesced_count;
  /** @param {unknown} value */
  const instant = (value) => (typeof value === "string" && Date.parse(value) ? value : null);
  return {
    count: Number.isSafeInteger(count) ? Number(count) : 1,
    firstSeen: instant(meta?.first_seen_at),
    lastSeen: instant(meta?.last_seen_at),
  };
}

/** @param {number} id */
export function journeyLink(id) {
  return h("a", { href: href("event", { id }) }, `#${id}`);
}

/** @returns {Layout<Envelope>} */
export const releasedLayout = () => ({
  key: (event) => event.id,
  immutable: true,
  columns: [
    ["Event", (event) => journeyLink(event.id), "tight"],
    ["Released", (event) => time(event.created_at), "tight"],
    ["Source", ({ source }) => (source.rule ? twoLines(source.name, source.rule) : source.name)],
    ["Type", (event) => brief(event.event_type, 120)],
    ["Entity", (event) => identifier(event.entity_id)],
    ["Stands for", (event) => number(coalescing(event).count), "number"],
    ["Data", (event) => h("code", {}, brief(event.data, 160)), "preview"],
  ],
});

/** @returns {Layout<Rejected>} */
export const rejectedLayout = () => ({
  key: (event) => event.id,
  immutable: true,
  columns: [
    ["Rejected", (event) => time(event.created_at), "tight"],
    ["Rule", (event) => twoLines(event.rule, event.source)],
    ["Entity", (event) => twoLines(identifier(event.entity_id), brief(event.event_type, 120))],
    ["Reason", (event) => reason(event.reason)],
    [
      "Actions",
      (event) =>
        h("button", { type: "button", onclick: () => showEvent("Rejected event", event) }, "View"),
      "actions",
    ],
  ],
});
