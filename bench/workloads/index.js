import { eventFor, withText } from "../lib/events.js";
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
 * A workload's `measure` gives one object of figures for each run, of which `figure` is compared:
 * with the best peer's, or where Lull runs alone, with that of the workload named in `baseline`.
 */
export const WORKLOADS = [
  ingest({
    name: "single",
    title: "One event a request, 64 connections, 10,000 keys",
  }),
  ingest({
    name: "dedupe",
    title: "The same with an `event_id`",
    eventOf: eventWithId,
  }),
  ingest({
    name: "crowd",
    title: "With an `event_id`, 512 connections",
    eventOf: eventWithId,
    connections: 512,
  }),
  ingest({
    name: "one-connection",
    title: "With an `event_id`, one connection",
    eventOf: eventWithId,
    connections: 1,
  }),
  ingest({
    name: "large",
    title: "With an `event_id`, bodies of 8 KB, 64 connections",
    eventOf: (entityId) => withText(eventWithId(entityId), 8_000),
    keys: 2_000,
  }),
  afterStart(
    5,
    ingest({
      name: "cold-start",
      title: "With an `event_id`, the first five seconds after a start",
      eventOf: eventWithId,
    }),
  ),
  ingest({
    name: "hot-key",
    title: "One event a request, one key",
    keys: 1,
  }),
  ingest({
    name: "bulk",
    title: "500 events a request, 8 connections",
    perRequest: 500,
    connections: 8,
  }),
  delivery({
    name: "delivery",
    title: "40,000 entities, first post to last webhook, `node:http` receiver",
  }),
  delivery({ name: "delivery-raw", title: "The same to a raw socket", startReceiver }),
  lateness({
    name: "lateness",
    title: "Lateness past a 1 s window, p99, beside 5,000 held events a second",
    isBusy: true,
  }),
  afterStart(
    10,
    lateness({
      name: "cold-lateness",
      title: "The same in the first ten seconds after a start",
      isBusy: true,
    }),
  ),
  lateness({ name: "lateness-idle", title: "Lateness with no other load" }),
  ingest({
    name: "two-nodes",
    title: "Two nodes, 64 connections between them, in all",
    nodes: 2,
  }),
  oneEntity({
    name: "one-entity",
    title: "One entity's deliveries, in order",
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

function eventWithId(entityId) {
  return eventFor(entityId, { event_id: UNIQUE_ID });
}

/** Measures a workload once, with no warm-up, for the first `seconds` after the node is ready. */
function afterStart(seconds, workload) {
  const cold = { warmUp: 0, runs: 1, seconds };
  const measure = (setup) => workload.measure({ ...setup, options: { ...setup.options, ...cold } });
  return { ...workload, measure };
}
