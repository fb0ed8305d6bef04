import { eventFor } from "../lib/events.js";
import { startReceiver } from "../lib/receiver.js";
import { RISING_NUMBER, UNIQUE_ID } from "../lib/wrk.js";
import { delivery, oneEntity } from "./delivery.js";
import { coldCache, ingest } from "./ingest.js";
import { lateness } from "./lateness.js";

const ALONE = { lullOnly: true, baseline: "single" };

const RULES = [
  ["batch", "A batch rule", { strategy: "batch" }],
  ["throttle", "A rule with emit: first", { emit: "first" }],
  ["value", "A value rule", { key: "entity_id", value: "data.revision" }],
  ["merge", "A merge rule", { aggregation: "merge" }],
  ["collect", "A collect rule", { aggregation: "collect" }],
  ["event-time", "A rule with time: event", { time: "event" }],
];

/*
 * A workload's `measure` gives one object of figures for each run, of which `figure` is compared.
 * Its `goals`, with the store `near` or `far`, are for the ratio of Lull's median to the best
 * peer's, or for the rate itself where Lull runs alone.
 */
export const WORKLOADS = [
  ingest({
    name: "single",
    title: "One event a request, 64 connections, 10,000 keys",
    goals: { near: 2, far: 1.5 },
  }),
  ingest({
    name: "dedupe",
    title: "The same with an `event_id`",
    goals: { near: 1.8, far: 1.5 },
    eventOf: (entityId) => eventFor(entityId, { event_id: UNIQUE_ID }),
  }),
  ingest({
    name: "hot-key",
    title: "One event a request, one key",
    goals: { near: 2.5, far: 1.5 },
    keys: 1,
  }),
  ingest({
    name: "bulk",
    title: "500 events a request, 8 connections",
    goals: { near: 3, far: 3 },
    perRequest: 500,
    connections: 8,
  }),
  delivery({
    name: "delivery",
    title: "40,000 entities, first post to last webhook, `node:http` receiver",
    goals: { near: 1.7, far: 1.7 },
  }),
  delivery({ name: "delivery-raw", title: "The same to a raw socket", startReceiver }),
  lateness({
    name: "lateness",
    title: "Lateness past a 1 s window, p99, beside 5,000 held events a second",
    goals: { near: 0.5, far: 0.5 },
    isBusy: true,
  }),
  lateness({ name: "lateness-idle", title: "The same with no other load" }),
  ingest({
    name: "two-nodes",
    title: "Two nodes, 64 connections between them, in all",
    goals: { near: 1, far: 1 },
    nodes: 2,
  }),
  oneEntity({
    name: "one-entity",
    title: "One entity's deliveries, in order",
    goals: { far: 500 },
    lullOnly: true,
  }),
  coldCache({ name: "cold-cache", title: "Windows that the node has never seen", ...ALONE }),
  ingest({
    name: "resends",
    title: "With an `event_id`, and a tenth are resends",
    ...ALONE,
    eventOf: (entityId, index) =>
      eventFor(entityId, { event_id: index % 10 === 0 ? entityId : UNIQUE_ID }),
    resentShare: 0.1,
  }),
  ...RULES.map(([name, title, rule]) =>
    ingest({ name, title, ...ALONE, rule, eventOf: changingEvent }),
  ),
];

/** An event whose value and time differ in each request. */
function changingEvent(entityId) {
  const event = eventFor(entityId, { occurred_at: RISING_NUMBER });
  return { ...event, data: { ...event.data, revision: RISING_NUMBER } };
}
