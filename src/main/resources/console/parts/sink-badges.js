import { h } from "../lib/dom.js";
import { counted } from "../lib/format.js";
import { href } from "../lib/route.js";
import { badge, reason, time } from "./blocks.js";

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

/** The state, with since when and why if it is failing. @param {Sink} sink */
export function sinkState(sink) {
  return [
    stateBadge(sink),
    sink.failing_since && h("small", {}, " since ", time(sink.failing_since)),
    sink.replays > 0 && h("small", {}, ` ${counted(sink.replays, "replay")} under way`),
    reason(sink.last_error),
  ];
}

/** @param {string} name */
export function sinkLink(name) {
  return h("a", { href: href("sink", { name }) }, name);
}

/** @param {Sink} sink */
export function deadLettersLink(sink) {
  const attributes = { class: "alarm", href: href("dead", { sink: sink.name }) };
  return sink.dead_letters > 0 && h("a", attributes, counted(sink.dead_letters, "dead letter"));
}
