import { call, deleteAll, sinkPath } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { brief, counted, number } from "../lib/format.js";
import { refreshStatus, status } from "../lib/status.js";
import { action, ask } from "../parts/actions.js";
import { empty, heading, identifier, reason, time, twoLines } from "../parts/blocks.js";
import { journeyLink } from "../parts/event-layouts.js";
import { pagedList } from "../parts/paged-list.js";

/** @import { DeadLetter, Page } from "../lib/types.js" */
/** @import { Layout } from "../parts/table.js" */

/** @type {Page} */
export function deadLettersPage(query, signal) {
  const sink = query.get("sink") ?? "";
  const path = `${sinkPath(sink)}/dead`;

  async function all() {
    await refreshStatus();
    const count = status.sinks.find((each) => each.name === sink)?.dead_letters ?? 0;
    return counted(count, "dead letter");
  }

  /** @param {number} [event] all, if left out */
  async function retry(event) {
    const confirm = async () =>
      ask(`Retry ${await all()}?`, "They arrive out of order.", "Retry", "primary");
    if (event === undefined && !(await confirm())) return;
    /** @type {{count: number}} */
    const { count } = await call("POST", `${path}/retry`, { query: { event } });
    await list.reload();
    return `Queued ${counted(count, "dead letter")} again.`;
  }

  /** @param {number} [event] all, if left out */
  async function discard(event) {
    const question = event === undefined ? `Discard ${await all()}?` : `Discard event #${event}?`;
    if (!(await ask(question, `Only a replay could still deliver to ${sink}.`, "Discard"))) return;
    const count = await deleteAll(path, { event });
    await list.reload();
    return `Discarded ${counted(count, "dead letter")}.`;
  }

  /** @returns {Layout<DeadLetter>} */
  const layout = () => ({
    key: ({ event }) => event.id,
    columns: [
      ["Event", ({ event }) => journeyLink(event.id), "tight"],
      [
        "Entity",
        ({ event }) => twoLines(identifier(event.entity_id), brief(event.event_type, 120)),
      ],
      ["Gave up", (letter) => time(letter.died_at), "tight"],
      ["Attempts", (letter) => number(letter.attempts), "number"],
      ["Last error", (letter) => reason(letter.last_error)],
      [
        "Actions",
        ({ event }) => [
          action("Retry", () => retry(event.id)),
          action("Discard", () => discard(event.id), "risky"),
        ],
        "actions",
      ],
    ],
  });
  const none = () =>
    empty("No dead letters", "An event waits here once its attempts have run out.");
  const list = pagedList({ path, layout, none, live: true }, signal);

  return [
    heading(
      `Dead letters of ${sink}`,
      "A retried event arrives out of order.",
      h(
        "div",
        { class: "actions" },
        action("Retry all", () => retry(), "primary"),
        action("Discard all", () => discard(), "risky"),
      ),
    ),
    h("div", { class: "card" }, list.element),
  ];
}
