import { h } from "../lib/dom.js";
import { brief, duration } from "../lib/format.js";
import { reason, time } from "./blocks.js";

/** @import { Attempt } from "../lib/types.js" */

/** @param {Attempt} attempt */
export const attemptTime = ({ millis }) => (millis === null ? "–" : duration(millis / 1000));

/** What went wrong, and the start of what the receiver said. @param {Attempt} attempt */
export function answerOf({ status, reason: why, answer }) {
  return [
    why ? reason(why) : (status ?? "–"),
    answer && !why?.includes(answer) && h("code", { class: "muted" }, brief(answer, 300)),
  ];
}

/** An event's last failures at one sink, oldest first. @param {Attempt[]} attempts */
export function failedAttempts(attempts) {
  /** @param {Attempt} attempt */
  const item = (attempt) =>
    h("li", {}, h("small", {}, time(attempt.at), ` · ${attemptTime(attempt)}`), answerOf(attempt));
  return h("ol", { class: "attempts", "aria-label": "Failed attempts" }, attempts.map(item));
}
