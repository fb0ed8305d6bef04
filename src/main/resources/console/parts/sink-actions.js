import { call, deleteAll, messageOf, sinkPath } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { counted } from "../lib/format.js";
import { refreshStatus } from "../lib/status.js";
import { action, ask, dialog } from "./actions.js";
import { field, input, instant } from "./forms.js";

/** @import { Replay, Sink } from "../lib/types.js" */

/** @param {Sink} sink */
export function sinkActions(sink) {
  const { name, state, queues } = sink;
  if (!queues) return [];
  if (state === "absent") return [action("Delete", () => remove(sink), "risky")];
  return [
    state === "paused"
      ? action("Resume", () => control(name, "resume"))
      : action("Pause", () => control(name, "pause")),
    action("Replay", () => replay(name)),
  ];
}

/** @param {string} name @param {"pause" | "resume"} how */
async function control(name, how) {
  await call("POST", `${sinkPath(name)}/${how}`);
  await refreshStatus();
  return `Sink ${name} ${how}d.`;
}

/** @param {Sink} sink */
async function remove({ name, backlog, dead_letters }) {
  const loss = `Its backlog of ${counted(backlog, "event")} and its ${counted(dead_letters, "dead letter")} will be discarded for good.`;
  if (!(await ask(`Delete ${name}?`, loss, "Delete sink"))) return;
  const count = await deleteAll(sinkPath(name));
  await refreshStatus();
  return `Sink ${name} deleted, with ${counted(count, "queued event")}.`;
}

/** @param {string} name */
async function replay(name) {
  const fromId = input({ type: "number", name: "from_id", min: 1, required: true });
  const toId = input({ type: "number", name: "to_id", min: 1, placeholder: "the latest" });
  const since = input({ type: "datetime-local", name: "since" });
  const until = input({ type: "datetime-local", name: "until" });
  const preview = h("p", { class: "muted", role: "status" }, "Start from an event or from a time.");
  let latest = 0;

  /** @param {boolean} dryRun @returns {Promise<Replay>} */
  function send(dryRun) {
    const body = {
      from_id: Number(fromId.value) || null,
      to_id: Number(toId.value) || null,
      since: instant(since.value) || null,
      until: instant(until.value) || null,
      dry_run: dryRun,
    };
    return call("POST", `${sinkPath(name)}/replay`, { body });
  }

  async function count() {
    const requestNumber = ++latest;
    fromId.required = since.value === "";
    const text =
      fromId.value || since.value
        ? await send(true).then((range) => `This would replay ${size(range)}.`, messageOf)
        : "Start from an event or from a time.";
    if (requestNumber === latest) preview.textContent = text;
  }

  const content = [
    h("p", {}, "The sink gets these events again, out of order."),
    h(
      "div",
      { class: "halves", oninput: count },
      field("From event", fromId),
      field("To event", toId),
      field("Since", since),
      field("Until", until),
    ),
    preview,
  ];
  const buttons = { confirm: "Replay events", style: "primary" };
  if (!(await dialog(`Replay to ${name}`, content, buttons))) return;
  const range = await send(false);
  return range.count === 0
    ? "There is nothing to replay in that range."
    : `Replaying ${size(range)}, from #${range.from_id} to #${range.to_id}.`;
}

/** @param {Replay} range */
const size = ({ count, exact }) => `${exact ? "" : "at most "}${counted(count, "event")}`;
