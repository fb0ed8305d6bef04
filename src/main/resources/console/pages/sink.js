import { sinkPath } from "../lib/api.js";
import { h, update } from "../lib/dom.js";
import { duration, number } from "../lib/format.js";
import { may } from "../lib/session.js";
import { onStatus, status } from "../lib/status.js";
import { answerOf, attemptTime } from "../parts/attempts.js";
import { badge, card, facts, heading, nothing, time } from "../parts/blocks.js";
import { journeyLink } from "../parts/event-layouts.js";
import { pagedList } from "../parts/paged-list.js";
import { sinkActions } from "../parts/sink-actions.js";
import { deadLettersLink, sinkState, sinkTarget } from "../parts/sink-badges.js";

/** @import { Page, RecentAttempt, Sink } from "../lib/types.js" */
/** @import { Layout } from "../parts/table.js" */

/** @returns {Layout<RecentAttempt>} */
const attemptsLayout = () => ({
  key: (attempt) => `${attempt.at} ${attempt.event}`,
  immutable: true,
  columns: [
    ["At", (attempt) => time(attempt.at), "tight"],
    [
      "Event",
      ({ event, count }) => [journeyLink(event), count > 1 && ` and ${number(count - 1)} more`],
      "tight",
    ],
    [
      "Outcome",
      ({ delivered }) => (delivered ? badge("delivered", "good") : badge("failed", "bad")),
    ],
    ["Took", attemptTime, "number"],
    ["Answer", answerOf],
  ],
});

/** @type {Page} */
export function sinkPage(query, signal) {
  const name = query.get("name") ?? "";
  const actions = h("div", { class: "actions" });
  const about = h("div");
  onStatus(signal, () => {
    const sink = status.sinks.find((each) => each.name === name);
    update(actions, sink && sinkActions(sink));
    update(about, sink ? summary(sink) : nothing("There is no such sink."));
  });
  const attempts = () =>
    pagedList(
      {
        path: `${sinkPath(name)}/attempts`,
        layout: attemptsLayout,
        none: () => nothing("No attempts so far."),
        live: true,
      },
      signal,
    ).element;
  const queues = status.sinks.some((sink) => sink.name === name && sink.queues);
  return [
    heading(`Sink ${name}`, null, actions),
    card("State", about),
    queues && may("viewer") && card("Recent attempts", attempts()),
  ];
}

/** @param {Sink} sink */
function summary(sink) {
  const oldest = sink.backlog > 0 && `, the oldest for ${duration(sink.oldest_seconds)}`;
  return facts([
    ["State", sinkState(sink)],
    ["Target", sinkTarget(sink)],
    ["Takes", h("code", {}, sink.filter ?? "–")],
    ["Backlog", sink.queues ? [`${number(sink.backlog)} waiting`, oldest] : "none: it streams"],
    ["Dead letters", deadLettersLink(sink) || "none"],
  ]);
}
