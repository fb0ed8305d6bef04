import { h } from "../lib/dom.js";
import { duration, number } from "../lib/format.js";
import { onStatus, status } from "../lib/status.js";
import { empty, heading, twoLines } from "../parts/blocks.js";
import { sinkActions } from "../parts/sink-actions.js";
import { deadLettersLink, sinkLink, sinkState, sinkTarget } from "../parts/sink-badges.js";
import { steadyTable } from "../parts/steady-table.js";

/** @import { Page, Sink } from "../lib/types.js" */
/** @import { Layout } from "../parts/table.js" */

/** @type {Layout<Sink>} */
const SINKS = {
  key: (sink) => sink.name,
  columns: [
    ["Sink", (sink) => twoLines(sinkLink(sink.name), sinkTarget(sink))],
    ["Takes", (sink) => h("code", {}, sink.filter ?? "–")],
    ["State", sinkState],
    ["Backlog", (sink) => (sink.queues ? number(sink.backlog) : "–"), "number"],
    ["Oldest", (sink) => (sink.backlog > 0 ? duration(sink.oldest_seconds) : "–"), "number"],
    ["Dead letters", (sink) => deadLettersLink(sink) || "–", "number"],
    ["Actions", sinkActions, "actions"],
  ],
};

/** @type {Page} */
export function sinksPage(_query, signal) {
  const list = steadyTable(SINKS, signal);
  const none = () => empty("No sinks", "Add one under sinks in the configuration.");
  onStatus(signal, () => list.show(status.sinks, none));
  return [
    heading("Sinks", "Where released events go. Open one to see more."),
    h("div", { class: "card" }, list.element),
  ];
}
