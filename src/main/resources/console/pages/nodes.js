import { h, update } from "../lib/dom.js";
import { onStatus, status } from "../lib/status.js";
import { badge, card, heading, nothing, time, twoLines } from "../parts/blocks.js";
import { table } from "../parts/table.js";

/** @import { Difference, LiveNode, Page } from "../lib/types.js" */
/** @import { Layout } from "../parts/table.js" */

/** @type {Layout<LiveNode>} */
const NODES = {
  key: (node) => node.id,
  columns: [
    ["Node", ({ host, id }) => twoLines(host, id)],
    ["Started", (node) => time(node.started_at), "tight"],
  ],
};

/** @type {Layout<Difference>} */
const DIFFERENCES = {
  key: (difference) => difference.part,
  columns: [
    ["Part", (difference) => h("code", {}, difference.part)],
    ["Versions", (difference) => difference.versions.map(version)],
  ],
};

/** @type {Page} */
export function nodesPage(_query, signal) {
  const nodes = h("div");
  const differences = h("div");
  onStatus(signal, () => {
    update(nodes, table(NODES, status.live_nodes));
    update(
      differences,
      status.differences.length > 0
        ? [
            table(DIFFERENCES, status.differences),
            h(
              "p",
              { class: "pager muted" },
              "Give the nodes the same file and secrets, and reload each.",
            ),
          ]
        : nothing("All nodes run the same sources and sinks."),
    );
  });
  return [
    heading("Nodes", `The processes that share this database. This one is Lull ${status.version}.`),
    card("Live nodes", nodes),
    card("Differences", differences),
  ];
}

/** @param {Difference["versions"][number]} version */
function version({ fingerprint, nodes }) {
  /** @param {string} id */
  const name = (id) =>
    `${status.live_nodes.find((node) => node.id === id)?.host} (${id.slice(0, 8)})`;
  const label = fingerprint ? badge(fingerprint, "plain") : badge("absent", "warn");
  return h("p", { class: "version" }, label, ` on ${nodes.map(name).join(", ")}`);
}
