import { call } from "../lib/api.js";
import { h, update } from "../lib/dom.js";
import { brief, counted, duration, number } from "../lib/format.js";
import { may } from "../lib/session.js";
import { onStatus, refreshStatus, serverNow, status } from "../lib/status.js";
import { action, ask } from "../parts/actions.js";
import {
  badge,
  card,
  empty,
  heading,
  identifier,
  link,
  more,
  nothing,
  time,
  twoLines,
} from "../parts/blocks.js";
import { filterBar } from "../parts/forms.js";
import { pagedList } from "../parts/paged-list.js";
import { payload } from "../parts/payload.js";

/** @import { Page, Watch, WatchedKey } from "../lib/types.js" */
/** @import { Column, Layout } from "../parts/table.js" */

/** What it means that a key has fired, under each strategy. */
const FIRED = { silence: "silent", timeout: "overdue", threshold: "over the threshold" };

/** @type {Page} */
export function watchesPage(query, signal) {
  const summary = h("div", { class: "watches" });
  const all = () =>
    status.sources.flatMap(({ name, watches }) =>
      watches.map((watch) => ({ source: name, watch })),
    );
  const top = heading("Watches", "What has gone silent, is overdue, or happens too often.");
  if (all().length === 0) {
    const advice = [
      "Add a ",
      h("code", {}, "watch"),
      " to a source to hear of what did not happen.",
    ];
    return [top, h("div", { class: "card" }, empty("No watches", advice))];
  }
  onStatus(signal, () =>
    update(
      summary,
      all().map(({ source, watch }) => watchCard(source, watch)),
    ),
  );
  if (!may("viewer")) return [top, summary];

  const filters = filterBar("watches", query, [
    { name: "source", label: "Source", choices: all().map(({ source }) => source) },
    { name: "watch", label: "Watch", choices: all().map(({ watch }) => watch.name) },
    { name: "key", label: "Key" },
  ]);
  /** @param {"fired" | "waiting"} state @param {Column<WatchedKey>[]} columns @param {string} none */
  const list = (state, columns, none) =>
    pagedList(
      {
        path: "/watches",
        query: { ...filters.query, state },
        layout: (reload) => layout(columns, reload),
        none: () => nothing(filters.filtered ? "None fits these filters." : none),
        live: true,
        size: 20,
        parameter: state,
      },
      signal,
    ).element;
  return [
    top,
    summary,
    filters.element,
    card(
      "Fired",
      list("fired", FIRED_COLUMNS, "Nothing is silent, overdue or over its threshold."),
    ),
    card("Waiting", list("waiting", WAITING_COLUMNS, "No key is being watched.")),
  ];
}

/** @param {string} source @param {Watch} watch */
function watchCard(source, { name, strategy, description, waiting, fired }) {
  return h(
    "article",
    { class: `card figure ${fired > 0 ? "bad" : "good"}`, "data-key": `${source}/${name}` },
    h("h3", {}, link("watches", { source, watch: name }, name)),
    h("strong", {}, `${fired > 0 ? number(fired) : "None"} ${FIRED[strategy]}`),
    h("span", {}, `${counted(waiting, "key")} waiting`),
    h("small", {}, `${source} · ${description}`),
  );
}

/** @type {Column<WatchedKey>} */
const LAST_SEEN = [
  "Last seen",
  ({ last_seen_at: at }) =>
    at ? twoLines(`${duration(-secondsUntil(at))} ago`, time(at)) : "never",
  "tight",
];

/** @type {Column<WatchedKey>[]} */
const FIRED_COLUMNS = [
  [
    "State",
    ({ strategy, fired_at: at }) =>
      twoLines(badge(FIRED[strategy], "bad"), at && ["fired ", time(at)]),
    "tight",
  ],
  LAST_SEEN,
  ["Fires again", dueIn, "tight"],
];

/** @type {Column<WatchedKey>[]} */
const WAITING_COLUMNS = [
  ["Events", (key) => number(key.count), "number"],
  LAST_SEEN,
  ["Fires", dueIn, "tight"],
];

/** @param {Column<WatchedKey>[]} columns @param {() => Promise<void>} reload @returns {Layout<WatchedKey>} */
function layout(columns, reload) {
  /** @param {WatchedKey} watched */
  async function cancel({ id, key, watch }) {
    const effect = `${watch} forgets “${brief(key, 120)}” until its next event, and releases nothing.`;
    if (!(await ask("Stop watching this key?", effect, "Stop watching"))) return;
    /** @type {{count: number}} */
    const { count } = await call("POST", "/watches/cancel", { body: { ids: [id] } });
    await Promise.all([reload(), refreshStatus()]);
    return count > 0 ? "The key is no longer watched." : "That key's watch had already ended.";
  }

  return {
    key: (watched) => watched.id,
    columns: [
      ["Key", ({ key }) => (key ? link("find", { id: key }, identifier(key)) : "all events")],
      ["Watch", (watched) => twoLines(watched.watch, watched.source)],
      ...columns,
      [
        "Actions",
        (watched) => [
          watched.data !== "null" &&
            more("Last data", "The last event's data", () => payload(watched.data)),
          action("operator", "Cancel", () => cancel(watched), "risky"),
        ],
        "actions",
      ],
    ],
  };
}

/** @param {string} instant */
const secondsUntil = (instant) => Math.round((Date.parse(instant) - serverNow()) / 1000);

/** @param {WatchedKey} watched */
function dueIn({ due_at: at }) {
  if (!at) return "–";
  return twoLines(secondsUntil(at) > 0 ? `in ${duration(secondsUntil(at))}` : "now", time(at));
}
