import { checkCount } from "../../lib/counts.js";
import { eventFor } from "../../lib/events.js";
import { elapsedMs, median, repeat } from "../../lib/statistics.js";
import { describe } from "./figures.js";

const SAMPLES = 5;
const HOUR_MS = 3_600_000;

/** Each list's filters, with a value that is found. "absent" is the one that is not. */
const FILTERS = {
  "/api/pending": {
    source: "idle",
    rule: "hold",
    key: "document.updated:doc-1",
    entity_id: "doc-1",
    event_type: "document.*",
  },
  "/api/events": {
    source: "history",
    entity_id: "doc-1",
    event_id: "event-1",
    event_type: "document.*",
  },
  "/api/rejected": { source: "history", entity_id: "doc-1", event_id: "event-1" },
};

/** What each page or dialog of the console asks for as it opens, besides the status. */
const pagesWith = (event) => ({
  Overview: ["/activity?minutes=10"],
  Search: ["entity_id=doc-1", "event_id=doc-1"]
    .flatMap((id) => [`/history?${id}`, `/events?${id}&limit=10`, `/rejected?${id}&limit=10`])
    .concat("/pending?entity_id=doc-1"),
  Sources: ["/refused?limit=20"],
  "Open windows": ["/pending"],
  "Counting all windows before a flush": ["/pending/count"],
  Quarantined: ["/quarantined"],
  Events: ["/events"],
  Rejected: ["/rejected"],
  Journey: [`/events/${event}`, `/history?event_id=event-${event}`],
  "Sinks, Nodes and the live view": [],
  Sink: ["/sinks/hook/attempts"],
  "Dead letters": ["/sinks/hook/dead"],
  Playground: ["/sources/idle/rules"],
});

/** In an order in which each finds something to do. */
const commandsWith = (event) => [
  "status",
  "reload",
  "send --source history --type sent",
  "why doc-1",
  "pending",
  "pending --entity doc-1",
  "flush --source idle --type absent --dry-run",
  "flush --entity timed-a",
  "cancel --entity timed-b",
  "quarantine",
  "quarantine retry --all",
  "quarantine discard --all",
  "events",
  "events --event-id event-1",
  "events --type absent",
  `events ${event}`,
  `tail --after ${event} --limit 1`,
  "rejected",
  "refused",
  "dead",
  "retry --sink hook 1",
  "skip --sink hook 1",
  "discard --sink hook 2",
  "replay --sink hook --since 24h --dry-run",
  `replay --sink hook --from-id ${event} --to-id ${event + 10}`,
  "sink resume out",
  "source poll ticker",
  "source reset ticker",
  "erase --source history --entity doc-2",
  "sql VALUES(1)",
];

/** Times every call, page and command on a gateway that the growth scenario has filled. */
export async function timeOperations(gateway, events) {
  const middle = Math.ceil(events / 2);
  return {
    call: await timeCalls(gateway, middle),
    page: await timePages(gateway, middle),
    command: await timeCommands(gateway, middle),
  };
}

/** Adds each time on the large database, with that on the small one, and the slowest of a kind. */
export function reportOperations(figures, small, large) {
  const targets = { call: { atMost: 100 }, page: { atMost: 100 }, command: { atMost: 1500 } };
  const add = (kind, title, index) => {
    const [name, ms] = large[kind][index];
    const beside = `${title}${name} (small: ${describe(small[kind][index][1])} ms)`;
    figures.add(beside, ms, "ms", targets[kind]);
  };
  for (const [kind, times] of Object.entries(large)) {
    for (const index of times.keys()) {
      add(kind, "", index);
    }
  }
  for (const [kind, times] of Object.entries(large)) {
    const all = times.map(([, ms]) => ms);
    add(kind, `Slowest ${kind}: `, all.indexOf(Math.max(...all)));
  }
}

async function medianMs(action) {
  return median(await repeat(SAMPLES, (n) => elapsedMs(() => action(n))));
}

async function timeCalls(gateway, middle) {
  const times = [];
  const time = async (route, bodyFor = () => {}, title = route) =>
    times.push([title, await medianMs((n) => gateway.call(route, bodyFor(n)))]);

  for (const [path, filters] of Object.entries(FILTERS)) {
    await time(`GET ${path}?limit=1000`);
    const { next } = await gateway.call(`GET ${path}?limit=1`);
    await time(`GET ${path}?after=${next}`, undefined, `GET ${path}, second page`);
    for (const [name, value] of Object.entries(filters)) {
      await time(`GET ${path}?${name}=${value}`);
      await time(`GET ${path}?${name}=absent`);
    }
    const { items } = await gateway.call(`GET ${path}?entity_id=doc-1`);
    checkCount(`items of one entity in ${path}`, items.length, 1, 10);
  }
  const hoursAgo = (hours) => new Date(Date.now() - hours * HOUR_MS).toISOString();
  const range = `since=${hoursAgo(13)}&until=${hoursAgo(12)}`;
  await time(`GET /api/events?${range}`, undefined, "GET /api/events, since and until");
  for (const route of [
    "GET /api/history?event_id=absent",
    "GET /api/history?entity_id=absent",
    "GET /api/seen?event_id=absent",
    "GET /api/sinks",
    "POST /api/sinks/out/dead/retry",
    "DELETE /api/sinks/out/dead",
    "POST /api/sinks/out/pause",
    "GET /metrics",
  ]) {
    await time(route);
  }
  await time("POST /api/sources/busy/simulate", () => ({}));
  await time("POST /api/sinks/out/replay", () => ({ from_id: middle, to_id: middle + 100 }));
  for (const action of ["flush", "cancel"]) {
    const opened = await repeat(SAMPLES, (n) => openWindow(gateway, `timed-${n}`));
    await time(`POST /api/pending/${action}`, (n) => ({ ids: [opened[n]] }));
  }
  return times;
}

async function timePages(gateway, middle) {
  const times = [];
  for (const [page, paths] of Object.entries(pagesWith(middle))) {
    const open = () =>
      Promise.all(["/status", ...paths].map((path) => gateway.call(`GET /api${path}`)));
    times.push([`Console, ${page}`, await medianMs(open)]);
  }
  return times;
}

async function timeCommands(gateway, middle) {
  await openWindow(gateway, "timed-a");
  await openWindow(gateway, "timed-b");
  const times = [];
  for (const command of commandsWith(middle)) {
    const run = () => gateway.run(...command.split(" "));
    times.push([`lull ${command}`, await elapsedMs(run)]);
  }
  return times;
}

async function openWindow(gateway, entity) {
  await gateway.call("POST /api/sources/busy/events", eventFor(entity));
  return (await gateway.call(`GET /api/pending?entity_id=${entity}`)).items[0].id;
}
