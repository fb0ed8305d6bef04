import { call } from "../lib/api.js";
import { h, update } from "../lib/dom.js";
import { releaseRow } from "../lib/pointer.js";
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
 * `byKeys` looks up rows that are held under the pointer after they have moved to another page.
 * @template T
 * @param {{path: string, query?: Query, layout: (reload: () => Promise<void>) => Layout<T>,
 *   none: () => Node, live?: boolean, size?: number, parameter?: string,
 *   byKeys?: (keys: string[], signal: AbortSignal) => Promise<T[]>}} list
 * @param {AbortSignal} signal
 */
export function pagedList(list, signal) {
  const { path, query, none, live, size = PAGE_SIZE, parameter = "after", byKeys } = list;
  const layout = list.layout(load);
  const rows = steadyTable(layout, signal);
  const pagers = [h("div", { class: "pager" }), h("div", { class: "pager" })];
  const element = h("div", { class: "paged" }, pagers[0], rows.element, pagers[1]);
  let cursors = currentRoute().query.get(parameter)?.split(",").filter(Boolean) ?? [];
  /** @type {string | null} */
  let next = null;
  let latest = 0;
  let drawn = false;
  let paging = Promise.resolve();

  /** @returns {Promise<void>} */
  async function load() {
    const requestNumber = ++latest;
    try {
      /** @type {Listing<T>} */
      const page = await fetchPage(path, query, size, cursors.at(-1), signal);
      const others = await heldElsewhere(page);
      if (requestNumber !== latest) return;
      if (page.items.length === 0 && page.next === null && cursors.length > 0) {
        return showPage(cursors.slice(0, -1));
      }
      next = page.next;
      if (!drawn) rows.forget();
      drawn = true;
      rows.show(page.items, next === null ? none : searchGoesOn, others);
      for (const pager of pagers) update(pager, (next !== null || cursors.length > 0) && buttons());
    } catch (error) {
      // Rows that are already there stay, under the banner that says they may be out of date.
      if (requestNumber !== latest || drawn) return;
      const again = h("button", { type: "button", onclick: load }, "Try again");
      rows.show([], () => h("div", { class: "empty" }, failure(error), again));
    }
  }

  /** @param {Listing<T>} page */
  async function heldElsewhere(page) {
    const listed = new Set(page.items.map((item) => String(layout.key(item))));
    const missing = rows.heldKeys().filter((key) => !listed.has(key));
    if (missing.length === 0 || (page.next === null && cursors.length === 0)) return [];
    return byKeys ? byKeys(missing, signal) : null;
  }

  /** @param {string[]} leading the cursors that lead to the page */
  async function showPage(leading) {
    cursors = leading;
    next = null;
    drawn = false;
    amendRoute({ [parameter]: cursors.join(",") });
    await load();
    releaseRow();
    if (element.getBoundingClientRect().top < 0) element.scrollIntoView();
  }

  function buttons() {
    /** @param {string} label @param {() => string[] | false} target the cursors, if there is a page */
    const button = (label, target) => {
      // Each click waits for the page before it, which gives the next cursor.
      const onclick = () => {
        paging = paging.then(async () => {
          const leading = target();
          if (leading) await showPage(leading);
        });
      };
      // The disabled attribute is not used, since it would take the focus from the button.
      const attributes = { "aria-disabled": String(!target()), "data-repeats": true };
      return h("button", { type: "button", onclick, ...attributes }, label);
    };
    return [
      h("small", {}, `Page ${cursors.length + 1}`),
      button("Previous", () => cursors.length > 0 && cursors.slice(0, -1)),
      button("Next", () => next !== null && [...cursors, next]),
    ];
  }

  // A refresh would supersede the loading of a page that a click waits for.
  if (live) repeat(REFRESH_MS, signal, () => paging.then(load));
  else load();
  return { element, reload: load };
}

const searchGoesOn = () => empty("Nothing so far", "The next page searches further.");

/**
 * The gateway looks at a bounded number of rows a call, so filling a page may take several. A full
 * page has a cursor even if nothing follows, so one more call looks ahead.
 * @template T
 * @param {string} path @param {Query | undefined} query @param {number} size
 * @param {string | undefined} start @param {AbortSignal} signal
 * @returns {Promise<Listing<T>>}
 */
async function fetchPage(path, query, size, start, signal) {
  /** @param {string | undefined} after @param {number} limit @returns {Promise<Listing<T>>} */
  const get = (after, limit) => call("GET", path, { query: { ...query, after, limit }, signal });
  let { items, next } = await get(start, size);
  for (let calls = 1; next !== null && calls < MAX_CALLS; calls++) {
    const isFull = items.length >= size;
    const more = await get(next, isFull ? 1 : size - items.length);
    if (isFull && more.items.length > 0) break;
    items = [...items, ...more.items];
    next = more.next;
  }
  return { items, next };
}
