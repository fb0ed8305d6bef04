import { h } from "../lib/dom.js";

/** @import { Child } from "../lib/dom.js" */

/**
 * @template T
 * @typedef {[title: string, cell: (item: T) => Child, style?: string]} Column
 */

/**
 * @template T
 * @typedef {{columns: Column<T>[], key: (item: T) => string | number}} Layout
 */

/**
 * @template T
 * @param {Layout<T>} layout @param {T[]} items
 * @param {(item: T) => boolean} [isGone] whether a row is only still there so that none moves
 */
export function table({ columns, key }, items, isGone) {
  const titles = columns.map(([title, , style]) => h("th", { scope: "col", class: style }, title));
  const rows = items.map((item) =>
    h(
      "tr",
      { "data-key": key(item), class: isGone?.(item) && "gone" },
      columns.map(([title, cell, style]) =>
        h("td", { class: style, "data-title": title }, h("div", {}, cell(item))),
      ),
    ),
  );
  return h(
    "div",
    { class: "table" },
    h("table", {}, h("thead", {}, h("tr", {}, titles)), h("tbody", {}, rows)),
  );
}
