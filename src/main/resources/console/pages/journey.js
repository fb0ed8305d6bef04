import { ApiError, call, sinkPath } from "../lib/api.js";
import { h, update } from "../lib/dom.js";
import { brief, counted, duration, sentence } from "../lib/format.js";
import { href } from "../lib/route.js";
import { REFRESH_MS } from "../lib/status.js";
import { repeat } from "../lib/timers.js";
import { action, ask } from "../parts/actions.js";
import { failedAttempts } from "../parts/attempts.js";
import {
  badge,
  card,
  empty,
  facts,
  failure,
  heading,
  identifier,
  nothing,
  reason,
  time,
} from "../parts/blocks.js";
import { coalescing } from "../parts/event-layouts.js";
import { fetchHistory, HISTORY } from "../parts/history.js";
import { identity, payload } from "../parts/payload.js";
import { sinkLink, whyNotSending } from "../parts/sink-badges.js";
import { steadyTable } from "../parts/steady-table.js";

/** @import { Envelope, Journey, Page, DeliveryState } from "../lib/types.js" */
/** @import { Tone } from "../parts/blocks.js" */
/** @import { Layout } from "../parts/table.js" */

/** @type {Record<string, [tone: Tone, meaning: string]>} */
const STAGES = {
  queued: ["warn", "Waits to be sent, perhaps behind an earlier event of its entity."],
  leased: ["warn", "A worker has it."],
  retrying: ["warn", "Failed, and will be tried again."],
  delivered: ["good", "The sink took it."],
  dead: ["bad", "Given up on, until it is retried."],
  expired: ["plain", "Its time to live ran out first."],
  discarded: ["plain", "An operator discarded its dead letter."],
  not_matched: ["plain", "The sink's filter does not take it."],
  before_sink: ["plain", "Released before the sink was added."],
  superseded: ["plain", "A newer event of its entity was sent in its place."],
  unrecorded: ["plain", "There is no record of what this sink did with it."],
  streamed: ["good", "Offered to the clients that were connected."],
};

/** @type {Record<string, string>} */
const CLOSINGS = {
  opened: "it opened its window",
  quiet: "its key went quiet",
  window: "its window ended",
  schedule: "its scheduled time came",
  max_wait: "it reached max_wait",
  max_count: "it reached max_count",
  size: "its window grew too large",
  flush_when: "an event met flush_when",
  flush_on: "an event of a flush_on type came",
  edit: "the rule was edited",
  hand: "an operator flushed it",
  silence: "its key went silent",
  timeout: "its time ran out",
  threshold: "its key reached the threshold",
  repeat: "its key had stayed fired",
  resolved: "its key recovered",
};

/** @param {number} id @returns {Layout<DeliveryState>} */
const deliveriesLayout = (id) => ({
  key: (delivery) => delivery.sink,
  columns: [
    ["Sink", (delivery) => sinkLink(delivery.sink)],
    ["State", ({ state }) => badge(state.replace("_", " "), STAGES[state]?.[0] ?? "plain")],
    ["At", ({ at }) => (at ? time(at) : "–"), "tight"],
    ["Detail", detail],
    ["Actions", (delivery) => skipButton(id, delivery), "actions"],
  ],
});

/** @type {Page} */
export function journeyPage(query, signal) {
  const id = Number(query.get("id"));
  const body = h("div", { class: "page" }, empty("Loading…"));
  const list = steadyTable(deliveriesLayout(id), signal);
  const sinks = list.element;
  const lead = h("span");
  let missing = false;

  repeat(REFRESH_MS, signal, async () => {
    if (missing) return;
    try {
      /** @type {Journey} */
      const journey = await call("GET", `/events/${id}`, { signal });
      const { event } = journey;
      if (!body.contains(sinks)) body.replaceChildren(...eventDetails(event, sinks, signal));
      update(
        lead,
        brief(event.event_type, 120),
        event.entity_id && [" · ", identifier(event.entity_id)],
      );
      list.show(journey.sinks, () => empty("No sinks"));
    } catch (error) {
      missing = error instanceof ApiError && [400, 404].includes(error.status);
      if (missing) body.replaceChildren(empty("No such event", "Retention may have removed it."));
      else if (!body.contains(sinks)) update(body, failure(error));
    }
  });
  return [heading(`Event #${id}`, lead), body];
}

/** @param {Envelope} event @param {HTMLElement} sinks @param {AbortSignal} signal */
function eventDetails(event, sinks, signal) {
  const { count, firstSeen, lastSeen } = coalescing(event);
  /** @param {string} label @param {string | null} at @param {string} note */
  const step = (label, at, note) =>
    at && h("li", {}, h("span", { class: "muted" }, label), time(at), h("small", {}, note));
  /** @param {string} at */
  const since = (at) => duration((Date.parse(event.created_at) - Date.parse(at)) / 1000);
  const steps = h(
    "ol",
    { class: "steps" },
    step("First seen", firstSeen, "the first event"),
    step("Last seen", lastSeen, `${counted(count, "event")} in all`),
    !firstSeen && step("Occurred", event.occurred_at, "by the sender's clock"),
    step("Released", event.created_at, lastSeen ? `${since(lastSeen)} later` : "as a single event"),
  );
  const entity = event.entity_id;
  const { name, rule, closed_by } = event.source;
  /** @type {[string, string][]} */
  const releasedBy = rule
    ? [["Released by", `${rule}: ${CLOSINGS[closed_by ?? ""] ?? closed_by}`]]
    : [];
  const about = facts([["Source", name], ...releasedBy, ...identity(event)]);
  const more =
    entity &&
    h(
      "p",
      { class: "pager" },
      h("a", { href: href("find", { id: entity }) }, "All about this entity"),
    );
  return [
    card("Journey", steps),
    card("At each sink", sinks),
    card("History", history(event, signal)),
    h(
      "div",
      { class: "halves" },
      card("Data", payload(event.data)),
      h("div", { class: "page" }, card("Envelope", about, more), card("Meta", payload(event.meta))),
    ),
  ];
}

/** @param {Envelope} event @param {AbortSignal} signal */
function history({ source, event_id }, signal) {
  const list = steadyTable(HISTORY, signal);
  repeat(REFRESH_MS, signal, () =>
    fetchHistory({ source: source.name, event_id }, signal).then(
      (items) => list.show(items, () => nothing("Nothing more is recorded under its id.")),
      (error) => list.show([], () => failure(error)),
    ),
  );
  return list.element;
}

/** @param {string} state */
const isOwed = (state) => state === "retrying" || state === "queued";

/** @param {DeliveryState} delivery */
function detail(delivery) {
  const { sink, state, attempts, next_attempt_at, last_error, failed_attempts } = delivery;
  const stopped = isOwed(state) && whyNotSending(sink);
  return [
    stopped || (delivery.reason ? sentence(delivery.reason) : STAGES[state]?.[1]),
    !stopped &&
      state === "retrying" &&
      next_attempt_at && [" Next at ", time(next_attempt_at), "."],
    state === "leased" && next_attempt_at && [" Its lease ends at ", time(next_attempt_at), "."],
    state === "dead" && [" ", h("a", { href: href("dead", { sink }) }, "See dead letters")],
    failed_attempts.length > 0
      ? failedAttempts(failed_attempts)
      : last_error && reason(`${counted(attempts ?? 0, "attempt")}: ${last_error}`),
  ];
}

/** @param {number} event @param {DeliveryState} delivery */
function skipButton(event, { sink, state }) {
  async function skip() {
    const effect = `It becomes a dead letter of ${sink}, and its entity's later events move on.`;
    if (!(await ask(`Skip event #${event}?`, effect, "Skip event"))) return;
    await call("POST", `${sinkPath(sink)}/skip`, { query: { event } });
    return `Event #${event} is now a dead letter.`;
  }
  return isOwed(state) && action("operator", "Skip", skip, "risky");
}
