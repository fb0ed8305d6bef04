import { h } from "../lib/dom.js";

/** @import { Child } from "../lib/dom.js" */

/**
 * @template T
 * @typedef {[title: string, cell: (item: T) => Child, style?: string]} Column
 */

/**
 * `immutable` says that an item never changes, so that its row stays true after it has left a list.
 * @template T
 * @typedef {{columns: Column<T>[], key: (item: T) => string | number, immutable?: boolean}} Layout
 */

/**
 * Gives each item a key of its own, even where the layout gives two the same.
 * @template T
 * @param {Layout<T>} layout @param {T[]} items
 */
export function keyed(layout, items) {
  /** @type {Map<string, T>} */
  const rows = new Map();
  for (const item of items) {
    let key = String(layout.key(item));
    while (rows.has(key)) key += "'";
    rows.set(key, item);
  }
  return rows;
}

/**
 * @template T
 * @param {Layout<T>} layout @param {T[] | Map<string, T>} items
 * @param {(key: string) => string | false} [absence] what to say in a row that has left the list
 */
export function table(layout, items, absence = () => false) {
  const rows = [...(Array.isArray(items) ? keyed(layout, items) : items)];
  const columns = layout.columns
    .map(([title, cell, style]) => ({
      title,
      style,
      cells: rows.map(([, item]) => h("div", {}, cell(item))),
    }))
    // A role that may do nothing here gets no column of actions.
    .filter(({ style, cells }) => style !== "actions" || cells.some((cell) => cell.firstChild));
  const head = columns.map(({ title, style }) => h("th", { scope: "col", class: style }, title));
  const body = rows.map(([key], index) => {
    const note = absence(key);
    const cells = columns.map(({ title, style, cells }) =>
      h("td", { class: style, "data-title": title, "data-note": note }, cells[index]),
    );
    return h("tr", { "data-key": key, class: note && "gone" }, cells);
  });
  return h(
    "div",
    { class: "table" },
    h("table", {}, h("thead", {}, h("tr", {}, head)), h("tbody", {}, body)),
  );
}
