import { call } from "../lib/api.js";
import { h, update } from "../lib/dom.js";
import { brief, bytes, sentence } from "../lib/format.js";
import { may } from "../lib/session.js";
import { onStatus, refreshStatus, status } from "../lib/status.js";
import { action, ask } from "../parts/actions.js";
import {
  badge,
  card,
  empty,
  heading,
  link,
  longText,
  nothing,
  reason,
  time,
  twoLines,
} from "../parts/blocks.js";
import { pagedList } from "../parts/paged-list.js";
import { steadyTable } from "../parts/steady-table.js";

/** @import { AbandonedSlot, Page, Refusal, ReplicationSlot, Source, Warning } from "../lib/types.js" */
/** @import { Layout } from "../parts/table.js" */

const TONES = /** @type {const} */ ({
  starting: "plain",
  polling: "good",
  connected: "good",
  failing: "bad",
});

/** @type {Layout<Source>} */
const SOURCES = {
  key: (source) => source.name,
  columns: [
    ["Source", ({ name, type, path }) => twoLines(h("b", {}, name), [type, path && ` · ${path}`])],
    ["State", (source) => [state(source), toCopy(source)]],
    [
      "Last success",
      ({ fetch }) => (fetch ? timeOr(fetch.last_success_at, "never") : "–"),
      "tight",
    ],
    ["Next poll", ({ fetch }) => timeOr(fetch?.next_at, "–"), "tight"],
    ["Last refusal", lastRefusal, "tight"],
    ["Actions", actions, "actions"],
  ],
};

/** @type {Layout<Warning & {source: string}>} */
const WARNINGS = {
  key: ({ source, at, what }) => `${source} ${at} ${what}`,
  columns: [
    ["At", (warning) => time(warning.at), "tight"],
    ["Source", (warning) => warning.source],
    ["What happened", (warning) => longText(warning.what ?? "–")],
    ["What to do", (warning) => warning.advice],
  ],
};

/** @returns {Layout<Refusal>} */
const refusalsLayout = () => ({
  key: ({ source, at }) => `${source} ${at}`,
  immutable: true,
  columns: [
    ["At", (refusal) => time(refusal.at), "tight"],
    ["Source", (refusal) => refusal.source ?? h("span", { class: "muted" }, "none")],
    ["Answer", (refusal) => `${refusal.status} to ${brief(refusal.method, 20)}`, "tight"],
    ["Reason", (refusal) => reason(refusal.reason)],
    ["Body", ({ body }) => (body ? h("code", {}, longText(body)) : "–")],
  ],
});

/** @type {Page} */
export function sourcesPage(query, signal) {
  const sources = steadyTable(SOURCES, signal);
  const warnings = steadyTable(WARNINGS, signal);
  const warned = card("Warnings of sources that fetch", warnings.element);
  const abandoned = h("div", { class: "concerns" });
  onStatus(signal, () => {
    update(abandoned, status.abandoned_slots.map(abandonedSlot));
    const all = status.sources.flatMap(({ name, fetch }) =>
      (fetch?.warnings ?? []).map((warning) => ({ ...warning, source: name })),
    );
    sources.show(status.sources, () => empty("No sources"));
    warnings.show(all, () => nothing("None."));
    warned.hidden = all.length === 0;
  });
  return [
    heading("Sources", "Where events come from, and the requests that were turned away."),
    abandoned,
    h("div", { class: "card" }, sources.element),
    warned,
    may("viewer") && refusals(query.get("source"), signal),
  ];
}

/** @param {string | null} source @param {AbortSignal} signal */
function refusals(source, signal) {
  const none = () => nothing("No request was refused.");
  const list = pagedList(
    { path: "/refused", query: { source }, layout: refusalsLayout, none, live: true, size: 20 },
    signal,
  );
  return card(
    source ? `Refused requests of ${source}` : "Refused requests",
    list.element,
    source && h("p", { class: "pager" }, link("sources", {}, "Show every source's")),
  );
}

/** How far a PostgreSQL source is behind its server. @param {ReplicationSlot} slot */
function slotFigures({ lag_bytes, retained_wal_bytes }) {
  return h(
    "small",
    {},
    `${bytes(lag_bytes)} behind, holding back ${bytes(retained_wal_bytes)} of WAL`,
  );
}

/** @param {AbandonedSlot} abandoned */
function abandonedSlot({ source, slot }) {
  const loss = `This drops the replication slot ${slot.name}, so the changes that it holds are never released.`;
  return h(
    "div",
    { class: "failure toolbar", "data-key": source },
    `The source ${source} has left the file, but its slot holds back more and more WAL. It was ${bytes(slot.retained_wal_bytes)} when the source last ran.`,
    resetButton(source, loss),
  );
}

/** @param {Source} source */
function state({ fetch }) {
  if (!fetch) return badge("takes requests", "plain");
  return [
    badge(fetch.state, TONES[fetch.state]),
    fetch.failing_since && h("small", {}, " since ", time(fetch.failing_since)),
    fetch.slot && h("div", {}, slotFigures(fetch.slot)),
    reason(fetch.error),
    fetch.advice && h("div", { class: "reason" }, `What to do: ${fetch.advice}.`),
  ];
}

/** What a sender's handshake asks the operator to paste back. @param {Source} source */
function toCopy(source) {
  return source.to_copy.map(({ at, value }) =>
    h("div", {}, "A sender asked you to copy ", h("code", {}, value), " at ", time(at)),
  );
}

/** @param {Source} source */
function lastRefusal({ name, last_refused_at: at }) {
  return at ? link("sources", { source: name }, time(at), "alarm") : "–";
}

/** @param {string | null | undefined} instant @param {string} otherwise */
const timeOr = (instant, otherwise) => (instant ? time(instant) : otherwise);

/** @param {Source} source */
function actions({ name, fetch }) {
  const loss =
    "It forgets its cursor and snapshots, and starts as on its first run. Changes since its last success may never be released, and an event whose id came within dedupe_window is still a duplicate.";
  const poll = () => control(name, "poll", `Asked ${name} to poll now.`);
  return fetch && [action("operator", "Poll now", poll), resetButton(name, loss)];
}

/** @param {string} source @param {string} loss */
function resetButton(source, loss) {
  async function reset() {
    if (await ask(`Reset ${source}?`, loss, "Reset source")) {
      return control(source, "reset", `Source ${source} reset.`);
    }
  }
  return action("admin", "Reset", reset, "risky");
}

/** @param {string} source @param {"poll" | "reset"} how @param {string} done */
async function control(source, how, done) {
  /** @type {{note?: string | null}} */
  const { note } = await call("POST", `/sources/${encodeURIComponent(source)}/${how}`);
  await refreshStatus();
  return note ? `${done} ${sentence(note)}` : done;
}
