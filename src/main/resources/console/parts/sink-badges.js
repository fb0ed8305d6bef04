import { h } from "../lib/dom.js";
import { counted } from "../lib/format.js";
import { status } from "../lib/status.js";
import { badge, link, reason, time } from "./blocks.js";

/** @import { Sink } from "../lib/types.js" */

const TONES = /** @type {const} */ ({
  active: "good",
  failing: "bad",
  paused: "warn",
  absent: "warn",
});

/** @param {Sink} sink */
export function stateBadge(sink) {
  return badge(sink.state, TONES[sink.state]);
}

/** The state, with since when, and why if it is failing. @param {Sink} sink */
export function sinkState(sink) {
  const isFailing = sink.state === "failing";
  const since = isFailing ? sink.failing_since : sink.state === "paused" && sink.paused_since;
  /** @param {string} words @param {string} at */
  const dated = (words, at) => h("small", {}, words, time(at));
  return [
    stateBadge(sink),
    since && dated(" since ", since),
    !isFailing && sink.failing_since && h("div", {}, dated("Failing since ", sink.failing_since)),
    sink.replays > 0 && h("small", {}, ` ${counted(sink.replays, "replay")} under way`),
    reason(sink.last_error),
  ];
}

/** The sink's type and target, or why this node does not know them. @param {Sink} sink */
export function sinkTarget({ type, target, elsewhere }) {
  if (type) return target ? `${type} · ${target}` : type;
  return elsewhere ? "runs on another node" : "not in the configuration";
}

/** Why nothing is sent to a sink now, as a sentence, if that is so. @param {string} name */
export function whyNotSending(name) {
  const state = status.sinks.find((sink) => sink.name === name)?.state;
  if (state === "paused") return "The sink is paused, so nothing is sent until it is resumed.";
  return state === "absent" ? "No node runs the sink, so nothing is sent until one does." : null;
}

/** @param {string} name */
export const sinkLink = (name) => link("sink", { name }, name);

/** @param {Sink} sink */
export function deadLettersLink({ name, dead_letters: count }) {
  return count > 0 && link("dead", { sink: name }, counted(count, "dead letter"), "alarm");
}
