import { checkCount } from "../../lib/counts.js";
import { elapsedMs, median, repeat } from "../../lib/statistics.js";

const TARGET = { atMost: 100 };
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
};

const COMMANDS = [
  ["status"],
  ["pending"],
  ["pending", "--entity", "doc-1"],
  ["events"],
  ["events", "--event-id", "event-1"],
];

/** Times the admin API and the commands of a gateway that the growth scenario has filled. */
export async function timeAdminCalls(figures, gateway, { events }) {
  const hoursAgo = (hours) => new Date(Date.now() - hours * HOUR_MS).toISOString();
  const middle = Math.ceil(events / 2);
  const medianMs = async (action) =>
    median(await repeat(SAMPLES, (n) => elapsedMs(() => action(n))));
  const time = async (route, bodyFor = () => {}, title = route) =>
    figures.add(title, await medianMs((n) => gateway.call(route, bodyFor(n))), "ms", TARGET);

  for (const [path, filters] of Object.entries(FILTERS)) {
    await time(`GET ${path}`);
    await time(`GET ${path}?limit=1000`);
    const { next } = await gateway.call(`GET ${path}`);
    await time(`GET ${path}?after=${next}`, undefined, `GET ${path}, second page`);
    for (const [name, value] of Object.entries(filters)) {
      await time(`GET ${path}?${name}=${value}`);
      await time(`GET ${path}?${name}=absent`);
    }
    const { items } = await gateway.call(`GET ${path}?entity_id=doc-1`);
    checkCount(`items of one entity in ${path}`, items.length, 1, 10);
  }
  const range = `since=${hoursAgo(13)}&until=${hoursAgo(12)}`;
  await time(`GET /api/events?${range}`, undefined, "GET /api/events, since and until");
  for (const route of [
    `GET /api/events/${middle}`,
    "GET /api/history?event_id=event-1",
    "GET /api/history?event_id=absent",
    "GET /api/history?entity_id=doc-1",
    "GET /api/history?entity_id=absent",
    "GET /api/refused",
    "GET /api/seen?event_id=absent",
    "GET /api/rejected",
    "GET /api/status",
    "GET /api/activity",
    "GET /api/sources/idle/rules",
    "GET /api/sinks",
    "GET /api/sinks/out/dead",
    "POST /api/sinks/out/dead/retry",
    "DELETE /api/sinks/out/dead",
    "POST /api/sinks/out/pause",
    "POST /api/sinks/out/resume",
    "GET /metrics",
  ]) {
    await time(route);
  }
  await time("POST /api/sources/busy/simulate", () => ({}));
  await time("POST /api/sinks/out/replay", () => ({ from_id: middle, to_id: middle + 100 }));
  for (const action of ["flush", "cancel"]) {
    const { items } = await gateway.call(`GET /api/pending?source=busy&limit=${SAMPLES}`);
    checkCount(`windows to ${action}`, items.length, SAMPLES);
    await time(`POST /api/pending/${action}`, (n) => ({ ids: [items[n].id] }));
  }
  for (const command of COMMANDS) {
    figures.add(`lull ${command.join(" ")}`, await elapsedMs(() => gateway.run(...command)), "ms");
  }
}
