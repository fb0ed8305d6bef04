import { h } from "../lib/dom.js";
import { brief, duration } from "../lib/format.js";
import { more, time, verbatim } from "./blocks.js";

/** @import { Attempt, SentRequest } from "../lib/types.js" */

/** @param {Attempt} attempt */
export const attemptTime = ({ millis }) => (millis === null ? "–" : duration(millis / 1000));

/** What went wrong and the start of the answer, with a button for all of it.
 * @param {Omit<Attempt, "at" | "millis">} attempt */
export function answerOf({ status, reason, answer, request }) {
  if (!reason) return status ?? "–";
  return [
    h("div", { class: "alarm reason" }, brief(reason, 200)),
    answer && h("code", { class: "muted" }, brief(answer, 200)),
    exchangeButton(request, [reason, answer].filter(Boolean).join("\n\n")),
  ];
}

/** @param {SentRequest | null} request @param {string} answer */
function exchangeButton(request, answer) {
  return more(request ? "Request and answer" : "Whole answer", "Failed attempt", () => [
    request && [h("h3", {}, "Request, with secrets masked"), verbatim(requestText(request))],
    h("h3", {}, "Answer"),
    verbatim(answer),
  ]);
}

/** An event's last failures at one sink, oldest first. @param {Attempt[]} attempts */
export function failedAttempts(attempts) {
  /** @param {Attempt} attempt */
  const item = (attempt) =>
    h("li", {}, h("small", {}, time(attempt.at), ` · ${attemptTime(attempt)}`), answerOf(attempt));
  return h("ol", { class: "attempts", "aria-label": "Failed attempts" }, attempts.map(item));
}

/** Lays a request out as HTTP does, or a command above its input. @param {SentRequest} request */
function requestText({ command, method, url, headers, body }) {
  const head = [
    [command, method, url].filter(Boolean).join(" "),
    ...Object.entries(headers ?? {}).map(([name, value]) => `${name}: ${value}`),
  ];
  return [head.join("\n").trim(), body].filter(Boolean).join("\n\n");
}
