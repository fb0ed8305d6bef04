import { call, deleteAll, sinkPath } from "../lib/api.js";
import { h, update } from "../lib/dom.js";
import { brief, counted, number } from "../lib/format.js";
import { onStatus, refreshStatus, status } from "../lib/status.js";
import { action, ask } from "../parts/actions.js";
import { answerOf } from "../parts/attempts.js";
import { empty, heading, identifier, time, twoLines } from "../parts/blocks.js";
import { confirmCounted } from "../parts/bulk.js";
import { journeyLink } from "../parts/event-layouts.js";
import { pagedList } from "../parts/paged-list.js";
import { whyNotSending } from "../parts/sink-badges.js";

/** @import { Count, DeadLetter, Page, Query } from "../lib/types.js" */
/** @import { Layout } from "../parts/table.js" */

/** @type {Page} */
export function deadLettersPage(query, signal) {
  const sink = query.get("sink") ?? "";
  const path = `${sinkPath(sink)}/dead`;

  const rows = { path, noun: "dead letter" };
  const loss = `Only a replay could still deliver to ${sink}.`;

  /** @param {Query} query which dead letters */
  async function retry(query) {
    /** @type {{count: number}} */
    const { count } = await call("POST", `${path}/retry`, { query });
    await Promise.all([list.reload(), refreshStatus()]);
    return `Queued ${counted(count, "dead letter")} again. ${whyNotSending(sink) ?? ""}`;
  }

  /** @param {Query} query which dead letters */
  async function discard(query) {
    const count = await deleteAll(path, query);
    await Promise.all([list.reload(), refreshStatus()]);
    return `Discarded ${counted(count, "dead letter")}.`;
  }

  async function retryAll() {
    /** @param {Count} answer */
    const effect = (answer) =>
      `${whyNotSending(sink) ?? "They arrive out of order."} ${overwriteWarning(answer)}`.trim();
    const bound = await confirmCounted(rows, { verb: "Retry", effect, style: "primary" });
    return bound && retry({ bound });
  }

  /** @param {number} event */
  async function retryOne(event) {
    const warning = overwriteWarning(await call("GET", `${path}/count`, { query: { event } }));
    if (!warning || (await ask(`Retry event #${event}?`, warning, "Retry anyway"))) {
      return retry({ event });
    }
  }

  async function discardAll() {
    const bound = await confirmCounted(rows, { verb: "Discard", effect: loss });
    return bound && discard({ bound });
  }

  /** @param {number} event */
  async function discardOne(event) {
    if (await ask(`Discard event #${event}?`, loss, "Discard")) return discard({ event });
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
      [
        "Last error",
        ({ last_error, request }) =>
          answerOf({ status: null, reason: last_error, answer: null, request }),
      ],
      [
        "Actions",
        ({ event }) => [
          action("operator", "Retry", () => retryOne(event.id)),
          action("operator", "Discard", () => discardOne(event.id), "risky"),
        ],
        "actions",
      ],
    ],
  });
  const none = () =>
    empty("No dead letters", "An event waits here once its attempts have run out.");
  const list = pagedList({ path, layout, none, live: true }, signal);

  const actions = h("div", { class: "actions" });
  onStatus(signal, () =>
    update(
      actions,
      status.sinks.some((each) => each.name === sink && each.dead_letters > 0) && [
        action("operator", "Retry all", retryAll, "primary"),
        action("operator", "Discard all", discardAll, "risky"),
      ],
    ),
  );

  return [
    heading(`Dead letters of ${sink}`, "A retried event arrives out of order.", actions),
    h("div", { class: "card" }, list.element),
  ];
}

/**
 * What retrying the counted letters may undo. It is empty if none has been overtaken.
 * @param {Count} answer
 */
function overwriteWarning({ count, examined = count, overtaken }) {
  if (!overtaken) return "";
  const among = examined < count ? `the oldest ${number(examined)}` : "them";
  const which = count === 1 ? "A" : `For ${number(overtaken)} of ${among}, a`;
  return `${which} newer event of the same entity has already been delivered. A retry may overwrite that, unless the sink's supersede drops it.`;
}
