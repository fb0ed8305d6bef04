import { call, deleteAll, sinkPath } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { duration, number } from "../lib/format.js";
import { onStatus, refreshStatus, status } from "../lib/status.js";
import { action, ask, dialog } from "../parts/actions.js";
import { empty, heading, reason, twoLines } from "../parts/blocks.js";
import { field, input, instant } from "../parts/forms.js";
import { deadLettersLink, stateBadge } from "../parts/sink-badges.js";
import { steadyTable } from "../parts/steady-table.js";

/** @import { Page, Sink } from "../lib/types.js" */
/** @import { Layout } from "../parts/table.js" */

/** @type {Layout<Sink>} */
const SINKS = {
  key: (sink) => sink.name,
  columns: [
    [
      "Sink",
      (sink) =>
        twoLines(
          h("b", {}, sink.name),
          sink.type ? `${sink.type} · ${sink.target}` : "not in the configuration",
        ),
    ],
    ["Takes", (sink) => h("code", {}, sink.filter)],
    ["State", (sink) => [stateBadge(sink), reason(sink.last_error)]],
    ["Backlog", (sink) => (sink.queues ? number(sink.backlog) : "–"), "number"],
    ["Oldest", (sink) => (sink.backlog > 0 ? duration(sink.oldest_seconds) : "–"), "number"],
    ["Dead letters", (sink) => deadLettersLink(sink) || "–", "number"],
    ["Actions", actions, "actions"],
  ],
};

/** @type {Page} */
export function sinksPage(_query, signal) {
  const list = steadyTable(SINKS, signal);
  const none = () => empty("No sinks", "Add one under sinks in the configuration.");
  onStatus(signal, () => list.show(status.sinks, none));
  return [
    heading("Sinks", "Where released events go. A paused sink keeps its backlog."),
    h("div", { class: "card" }, list.element),
  ];
}

/** @param {Sink} sink */
function actions({ name, state, queues }) {
  if (!queues) return null;
  if (state === "absent") return action("Delete", () => remove(name), "risky");
  return [
    state === "paused"
      ? action("Resume", () => steer(name, "resume"))
      : action("Pause", () => steer(name, "pause")),
    action("Replay", () => replay(name)),
  ];
}

/** @param {string} name @param {"pause" | "resume"} how */
async function steer(name, how) {
  await call("POST", `${sinkPath(name)}/${how}`);
  await refreshStatus();
  return `Sink ${name} ${how}d.`;
}

/** @param {string} name */
async function remove(name) {
  const loss = "Its backlog and dead letters will be discarded for good.";
  if (!(await ask(`Delete ${name}?`, loss, "Delete sink"))) return;
  await deleteAll(sinkPath(name));
  await refreshStatus();
  return `Sink ${name} deleted.`;
}

/** @param {string} name */
async function replay(name) {
  const fromId = input({ type: "number", name: "from_id", min: 1, required: true });
  const toId = input({ type: "number", name: "to_id", min: 1, placeholder: "the latest" });
  const since = input({ type: "datetime-local", name: "since" });
  const until = input({ type: "datetime-local", name: "until" });
  since.addEventListener("input", () => {
    fromId.required = since.value === "";
  });
  const content = [
    h(
      "p",
      {},
      "The sink gets these events again, out of order. Start from an event or from a time.",
    ),
    h(
      "div",
      { class: "halves" },
      field("From event", fromId),
      field("To event", toId),
      field("Since", since),
      field("Until", until),
    ),
  ];
  if (!(await dialog(`Replay to ${name}`, content, { confirm: "Replay events", style: "primary" })))
    return;
  const body = {
    from_id: Number(fromId.value) || null,
    to_id: Number(toId.value) || null,
    since: instant(since.value) || null,
    until: instant(until.value) || null,
  };
  /** @type {{from_id: number, to_id: number}} */
  const range = await call("POST", `${sinkPath(name)}/replay`, { body });
  return range.from_id > range.to_id
    ? "There is nothing to replay in that range."
    : `Replaying events ${range.from_id} to ${range.to_id}.`;
}
