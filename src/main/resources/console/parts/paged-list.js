import { call } from "../lib/api.js";
import { h, update } from "../lib/dom.js";
import { amendRoute, currentRoute } from "../lib/route.js";
import { REFRESH_MS } from "../lib/status.js";
import { repeat } from "../lib/timers.js";
import { empty, failure } from "./blocks.js";
import { steadyTable } from "./steady-table.js";

/** @import { Listing, Query } from "../lib/types.js" */
/** @import { Layout } from "./table.js" */

const PAGE_SIZE = 50;
const MAX_CALLS = 10;

/**
 * A table of one of the API's lists, a page at a time. A live one refreshes by itself. The cursors
 * that lead to the page are in the address, under the name `parameter`, so that it can be linked to.
 * @template T
 * @param {{path: string, query?: Query, layout: (reload: () => Promise<void>) => Layout<T>,
 *   none: () => Node, live?: boolean, size?: number, parameter?: string}} list
 * @param {AbortSignal} signal
 */
export function pagedList(list, signal) {
  const { path, query, layout, none, live, size = PAGE_SIZE, parameter = "after" } = list;
  const rows = steadyTable(layout(load), signal);
  const pager = h("div", { class: "pager" });
  let cursors = currentRoute().query.get(parameter)?.split(",") ?? [];
  /** @type {string | null} */
  let next = null;
  let latest = 0;
  let drawn = false;

  async function load() {
    const requestNumber = ++latest;
    try {
      /** @type {Listing<T>} */
      const page = await fetchPage(path, query, size, cursors.at(-1), signal);
      if (requestNumber !== latest) return;
      next = page.next;
      if (!drawn) rows.forget();
      drawn = true;
      rows.show(page.items, nothing);
      update(pager, (next !== null || cursors.length > 0) && pageButtons());
    } catch (error) {
      // Rows that are already there stay, under the banner that says they may be out of date.
      if (requestNumber !== latest || drawn) return;
      const again = h("button", { type: "button", onclick: load }, "Try again");
      rows.show([], () => h("div", { class: "empty" }, failure(error), again));
    }
  }

  /** @param {string[]} path the cursors that lead to the page */
  function showPage(path) {
    cursors = path;
    next = null;
    drawn = false;
    amendRoute({ [parameter]: cursors.join(",") });
    load();
  }

  function nothing() {
    if (next !== null) return empty("Nothing so far", "The next page searches further.");
    return cursors.length > 0 ? empty("Nothing more") : none();
  }

  function pageButtons() {
    const back = () => cursors.length > 0 && showPage(cursors.slice(0, -1));
    const forward = () => next !== null && showPage([...cursors, next]);
    // The disabled attribute is not used, since it would take the focus from the button.
    /** @param {string} label @param {boolean} off @param {() => unknown} onclick */
    const button = (label, off, onclick) =>
      h("button", { type: "button", "aria-disabled": String(off), onclick }, label);
    return [
      h("small", {}, `Page ${cursors.length + 1}`),
      button("Previous", cursors.length === 0, back),
      button("Next", next === null, forward),
    ];
  }

  if (live) repeat(REFRESH_MS, signal, load);
  else load();
  return { element: h("div", {}, rows.element, pager), reload: load };
}

/**
 * The gateway looks at a bounded number of rows a call, so filling a page may take several.
 * @template T
 * @param {string} path @param {Query | undefined} query @param {number} size
 * @param {string | undefined} after @param {AbortSignal} signal
 * @returns {Promise<Listing<T>>}
 */
async function fetchPage(path, query, size, after, signal) {
  /** @type {T[]} */
  const items = [];
  for (let calls = 1, cursor = after; ; calls++) {
    const limit = size - items.length;
    /** @type {Listing<T>} */
    const page = await call("GET", path, { query: { ...query, after: cursor, limit }, signal });
    items.push(...page.items);
    if (page.next === null || items.length >= size || calls === MAX_CALLS) {
      return { items, next: page.next };
    }
    cursor = page.next;
  }
}
