import { call } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { brief, counted, number, sentence, sum } from "../lib/format.js";
import { REFRESH_MS, status } from "../lib/status.js";
import { repeat } from "../lib/timers.js";
import { badge, time, twoLines } from "./blocks.js";
import { journeyLink } from "./event-layouts.js";

/** @import { HistoryItem, Listing, Query } from "../lib/types.js" */
/** @import { Tone } from "./blocks.js" */
/** @import { Layout } from "./table.js" */
/** @import { Track } from "./timelines.js" */

/** How many of an entity's latest steps are shown. */
export const HISTORY_LIMIT = 100;

/** @type {Record<string, Tone>} */
const TONES = { released: "good", waiting: "warn", rejected: "bad", quarantined: "bad" };
const NEVER_HELD = ["repeat", "late", "dropped", "rejected", "unknown"];

/** @type {Layout<HistoryItem>} */
export const HISTORY = {
  key: (item) => [item.since ?? item.at, item.source, item.rule, item.fate, item.event].join(),
  columns: [
    ["At", (item) => time(item.at), "tight"],
    ["Fate", ({ fate }) => badge(fate, TONES[fate] ?? "plain"), "tight"],
    ["Rule", (item) => twoLines(item.rule || "No rule", item.source)],
    ["Events", (item) => number(item.count), "number"],
    ["What happened", (item) => h("div", { class: "reason" }, sentence(brief(item.detail, 600)))],
    ["Outcome", outcome, "tight"],
  ],
};

/**
 * Polls a history, because the fate of an event that waits will change.
 * @param {Query} about @param {AbortSignal} signal
 * @param {(items: HistoryItem[]) => void} show @param {(error: unknown) => void} fail called only until the first success
 */
export function followHistory(about, signal, show, fail) {
  let shown = false;
  repeat(REFRESH_MS, signal, async () => {
    try {
      /** @type {Listing<HistoryItem>} */
      const { items } = await call("GET", "/history", {
        query: { ...about, limit: HISTORY_LIMIT },
        signal,
      });
      shown = true;
      show(items);
    } catch (error) {
      if (!shown) fail(error);
    }
  });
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
  return {
    title,
    note: `${counted(sum(items.map((item) => item.count)), "event")} in, ${number(released.length)} out`,
    // History records only the first and the last arrival of each group of events.
    inputs: items.flatMap(({ since, last_seen_at, at, fate }) =>
      [since ?? at, last_seen_at ?? since ?? at].map((arrival) => ({
        at: arrival,
        outcome: NEVER_HELD.includes(fate) ? fate : "held",
        value: null,
      })),
    ),
    windows: held.map((item) => ({
      opened_at: item.since ?? item.at,
      // An open window is drawn up to now, or a far deadline would squeeze all else into a dot.
      closed_at: item.flush_at ? status.now : item.at,
      count: item.count,
      reverted: item.fate === "reverted" || item.fate === "cancelled",
    })),
    outputs: released.map((item) => ({ at: item.at, count: item.count, value: `#${item.event}` })),
  };
}

/** @param {HistoryItem} item */
function outcome({ event, flush_at }) {
  if (event) return journeyLink(event);
  return flush_at ? ["closes ", time(flush_at)] : "–";
}
