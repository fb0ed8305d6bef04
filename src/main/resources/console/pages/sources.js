import { call } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { brief } from "../lib/format.js";
import { href } from "../lib/route.js";
import { onStatus, refreshStatus, status } from "../lib/status.js";
import { action, ask } from "../parts/actions.js";
import { badge, card, empty, heading, nothing, reason, time, twoLines } from "../parts/blocks.js";
import { pagedList } from "../parts/paged-list.js";
import { steadyTable } from "../parts/steady-table.js";

/** @import { Page, Refusal, Source, Warning } from "../lib/types.js" */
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
    ["What happened", (warning) => brief(warning.what, 300)],
    ["What to do", (warning) => warning.advice],
  ],
};

/** @returns {Layout<Refusal>} */
const refusalsLayout = () => ({
  key: ({ source, at }) => `${source} ${at}`,
  columns: [
    ["At", (refusal) => time(refusal.at), "tight"],
    ["Source", (refusal) => refusal.source ?? h("span", { class: "muted" }, "none")],
    ["Answer", (refusal) => `${refusal.status} to ${brief(refusal.method, 20)}`, "tight"],
    ["Reason", (refusal) => reason(refusal.reason)],
    ["Body", ({ body }) => (body ? h("code", {}, brief(body, 300)) : "–")],
  ],
});

/** @type {Page} */
export function sourcesPage(query, signal) {
  const source = query.get("source");
  const sources = steadyTable(SOURCES, signal);
  const warnings = steadyTable(WARNINGS, signal);
  const warned = card("Warnings of sources that fetch", warnings.element);
  onStatus(signal, () => {
    const all = status.sources.flatMap(({ name, fetch }) =>
      (fetch?.warnings ?? []).map((warning) => ({ ...warning, source: name })),
    );
    sources.show(status.sources, () => empty("No sources"));
    warnings.show(all, () => nothing("None."));
    warned.hidden = all.length === 0;
  });
  const refusals = pagedList(
    {
      path: "/refused",
      query: { source },
      layout: refusalsLayout,
      none: () => nothing("No request was refused."),
      live: true,
      size: 20,
    },
    signal,
  );
  return [
    heading("Sources", "Where events come from, and the requests that were turned away."),
    h("div", { class: "card" }, sources.element),
    warned,
    card(
      source ? `Refused requests of ${source}` : "Refused requests",
      refusals.element,
      source &&
        h("p", { class: "pager" }, h("a", { href: href("sources") }, "Show every source's")),
    ),
  ];
}

/** @param {Source} source */
function state({ fetch }) {
  if (!fetch) return badge("takes requests", "plain");
  return [
    badge(fetch.state, TONES[fetch.state]),
    fetch.failing_since && h("small", {}, " since ", time(fetch.failing_since)),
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
  return at ? h("a", { class: "alarm", href: href("sources", { source: name }) }, time(at)) : "–";
}

/** @param {string | null | undefined} instant @param {string} otherwise */
const timeOr = (instant, otherwise) => (instant ? time(instant) : otherwise);

/** @param {Source} source */
function actions({ name, fetch }) {
  /** @param {"poll" | "reset"} how @param {string} done */
  async function control(how, done) {
    await call("POST", `/sources/${encodeURIComponent(name)}/${how}`);
    await refreshStatus();
    return done;
  }
  async function reset() {
    const loss =
      "It forgets its cursor and snapshots, and starts as on its first run. Changes since its last success may never be released.";
    if (await ask(`Reset ${name}?`, loss, "Reset source"))
      return control("reset", `Source ${name} reset.`);
  }
  return (
    fetch && [
      action("Poll now", () => control("poll", `Asked ${name} to poll now.`)),
      action("Reset", reset, "risky"),
    ]
  );
}
