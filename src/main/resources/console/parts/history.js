import { call } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { brief, counted, number, sentence, sum } from "../lib/format.js";
import { serverNow } from "../lib/status.js";
import { badge, longText, time, twoLines } from "./blocks.js";
import { journeyLink } from "./event-layouts.js";

/** @import { HistoryItem, Listing, Query } from "../lib/types.js" */
/** @import { Tone } from "./blocks.js" */
/** @import { Layout } from "./table.js" */
/** @import { Track } from "./timelines.js" */

/** How many of an entity's latest steps are shown. */
export const HISTORY_LIMIT = 100;

/** @type {Record<string, Tone>} */
const TONES = {
  released: "good",
  waiting: "warn",
  watching: "warn",
  fired: "bad",
  rejected: "bad",
  quarantined: "bad",
};
const STILL_WATCHED = ["watching", "fired"];
const NEVER_HELD = ["repeat", "late", "dropped", "rejected", "duplicate", "unknown"];

/** @type {Layout<HistoryItem>} */
export const HISTORY = {
  // The key leaves out the fate, so that a window which closes changes in its own row.
  key: (item) => [item.since ?? item.at, item.source, item.rule].join(),
  columns: [
    ["At", (item) => time(item.at), "tight"],
    ["Fate", ({ fate }) => badge(fate, TONES[fate] ?? "plain"), "tight"],
    ["Rule", (item) => twoLines(item.rule || "No rule", item.source)],
    ["Events", (item) => eventCount(item), "number"],
    ["What happened", (item) => h("div", { class: "reason" }, longText(sentence(item.detail)))],
    ["Outcome", outcome, "tight"],
  ],
};

/** @param {Query} about @param {AbortSignal} signal */
export async function fetchHistory(about, signal) {
  const query = { limit: HISTORY_LIMIT, ...about };
  /** @type {Listing<HistoryItem>} */
  const { items } = await call("GET", "/history", { query, signal });
  return items;
}

/** An entity's history, as a track for each rule. @param {HistoryItem[]} items */
export function tracks(items) {
  const byRule = Map.groupBy(items, (item) => `${item.source} · ${item.rule || "no rule"}`);
  return [...byRule].map(([title, own]) => track(title, own));
}

/** @param {string} title @param {HistoryItem[]} items @returns {Track} */
function track(title, items) {
  const released = items.filter((item) => item.fate === "released");
  const held = items.filter((item) => item.since && item.rule && !NEVER_HELD.includes(item.fate));
  const arrivals = sum(items.map((item) => item.arrivals));
  const resent = sum(items.map((item) => item.resent));
  const counts = [
    arrivals > 0 && `${counted(arrivals, "event")} in, ${number(released.length)} out`,
    // A watch consumes no event, so its track has only what it released.
    arrivals === 0 && released.length > 0 && `${counted(released.length, "event")} out`,
    ...items.filter((item) => STILL_WATCHED.includes(item.fate)).map((item) => item.fate),
    resent > 0 && `${number(resent)} sent again`,
  ];
  return {
    title,
    note: counts.filter(Boolean).join(", "),
    // History records only the first and the last arrival of each group of events.
    inputs: items
      .filter((item) => item.count > 0 || item.resent > 0 || item.last_seen_at)
      .flatMap(({ since, last_seen_at, at, fate }) =>
        [since ?? at, last_seen_at ?? since ?? at].map((arrival) => ({
          at: arrival,
          outcome: NEVER_HELD.includes(fate) ? fate : "held",
          value: null,
        })),
      ),
    windows: held.map((item) => ({
      opened_at: item.since ?? item.at,
      // An open window is drawn up to now, or a far deadline would squeeze all else into a dot.
      closed_at: item.flush_at ? new Date(serverNow()).toISOString() : item.at,
      count: item.count,
      reverted: item.fate === "reverted" || item.fate === "cancelled",
    })),
    outputs: released.map((item) => ({ at: item.at, count: item.count, value: `#${item.event}` })),
  };
}

/** @param {HistoryItem} item */
function outcome({ event, event_type, fate, flush_at }) {
  if (event)
    return twoLines(journeyLink(event), fate === "released" && brief(event_type ?? "", 30));
  if (!flush_at) return "–";
  return [STILL_WATCHED.includes(fate) ? "fires " : "closes ", time(flush_at)];
}

/** @param {HistoryItem} item */
function eventCount({ count, resent }) {
  return count || resent ? number(count || resent) : "–";
}
