import { h } from "../lib/dom.js";
import { number } from "../lib/format.js";
import { empty, heading, longText, time } from "../parts/blocks.js";
import { filterBar } from "../parts/forms.js";
import { pagedList } from "../parts/paged-list.js";

/** @import { AuditRecord, Page } from "../lib/types.js" */
/** @import { Layout } from "../parts/table.js" */

/** @returns {Layout<AuditRecord>} */
const layout = () => ({
  key: (record) => record.id,
  immutable: true,
  columns: [
    ["At", (record) => time(record.at), "tight"],
    ["By", (record) => record.by],
    ["Action", (record) => h("b", {}, record.action)],
    ["Target", (record) => h("code", {}, longText(record.target))],
    ["Count", (record) => number(record.count), "number"],
  ],
});

/** @type {Page} */
export function auditPage(query, signal) {
  const filters = filterBar("audit", query, [
    { name: "by", label: "By", hint: "a token's name" },
    { name: "action", label: "Action", hint: "flush" },
  ]);
  const none = () =>
    filters.filtered
      ? empty("No act fits these filters")
      : empty("Nothing has been changed", "A flush, a retry, an erasure and the like show here.");
  const list = pagedList(
    { path: "/audit", query: filters.query, layout, none, live: true },
    signal,
  );
  return [
    heading(
      "Audit",
      "Who changed what, newest first. An entity or key is kept only as its digest.",
    ),
    filters.element,
    h("div", { class: "card" }, list.element),
  ];
}
