import { call, deleteAll, sinkPath } from "../lib/api.js";
import { counted } from "../lib/format.js";
import { refreshStatus } from "../lib/status.js";
import { action, ask } from "./actions.js";
import { replay } from "./replay.js";

/** @import { Sink } from "../lib/types.js" */

/** @param {Sink} sink */
export function sinkActions(sink) {
  const { name, state, queues } = sink;
  if (!queues) return [];
  if (state === "absent") return [action("admin", "Delete", () => remove(sink), "risky")];
  return [
    state === "paused"
      ? action("operator", "Resume", () => control(name, "resume"))
      : action("operator", "Pause", () => control(name, "pause")),
    action("operator", "Replay", () => replay(name)),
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
